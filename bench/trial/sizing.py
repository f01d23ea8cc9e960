"""Find the options that give a built-in baseline a number of parameters or of FLOPs."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal, TypeVar

import torch
from torch import nn

from bench.refs.options import options_of
from bench.refs.ref import Ref
from bench.store.facts import DatasetInfo
from bench.trial.cost import forward_flops
from bench.trial.decoders import declared_weights
from bench.trial.isolation import random_state_kept
from bench_models.baselines.baseline import NARROWEST, Baseline

T = TypeVar("T")
Quantity = Literal["parameters", "flops"]
Sizes = dict[str, int | float]  # values for SIZE_OPTIONS

SIZE_OPTIONS = ("channel_scale", "top_width")
TOLERANCE = 0.1  # a baseline that is further from its target is refused
# One that is this near is not changed any further. The top layer has little effect on FLOPs.
CLOSE = {"parameters": 0.02, "flops": 0.05}
SCALES = [float(f"{2 ** (step / 64):.3g}") for step in range(-640, 513)]  # 0.001 to 256, by 1%


@dataclass(frozen=True)
class Sized:
    """Options for a baseline, and the count that they give."""

    sizes: Sizes
    count: int

    def error(self, target: int) -> float:
        return abs(self.count - target) / target


def can_be_sized(ref: Ref) -> bool:
    return ref.is_builtin and set(SIZE_OPTIONS) <= options_of(ref.target, ref.kind).keys()


def sizes_of(ref: Ref) -> Sizes:
    return {name: ref.changed[name] for name in SIZE_OPTIONS if name in ref.changed}


def nearest_size(ref: Ref, info: DatasetInfo, by: Quantity, target: int) -> Sized:
    """Return the size of this baseline whose count is nearest to the target.

    One that is close already stays as it is, and so keeps its key. Otherwise all layers are scaled
    by one factor, and the top layer makes up for the rounding of their channels. A dense top does
    not grow to gain FLOPs, since it would add far more parameters than FLOPs.
    """
    usual = _built(ref, info, {})

    @cache
    def at(scale: float, top: int | None) -> Sized:
        sizes: Sizes = {"channel_scale": scale} if scale != 1 else {}
        sizes |= {"top_width": top} if top else {}
        return Sized(sizes, _count(_built(ref, info, sizes), info, by))

    def top_for(scale: float) -> int | None:
        factor = min(scale, 1) if by == "flops" and usual.has_dense_top else scale
        return usual.top_width and max(round(usual.top_width * factor), NARROWEST)

    def other_tops(scale: float, least: float, most: float) -> list[Sized]:
        """Let the top layer vary between these multiples of its width."""
        if (top := top_for(scale)) is None:
            return [at(scale, None)]
        tops = range(max(int(least * top), NARROWEST), int(most * top) + 1)
        return [at(scale, top) for top in _around(target, tops, lambda n: at(scale, n).count)]

    def best(found: Iterable[Sized]) -> Sized:
        return min(found, key=lambda one: one.error(target))

    if (unchanged := Sized({}, _count(usual, info, by))).error(target) <= CLOSE[by]:
        return unchanged
    try:
        scales = _around(target, SCALES, lambda scale: at(scale, top_for(scale)).count)
    except ValueError:  # it has a backbone that can't be scaled
        return best(other_tops(1, 0, 1000))
    if (scaled := best(at(scale, top_for(scale)) for scale in scales)).error(target) <= CLOSE[by]:
        return scaled
    return best(one for scale in scales for one in other_tops(scale, 0.7, 1.5))


def _built(ref: Ref, info: DatasetInfo, sizes: Sizes) -> Baseline:
    """Build the baseline without allocating it, unless a user's backbone may need real values."""
    make = ref.with_options(sizes).bind()
    with random_state_kept(), torch.device("cpu" if ref.has_plugin else "meta"):
        model: Baseline = make(info.image_shape, len(info.classes))
    return model.eval()


def _around(target: int, values: Sequence[T], count: Callable[[T], int]) -> Sequence[T]:
    """Return the values whose counts lie just below and above the target. Counts must rise."""
    above = bisect_left(values, target, key=count)
    return values[max(above - 1, 0) : above + 1]


def _count(model: nn.Module, info: DatasetInfo, by: Quantity) -> int:
    if by == "flops":
        device = next(model.parameters()).device
        return forward_flops(model, torch.zeros(1, *info.image_shape, device=device))
    return sum(weight.numel() for weight in set(model.parameters()) - declared_weights(model))
