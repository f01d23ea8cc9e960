"""A child's softmax over the parents of every window that sees it."""

import math
from typing import Any

import torch
from torch import Tensor

from bench_models.kernels.cpu.compiling import kernel
from bench_models.kernels.cpu.launch import buffer, launch, share
from bench_models.kernels.cpu.simd import (
    LANES,
    exp,
    fma,
    larger,
    load,
    minus,
    offset,
    over,
    plus,
    splat,
    store,
    table,
    times,
)  # fmt: skip
from bench_models.kernels.first_order import first_order


class WindowSoftmax(torch.autograd.Function):
    """Takes contiguous logits [places, types, J, windows, B], whose batch is whole vectors.

    `cells` [places × windows] says which cell of the map each place of each window shows, from 0
    to `area`. The entries of one type and cell sum to one.
    """

    @staticmethod
    def forward(ctx: Any, logits: Tensor, cells: Tensor, area: int) -> Tensor:
        shares, ctx.area = buffer(*logits.shape), area
        room = 2 * (area + 1) * logits.shape[-1]
        launch(_softmax, shares, logits, None, cells, area, *logits.shape, scratch=room)
        ctx.save_for_backward(shares, cells)
        return shares

    @staticmethod
    @first_order
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        shares, cells = ctx.saved_tensors
        result, room = buffer(*shares.shape), 2 * (ctx.area + 1) * shares.shape[-1]
        tensors = result, grad.contiguous(), shares, cells
        launch(_softmax, *tensors, ctx.area, *shares.shape, scratch=room)
        return result, None, None


@kernel
def _softmax(
    part: int, parts: int, result: int, given: int, shares: int, cells: int, area: int, places: int,
    types: int, parents: int, windows: int, batch: int, scratch: int,
) -> None:  # fmt: skip
    """Sweep three times over the logits, or with `shares` twice over their gradient."""
    size = (area + 1) * batch
    totals, peaks = scratch, scratch + size
    start, stop = share(types, part, parts)
    for kind in range(start, stop):
        for at in range(0, size, LANES):
            store(totals, at, splat(0))
            store(peaks, at, splat(-math.inf))
        for sweep in range(1 if shares else 0, 3):
            for line in range(places * parents):
                place, parent = divmod(line, parents)
                first = ((place * types + kind) * parents + parent) * windows * batch
                for window in range(windows):
                    cell = offset(table(cells, place * windows), window) * batch
                    for lane in range(0, batch, LANES):
                        at, own = first + window * batch + lane, cell + lane
                        total = load(totals, own)
                        if sweep == 0:
                            store(peaks, own, larger(load(given, at), load(peaks, own)))
                        elif shares and sweep == 1:
                            store(totals, own, fma(load(given, at), load(shares, at), total))
                        elif shares:
                            excess = minus(load(given, at), total)
                            store(result, at, times(load(shares, at), excess))
                        elif sweep == 1:
                            weight = exp(minus(load(given, at), load(peaks, own)))
                            store(result, at, weight)
                            store(totals, own, plus(total, weight))
                        else:
                            store(result, at, over(load(result, at), total))
