"""Capsule networks, their parts and baselines, and the types that a plug-in needs."""

from bench_models.capsnet import CapsNet
from bench_models.contract import Batch, Output, Routed, RoutingShape
from bench_models.decoder import Decoder
from bench_models.layers.capsules import ClassCapsules, PrimaryCapsules, RoutedCapsules
from bench_models.layers.kernels.eligible import plain_path
from bench_models.layers.softmax import softmax
from bench_models.layers.squash import squash
from bench_models.losses import margin_loss, reconstruction_loss
from bench_models.routing.attention import Attention
from bench_models.routing.dynamic import Dynamic
from bench_models.routing.em import EM
from bench_models.routing.graph import Graph
from bench_models.routing.inverted_attention import InvertedAttention
from bench_models.routing.self_routing import SelfRouting
from bench_models.routing.shuffled import Shuffled
from bench_models.routing.uniform import Uniform
from bench_models.votes import Votes

__all__ = [
    "EM",
    "Attention",
    "Batch",
    "CapsNet",
    "ClassCapsules",
    "Decoder",
    "Dynamic",
    "Graph",
    "InvertedAttention",
    "Output",
    "PrimaryCapsules",
    "Routed",
    "RoutedCapsules",
    "RoutingShape",
    "SelfRouting",
    "Shuffled",
    "Uniform",
    "Votes",
    "margin_loss",
    "plain_path",
    "reconstruction_loss",
    "softmax",
    "squash",
]
