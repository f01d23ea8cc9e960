"""Report which layers of a model run on the tuned kernels, and why the others do not."""

import inspect
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from bench_models.kernels import listening
from bench_models.layers.linear import Linear
from bench_models.tracing import routed_modules


@dataclass(frozen=True)
class KernelUse:
    """How one layer ran. A routing has both a kernel and a reason if only some sums were tuned."""

    layer: str  # as in `named_modules()`
    kernel: str  # empty if none ran
    reason: str  # why it took the plain path; empty if it never did


def kernel_report(model: nn.Module, images: Tensor) -> list[KernelUse]:
    """Run the model once in eval mode, and describe each convolution, linear layer and routing."""
    names = {module: name for name, module in model.named_modules()}
    notes: dict[nn.Module, list[tuple[str, str]]] = {}

    def keep(kernel: str, reason: str, layer: nn.Module | None) -> None:
        notes.setdefault(_caller(names) if layer is None else layer, []).append((kernel, reason))

    modes = {module: module.training for module in names}
    try:
        with torch.no_grad(), listening(keep):
            model.eval()(images)
    finally:
        for module, training in modes.items():
            module.training = training

    routed = [layer for layer, _ in routed_modules(model)]
    for routing in (layer.get_submodule("routing") for layer in routed):
        if not notes.keys() & set(routing.modules()):
            notes[routing] = [("", "it takes no weighted sum or agreement from its votes")]
    for module in names:
        has_matrix = any(weight.dim() > 1 for weight in module.parameters(recurse=False))
        # Our own linear layer leaves a note whenever it runs, and a decoder does not run here.
        if has_matrix and module not in routed and not isinstance(module, Linear):
            notes.setdefault(module, [("", f"no kernel replaces {type(module).__name__}")])
    return [
        KernelUse(name, *(_joined(said) for said in zip(*notes[module], strict=True)))
        for module, name in names.items()
        if module in notes
    ]


def _caller(names: dict[nn.Module, str]) -> nn.Module:
    """Find the innermost module that is running. Hooks can't: a hooked layer loses its kernel."""
    frame = inspect.currentframe()
    while frame:
        if isinstance(owner := frame.f_locals.get("self"), nn.Module) and owner in names:
            return owner
        frame = frame.f_back
    return next(iter(names))


def _joined(texts: tuple[str, ...]) -> str:
    return "; ".join(dict.fromkeys(filter(None, texts)))
