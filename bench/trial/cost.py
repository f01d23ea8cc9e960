"""Count a model's parameters, FLOPs and memory, and time an action."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import torch
from torch import nn
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.flop_counter import flop_registry

from bench.store.facts import DatasetInfo
from bench.trial.model import Objective, drawer, predict
from bench_models.contract import Batch

_BATCH = 2
_CPU = torch.device("cpu")


@dataclass(frozen=True)
class Cost:
    parameters: int  # without the decoder
    decoder_parameters: int
    flops: int  # of the matrix products and convolutions, for one image
    training_flops: int  # likewise, with the loss and the backward pass


def cost_of(
    model: nn.Module, make: Callable[..., nn.Module], data: DatasetInfo, device: torch.device = _CPU
) -> Cost:
    """Count the model's parameters, and the FLOPs of a fresh one (0 if that fails).

    FLOPs are counted on the meta device, where tuned layers take the plain path that papers count.
    """
    decoder = (
        drawer(model) if isinstance(drawer(model), nn.Module) else getattr(model, "decoder", 0)
    )
    in_decoder = _count(decoder) if isinstance(decoder, nn.Module) else 0
    parameters = _count(model) - in_decoder
    for where in (torch.device("meta"), device):
        with suppress(Exception):  # a plug-in may read values, or name a device
            fresh = make(data.image_shape, len(data.classes)).to(where)
            return Cost(parameters, in_decoder, *_flops(fresh, where, data))
    return Cost(parameters, in_decoder, 0, 0)


def least_memory(model: nn.Module, data: DatasetInfo, batch: int) -> int:
    """Return the fewest bytes that training can take. The model is on the meta device.

    Each weight has a gradient and two moments, and each layer's output has a gradient.
    """
    output = predict(model, torch.empty(1, *data.image_shape, device="meta"), len(data.classes))
    layers = sum(layer.numel() for layer in output.layers.values())
    return 4 * (4 * _count(model) + sum(b.numel() for b in model.buffers()) + 2 * batch * layers)


def _count(module: nn.Module) -> int:
    return sum(parameter.numel() for parameter in module.parameters())


def _flops(model: nn.Module, device: torch.device, data: DatasetInfo) -> tuple[int, int]:
    images = torch.full((_BATCH, *data.image_shape), 0.5, device=device)
    targets = torch.eye(_BATCH, len(data.classes), device=device)
    model.eval()
    model(images)  # gives lazy layers their shapes
    with _Counter() as forward:
        model(images)
    with _Counter() as step:
        loss = Objective(model).train()(Batch(images, targets))
        if loss.requires_grad:
            loss.backward()
    return forward.flops // _BATCH, step.flops // _BATCH


class _Counter(TorchDispatchMode):
    """Counts FLOPs by torch's formulas. Its own counter tracks modules, and fails on routing."""

    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.flops = 0

    def __torch_dispatch__(
        self, func: Any, types: Any, args: tuple[Any, ...] = (), kwargs: Any = None
    ) -> Any:
        result = func(*args, **kwargs or {})
        if formula := flop_registry.get(func.overloadpacket):
            self.flops += formula(*args, **kwargs or {}, out_val=result)
        return result


def fastest(action: Callable[[], object]) -> float:
    """Run the action a few times, and return its shortest time in seconds."""
    times: list[float] = []
    while len(times) < 2 or (len(times) < 6 and sum(times[1:]) < 0.5):  # the first one warms up
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)
