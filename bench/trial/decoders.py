"""Find a model's decoder, whose weights are counted apart because they play no part in a score."""

from contextlib import suppress
from typing import Any

import torch
from torch import Tensor, nn

from bench.trial.model import drawer
from bench_models.contract import Output
from bench_models.decoder import Decoder


def declared_weights(model: nn.Module) -> set[Tensor]:
    """Return the weights of the submodules that the model declares as decoders.

    Those are its attributes `draw` and `decoder`, which may be properties, and every `Decoder`.
    """
    named = [drawer(model), getattr(model, "decoder", None)]
    found = [module for module in named if isinstance(module, nn.Module)]
    found += [module for module in model.modules() if isinstance(module, Decoder)]
    return {weight for module in found for weight in module.parameters()}


@torch.enable_grad()
def decoder_weights(model: nn.Module, images: Tensor) -> set[Tensor]:
    """Return the declared weights and those that a method `draw` uses, unless the scores use them.

    It runs the model, which also gives lazy layers their shapes.
    """
    output, found = Output.of(model(images)), declared_weights(model)
    if (draw := drawer(model)) and not isinstance(draw, nn.Module) and output.poses is not None:
        classes = torch.zeros(len(images), dtype=torch.long, device=images.device)
        with suppress(Exception):  # the measures that draw will report it
            found |= _weights_behind(draw(output.poses.detach(), classes)) & {*model.parameters()}
    return found - _weights_behind(output.scores) if found else found


def _weights_behind(result: Tensor) -> set[Tensor]:
    """Walk autograd's graph back from a result, and return the tensors that it starts from."""
    waiting: list[Any] = [result.grad_fn]
    seen: set[Any] = set()
    while waiting:
        if (step := waiting.pop()) is not None and step not in seen:
            seen.add(step)
            waiting += [earlier for earlier, _ in step.next_functions]
    return {step.variable for step in seen if hasattr(step, "variable")}
