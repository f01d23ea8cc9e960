"""Find the options that give a built-in baseline a number of parameters or of FLOPs."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import suppress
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
from bench_models.baselines.baseline import NARROWEST

T = TypeVar("T")
Quantity = Literal["parameters", "flops"]
Sizes = dict[str, int | float]  # values for SIZE_OPTIONS

SIZE_OPTIONS = ("channel_scale", "top_width")
TOLERANCE = 0.1  # a baseline that is further from its target is refused
CLOSE = 0.02  # one that is this near is not changed any further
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
    by one factor, and the top layer then makes up for the rounding of their channels. To gain
    FLOPs only the convolutions grow, since a dense layer would add far more parameters than FLOPs.
    """
    make, shape = ref.bind(), (info.image_shape, len(info.classes))

    def built(**sizes: float) -> nn.Module:
        with random_state_kept():
            if not ref.has_plugin:  # a user's backbone may read values, or load weights
                with torch.device("meta"):
                    model: nn.Module = make(*shape, **sizes)
            else:
                model = make(*shape, **sizes)
        return model.eval()

    usual = built()
    usual_top: int | None = vars(usual)["top_width"]

    @cache
    def at(scale: float, top: int | None) -> Sized:
        sizes = {"channel_scale": scale} if scale != 1 else {}
        sizes |= {"top_width": top} if top else {}
        return Sized(sizes, _count(built(**sizes), info, by))

    def top_for(scale: float) -> int | None:
        factor = min(scale, 1) if by == "flops" else scale
        return usual_top and max(round(usual_top * factor), NARROWEST)

    def refined(scale: float, least: float, most: float) -> Sized:
        """Let the top layer vary between these multiples of its width."""
        found, top = at(scale, top_for(scale)), top_for(scale)
        if top is None or found.error(target) <= CLOSE:
            return found
        tops = range(max(int(least * top), NARROWEST), int(most * top) + 1)
        around = _around(target, tops, lambda top: at(scale, top).count)
        return min((at(scale, top) for top in around), key=lambda one: one.error(target))

    if (unchanged := Sized({}, _count(usual, info, by))).error(target) <= CLOSE:
        return unchanged
    with suppress(ValueError):  # it has a backbone that can't be scaled
        scales = _around(target, SCALES, lambda scale: at(scale, top_for(scale)).count)
        return min((refined(s, 0.7, 1.5) for s in scales), key=lambda one: one.error(target))
    return refined(1, 0, 1000)


def _around(target: int, values: Sequence[T], count: Callable[[T], int]) -> Sequence[T]:
    """Return the values whose counts lie just below and above the target. Counts must rise."""
    above = bisect_left(values, target, key=count)
    return values[max(above - 1, 0) : above + 1]


def _count(model: nn.Module, info: DatasetInfo, by: Quantity) -> int:
    if by == "flops":
        device = next(model.parameters()).device
        return forward_flops(model, torch.zeros(1, *info.image_shape, device=device))
    return sum(weight.numel() for weight in set(model.parameters()) - declared_weights(model))
