"""The built-in routings by name. Suites and the layers' `routing` argument share this table."""

from torch import nn

from bench_models.contract import Routing, RoutingShape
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

ROUTINGS: dict[str, type[nn.Module]] = {
    "dynamic": Dynamic,
    "uniform": Uniform,
    "static": Static,
    "class-mean": ClassMean,
    "shuffled": Shuffled,
    "em": EM,
    "self": SelfRouting,
    "attention": Attention,
    "inverted-attention": InvertedAttention,
    "graph": Graph,
}


def make_routing(routing: Routing | str, shape: RoutingShape) -> nn.Module:
    """Make one layer's routing, from a built-in's name or from a function of the layer's shape."""
    if not isinstance(routing, str):
        return routing(shape)
    name = routing.strip().lower().replace("_", "-")
    if name not in ROUTINGS:
        raise ValueError(f"routing must be one of {', '.join(ROUTINGS)}, not {routing!r}")
    return ROUTINGS[name](shape)
