"""Parameters, FLOPs and time."""

import time
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass

import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from bench.trial.answer import Objective, drawer
from bench_models.contract import Batch, ImageShape

_BATCH = 2


@dataclass(frozen=True)
class Cost:
    parameters: int  # decoder aside
    decoder_parameters: int
    flops: int  # of the matrix products and convolutions, for one image
    training_flops: int  # likewise, with the loss and the backward pass


def cost_of(model: nn.Module, image_shape: ImageShape, classes: int) -> Cost:
    """Counted on the meta device, where tuned layers take the plain path that papers count."""
    decoder = (
        drawer(model) if isinstance(drawer(model), nn.Module) else getattr(model, "decoder", 0)
    )
    in_decoder = _count(decoder) if isinstance(decoder, nn.Module) else 0
    try:
        flops = _flops(model, "meta", image_shape, classes)
    except (RuntimeError, TypeError):  # a plug-in that reads values, or names a device
        flops = _flops(model, "cpu", image_shape, classes)
    return Cost(_count(model) - in_decoder, in_decoder, *flops)


def _count(module: nn.Module) -> int:
    return sum(parameter.numel() for parameter in module.parameters())


def _flops(model: nn.Module, device: str, shape: ImageShape, classes: int) -> tuple[int, int]:
    copy = deepcopy(model).to(device)
    images = torch.full((_BATCH, *shape), 0.5, device=device)
    with FlopCounterMode(display=False) as forward:
        copy.eval()(images)
    with FlopCounterMode(display=False) as step:
        loss = Objective(copy).train()(Batch(images, torch.eye(_BATCH, classes, device=device)))
        if loss.requires_grad:
            loss.backward()
    return forward.get_total_flops() // _BATCH, step.get_total_flops() // _BATCH


def fastest(action: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < 2 or (len(times) < 6 and sum(times[1:]) < 0.5):  # the first one warms up
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)
