"""Capsule networks, their baselines, and the types that a plug-in needs."""

from bench_models.capsnet import CapsNet
from bench_models.contract import Batch, Output, Routed, RoutingShape
from bench_models.layers.squash import squash
from bench_models.votes import Votes

__all__ = ["Batch", "CapsNet", "Output", "Routed", "RoutingShape", "Votes", "squash"]
