"""A backward pass that has no derivative of its own, and says so if one is asked for."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import torch
from torch import Tensor


def first_order(backward: Callable[..., Any]) -> Callable[..., Any]:
    """Like torch's `once_differentiable`, under which `autograd.grad` can drop a term silently."""

    @wraps(backward)
    def guarded(ctx: Any, *grads: Tensor | None) -> Any:
        if not torch.is_grad_enabled():  # it is enabled by create_graph alone
            return backward(ctx, *grads)
        with torch.no_grad():
            found = backward(ctx, *grads)
        sources = [t for t in (*grads, *ctx.saved_tensors) if t is not None]
        results = found if isinstance(found, tuple) else (found,)
        return tuple(None if t is None else _DeadEnd.apply(t, *sources) for t in results)

    return guarded


class _DeadEnd(torch.autograd.Function):
    """A gradient, tied in the graph to the tensors that it depends on."""

    @staticmethod
    def forward(ctx: Any, gradient: Tensor, *sources: Tensor) -> Tensor:
        return gradient.clone()

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> None:
        raise RuntimeError(
            "the tuned CPU layers have no second derivatives: run the model inside "
            "`with bench_models.layers.kernels.launch.plain_path():`"
        )
