"""Count a model's parameters, FLOPs and memory, and time an action."""

import time
from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.flop_counter import flop_registry

from bench.store.facts import DatasetInfo
from bench.trial.decoders import declared_weights, decoder_weights
from bench.trial.model import Objective, predict
from bench.trial.normalised import Normalised
from bench_models.contract import Batch

_BATCH = 2
_CPU = torch.device("cpu")


@dataclass(frozen=True)
class Cost:
    parameters: int  # without the decoder
    decoder_parameters: int
    flops: int  # of the matrix products and convolutions for one image, without the decoder
    training_flops: int  # likewise, with the decoder, the loss and the backward pass


def cost_of(
    model: nn.Module, make: Callable[..., nn.Module], data: DatasetInfo, device: torch.device = _CPU
) -> Cost:
    """Count the model's parameters, and the FLOPs of a fresh one (0 if that fails).

    FLOPs are counted on the meta device, where tuned layers take the plain path that papers count.
    """
    network = model.network if isinstance(model, Normalised) else model
    total = _count(network.parameters())
    for where in (torch.device("meta"), device):
        with suppress(Exception):  # a plug-in may read values, or name a device
            fresh = make(data.image_shape, len(data.classes)).to(where)
            images = torch.full((_BATCH, *data.image_shape), 0.5, device=where)
            fresh.eval()  # a plug-in's own `train` may return nothing
            decoder = decoder_weights(fresh, images)
            flops = forward_flops(fresh, images, decoder), _step_flops(fresh, images, data)
            apart = {name for name, weight in _by_name(fresh) if weight in decoder}
            own = _count({weight for name, weight in _by_name(network) if name not in apart})
            return Cost(own, total - own, *flops)
    in_decoder = _count(declared_weights(network))
    return Cost(total - in_decoder, in_decoder, 0, 0)


@torch.enable_grad()  # or attention takes a fused path, which has no formula
def forward_flops(model: nn.Module, images: Tensor, decoder: Set[Tensor] = frozenset()) -> int:
    """Count the FLOPs for one image, without the layers that hold the `decoder`'s weights."""
    with _Counter() as counter, ExitStack() as hooks:
        for layer in model.modules():
            if any(weight in decoder for weight in layer.parameters(recurse=False)):
                hooks.enter_context(counter.skipping(layer))
        model(images)
    return int(counter.flops) // len(images)


def least_memory(model: nn.Module, data: DatasetInfo, batch: int) -> int:
    """Return the fewest bytes that training can take. The model is on the meta device.

    Each weight has a gradient and two moments, and each layer's output has a gradient.
    """
    image = torch.empty(1, *data.image_shape, device="meta")
    model.eval()  # BatchNorm can't train on one value
    output = predict(model, image, len(data.classes))
    layers = sum(layer.numel() for layer in output.layers.values())
    return 4 * (4 * _count(model.parameters()) + _count(model.buffers()) + 2 * batch * layers)


def _by_name(model: nn.Module) -> Iterator[tuple[str, Tensor]]:
    """Yield a shared weight under each of its names: on the meta device, each is another tensor."""
    return model.named_parameters(remove_duplicate=False)


def _count(weights: Iterable[Tensor]) -> int:
    return sum(weight.numel() for weight in weights if not nn.parameter.is_lazy(weight))


def _step_flops(model: nn.Module, images: Tensor, data: DatasetInfo) -> int:
    targets = torch.eye(len(images), len(data.classes), device=images.device)
    with _Counter() as step:
        loss = Objective(model).train()(Batch(images, targets))
        if loss.requires_grad:
            loss.backward()
    return int(step.flops) // len(images)


class _Counter(TorchDispatchMode):
    """Counts FLOPs by torch's formulas. Its own counter tracks modules, and fails on routing."""

    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.flops = 0

    @contextmanager
    def skipping(self, layer: nn.Module) -> Iterator[None]:
        """Leave out whatever this layer computes."""
        before: list[int] = []
        with (
            layer.register_forward_pre_hook(lambda *_: before.append(self.flops)),
            layer.register_forward_hook(lambda *_: setattr(self, "flops", before.pop())),
        ):
            yield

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
