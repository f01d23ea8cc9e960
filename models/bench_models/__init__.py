"""Capsule networks, their parts and baselines, and the types that a plug-in needs."""

from bench_models.backbones import ResNet
from bench_models.capsnet import CapsNet
from bench_models.contract import Backbone, Batch, Output, Routed, RoutingShape
from bench_models.decoder import Decoder
from bench_models.efficient_capsnet import EfficientCapsNet
from bench_models.equivariant import EquivariantCapsNet, GroupCapsules
from bench_models.kernel_use import kernel_report
from bench_models.kernels import plain_path
from bench_models.layers.capsules import ClassCapsules, PrimaryCapsules, RoutedCapsules
from bench_models.layers.conv_capsules import ConvCapsules
from bench_models.layers.group_conv import GroupConv, GroupPool
from bench_models.layers.softmax import softmax
from bench_models.layers.squash import squash
from bench_models.losses import margin_loss, reconstruction_loss, spread_loss
from bench_models.matrix_capsules import MatrixCapsules
from bench_models.routed_layer import RoutedLayer
from bench_models.routing.attention import Attention
from bench_models.routing.class_mean import ClassMean
from bench_models.routing.dynamic import Dynamic
from bench_models.routing.em import EM
from bench_models.routing.graph import Graph
from bench_models.routing.inverted_attention import InvertedAttention
from bench_models.routing.self_routing import SelfRouting
from bench_models.routing.shuffled import Shuffled
from bench_models.routing.static import Static
from bench_models.routing.uniform import Uniform
from bench_models.tracing import trace
from bench_models.votes import Votes

__all__ = [
    "EM",
    "Attention",
    "Backbone",
    "Batch",
    "CapsNet",
    "ClassCapsules",
    "ClassMean",
    "ConvCapsules",
    "Decoder",
    "Dynamic",
    "EfficientCapsNet",
    "EquivariantCapsNet",
    "Graph",
    "GroupCapsules",
    "GroupConv",
    "GroupPool",
    "InvertedAttention",
    "MatrixCapsules",
    "Output",
    "PrimaryCapsules",
    "ResNet",
    "Routed",
    "RoutedCapsules",
    "RoutedLayer",
    "RoutingShape",
    "SelfRouting",
    "Shuffled",
    "Static",
    "Uniform",
    "Votes",
    "kernel_report",
    "margin_loss",
    "plain_path",
    "reconstruction_loss",
    "softmax",
    "spread_loss",
    "squash",
    "trace",
]
