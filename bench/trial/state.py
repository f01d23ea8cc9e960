"""A model's and an optimizer's state as named arrays, which is how the store keeps them."""

from collections.abc import Mapping
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.optim import Optimizer

from bench.trial.evaluation import Arrays
from bench.trial.model import TrialError


def weights_of(model: nn.Module) -> Arrays:
    return as_arrays(model.state_dict())


def as_arrays(state: Mapping[str, object]) -> Arrays:
    return {f"model/{name}": _array(name, value) for name, value in state.items()}


def load_weights(model: nn.Module, arrays: Mapping[str, NDArray[Any]]) -> None:
    model.load_state_dict(_section(arrays, "model/"))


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
        raise TrialError(f"{name} can't be stored: keep only dense tensors in the state_dict")
    value = value.float() if value.dtype == torch.bfloat16 else value
    return value.numpy(force=True).copy()


def _section(arrays: Mapping[str, NDArray[Any]], prefix: str) -> dict[str, Tensor]:
    named = ((name, array) for name, array in arrays.items() if name.startswith(prefix))
    return {name.removeprefix(prefix): torch.tensor(array) for name, array in named}
