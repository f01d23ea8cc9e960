"""Convert the state of a model or an optimizer to named arrays, as the store keeps it, and back."""

from collections.abc import Mapping
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.optim import Optimizer

from bench.errors import BadInput
from bench.trial.evaluation import Arrays
from bench.trial.normalised import Normalised
from bench_models.contract import ImageShape

MODEL = "model/"  # the prefix of a model's arrays in a record


def weights_of(model: nn.Module) -> Arrays:
    return as_arrays(model.state_dict())


def as_arrays(state: Mapping[str, object]) -> Arrays:
    return {f"{MODEL}{name}": _array(name, value) for name, value in state.items()}


def load_weights(model: nn.Module, arrays: Mapping[str, NDArray[Any]]) -> None:
    model.load_state_dict(_section(arrays, MODEL))


def with_weights(
    model: nn.Module, arrays: Mapping[str, NDArray[Any]], image_shape: ImageShape
) -> nn.Module:
    """Load the weights, and return the model in eval mode.

    If the weights have a `Normalised` layer, it takes the place of any that the model has.
    """
    network = model.network if isinstance(model, Normalised) else model
    state = _section(arrays, MODEL)
    if "pixel_mean" in state and "pixel_mean" not in network.state_dict():
        model = Normalised(network, state["pixel_mean"].float(), state["pixel_std"].float())
        network = model
    model.eval()
    if state.keys() - network.state_dict().keys():  # its first call may register a buffer
        with torch.no_grad():
            network(torch.zeros(2, *image_shape))
    network.load_state_dict(state)
    return model


def moments_of(optimizer: Optimizer) -> Arrays:
    state = optimizer.state_dict()["state"]
    return {
        f"adam/{n}/{name}": _array(name, value)  # the prefix serves every optimizer
        for n in state
        for name, value in state[n].items()
    }


def load_moments(optimizer: Optimizer, arrays: Mapping[str, NDArray[Any]]) -> None:
    for n, parameter in enumerate(optimizer.param_groups[0]["params"]):
        # Fused Adam walks raw memory, so each moment must be laid out as its parameter is.
        optimizer.state[parameter] = {
            name: value.to(parameter.device)
            if name == "step"
            else torch.empty_like(parameter).copy_(value)
            for name, value in _section(arrays, f"adam/{n}/").items()
        }


def _array(name: str, value: object) -> NDArray[Any]:
    if not isinstance(value, Tensor) or value.is_sparse or value.dtype == torch.complex128:
        raise BadInput(f"{name} can't be stored: keep only dense tensors in the state_dict")
    value = value.float() if value.dtype == torch.bfloat16 else value
    return value.numpy(force=True).copy()


def _section(arrays: Mapping[str, NDArray[Any]], prefix: str) -> dict[str, Tensor]:
    named = ((name, array) for name, array in arrays.items() if name.startswith(prefix))
    return {name.removeprefix(prefix): torch.tensor(array) for name, array in named}
