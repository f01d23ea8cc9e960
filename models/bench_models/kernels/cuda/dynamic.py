"""All iterations of dynamic routing on a GPU, in one forward launch and two backward."""

import os
import shutil
import sysconfig
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from bench_models.kernels.cuda import switched_on
from bench_models.kernels.eligible import can_use_kernel
from bench_models.kernels.first_order import first_order

# The values in a block of votes, and the warps that hold them.
ROUTING, SPREADING = (8192, 16), (4096, 4)
WIDEST = 4096  # of one child's votes, padded


def suits_triton(children: Tensor, weight: Tensor) -> bool:
    """Tell whether the Triton kernels are switched on, and can route these tensors."""
    return (
        switched_on()
        and can_use_kernel(children, weight, on="CUDA")
        and _padded(weight.shape[2]) * _padded(weight.shape[3]) <= WIDEST
        and _compiles(children.device)
    )


@cache
def _compiles(device: torch.device) -> bool:
    """Tell whether Triton can compile here, for a GPU from Ampere on.

    It builds its launcher as a Python extension, with a C compiler and Python's headers.
    """
    compiler = os.environ.get("CC") or shutil.which("gcc") or shutil.which("clang")
    header = Path(sysconfig.get_path("include", "posix_prefix"), "Python.h")
    has_tools = bool(compiler and header.is_file() and find_spec("triton"))
    return has_tools and torch.cuda.get_device_capability(device)[0] > 7


def _padded(size: int) -> int:
    return 1 << (size - 1).bit_length()


def _layout(votes: Tensor, iterations: int, block: tuple[int, int]) -> dict[str, int]:
    _, _, parents, size = votes.shape
    rows = max(block[0] // (_padded(parents) * _padded(size)), 1)
    sizes = {"T": iterations, "J": parents, "D": size}
    return sizes | {
        "ROWS": rows,
        "JP": _padded(parents),
        "DP": _padded(size),
        "num_warps": block[1],
    }


def _kernels() -> Any:
    return import_module("bench_models.kernels.cuda.kernels")  # and with them, Triton


class TritonRouting(torch.autograd.Function):
    """Routes contiguous votes [I, B, J, D].

    It returns the poses [B, J, D], and the couplings of each iteration after the first, [T - 1, B,
    I, J].
    """

    @staticmethod
    def forward(ctx: Any, votes: Tensor, iterations: int, scale: float) -> tuple[Tensor, Tensor]:
        count, batch, parents, size = votes.shape
        poses = votes.new_empty(batch, parents, size)
        couplings = votes.new_empty(iterations - 1, batch, count, parents)
        sums, targets = (votes.new_empty(iterations, batch, parents, size) for _ in range(2))
        ctx.per_scale, layout = 1 / scale, _layout(votes, iterations, ROUTING)
        with torch.cuda.device_of(votes):
            _kernels().forward[batch,](
                votes, poses, couplings, sums, targets, batch, count, ctx.per_scale, **layout
            )
        ctx.save_for_backward(votes, couplings, sums, targets)
        ctx.set_materialize_grads(False)
        return poses, couplings

    @staticmethod
    @first_order
    def backward(ctx: Any, grad: Tensor | None, extra: Tensor | None) -> tuple[Tensor | None, ...]:
        votes, couplings, sums, targets = ctx.saved_tensors
        count, batch = votes.shape[:2]
        grad = torch.zeros_like(sums[0]) if grad is None else grad.contiguous()
        to_logits, to_sums, to_votes = map(torch.empty_like, (couplings, sums, votes))
        _kernels().backward[batch,](
            votes, grad, grad if extra is None else extra.contiguous(), couplings, sums, to_logits,
            to_sums, batch, count, ctx.per_scale, extra is not None,
            **_layout(votes, len(sums), ROUTING),
        )  # fmt: skip
        layout = _layout(votes, len(sums), SPREADING)
        _kernels().spread[batch, -(-count // layout["ROWS"])](
            to_votes, couplings, to_logits, targets, to_sums, batch, count, **layout
        )
        return to_votes, None, None
