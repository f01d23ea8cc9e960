"""The measure `inspect`, taken only of models whose decoder can draw a nudged class capsule."""

from torch import nn

from bench.trial.measure import Measure
from bench.trial.measures.inspect import take
from bench.trial.model import drawer
from bench_models.contract import Output


def lacks(model: nn.Module, output: Output) -> str | None:
    return None if output.poses is not None and drawer(model) else "class capsules with a decoder"


MEASURE = Measure(take, lacks=lacks)
