"""Guard the kernels' backward passes, which can't be differentiated a second time.

They also read plain tensors only. In any other case they leave the work to torch, or raise an
error.
"""

from collections.abc import Callable
from functools import wraps
from itertools import compress
from typing import Any

import torch
from torch import Tensor

from bench_models.kernels.eligible import readable

WAY_OUT = "run the model inside `with bench_models.plain_path():`"


def needs_plain(grad: Tensor) -> bool:
    """Tell whether torch must do this backward pass. `create_graph` enables gradients in it."""
    return torch.is_grad_enabled() or not readable(grad)  # the first by create_graph


def plain_gradients(
    ctx: Any, plain: Callable[..., Tensor], inputs: tuple[Tensor, ...], grad: Tensor
) -> tuple[Tensor | None, ...]:
    """Compute gradients through `plain(*inputs)`. `inputs` are the function's first arguments."""
    with torch.enable_grad():
        # Views, or a weight that also made another input would get that share a second time.
        inputs = tuple(tensor.view_as(tensor) for tensor in inputs)
        result = plain(*inputs)
    wanted = list(compress(inputs, ctx.needs_input_grad))
    found = iter(torch.autograd.grad(result, wanted, grad, create_graph=torch.is_grad_enabled()))
    return tuple(next(found) if needed else None for needed in ctx.needs_input_grad)


def first_order(backward: Callable[..., Any]) -> Callable[..., Any]:
    """Make a backward pass raise an error if its result is differentiated again.

    Under torch's own `once_differentiable`, `autograd.grad` can silently drop such a term.
    """

    @wraps(backward)
    def guarded(ctx: Any, *grads: Tensor | None) -> Any:
        grads = tuple(None if grad is None else _resolved(grad) for grad in grads)
        if not torch.is_grad_enabled():  # it is enabled by create_graph alone
            return backward(ctx, *grads)
        with torch.no_grad():
            found = backward(ctx, *grads)
        sources = [t for t in (*grads, *ctx.saved_tensors) if t is not None]
        results = found if isinstance(found, tuple) else (found,)
        return tuple(None if t is None else _DeadEnd.apply(t, *sources) for t in results)

    return guarded


def _resolved(grad: Tensor) -> Tensor:
    """Return a gradient that a kernel can read. It is too late here to choose the plain path."""
    on = "CUDA" if grad.is_cuda else "CPU"
    if not readable(grad, on=on):
        grad = grad.clone()  # carries out a lazy negation
        if not readable(grad, on=on):
            raise RuntimeError(
                f"the tuned layers can't batch or trace a backward pass alone: {WAY_OUT}"
            )
    return grad


class _DeadEnd(torch.autograd.Function):
    """Ties a gradient to the tensors that it depends on, and refuses to be differentiated."""

    @staticmethod
    def forward(ctx: Any, gradient: Tensor, *sources: Tensor) -> Tensor:
        return gradient.clone()

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> None:
        raise RuntimeError(f"the tuned layers have no second derivatives: {WAY_OUT}")
