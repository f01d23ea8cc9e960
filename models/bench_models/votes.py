"""The votes of I child capsules for J parents, and the sums over them that routing needs."""

from contextlib import AbstractContextManager, nullcontext

import torch
from torch import Tensor
from torch.nn import functional as F

from bench_models.cached import cached
from bench_models.kernels import (
    DynamicRouting,
    TritonRouting,
    TunedSums,
    first_entries,
    kernel_sizes,
    note,
    obstacle,
    suits_triton,
)
from bench_models.layers.matmul import matmul
from bench_models.layers.softmax import softmax
from bench_models.layers.windows import Windows
from bench_models.trees import tensor_tree

SMALLEST, LARGEST = 4, 32  # the dimensions of a child that the kernels take; a parent has no least


@tensor_tree("children", "weight", "_activations")
class Votes:
    """Child i's vote for parent j is `children[:, i] @ weight[i, :, j]`.

    `children` is [B, I, d]. `weight` is [I, d, J, D], or [1, d, J, D] when the children share
    their matrices. Sums over votes are in the weight's precision, even under autocast.
    """

    # For votes that torch rebuilds from their tensors.
    _recording = True
    windows: Windows | None = None  # in a convolutional layer, what the rows of the batch are

    def __init__(
        self,
        children: Tensor,
        weight: Tensor,
        activations: Tensor | None = None,
        windows: Windows | None = None,
    ) -> None:
        self.windows = windows
        self.children = children.to(weight.dtype)
        self.weight = weight
        self._activations = activations
        # What is cached must carry gradients even if a routing first asks for it under no_grad.
        self._recording = torch.is_grad_enabled()

    @property
    def activations(self) -> Tensor:
        """How present each child is, [B, I]: the layer below's activation, or else its length."""
        if self._activations is not None:
            return self._activations
        length: Tensor = torch.linalg.vector_norm(self.children, dim=-1)
        return length

    def total(self) -> Tensor:
        """Sum each parent's votes in one matrix product, giving [B, J, D]."""
        with self._full_precision():
            inputs = self.children.sum(1) if len(self.weight) == 1 else self.children.flatten(1)
            matrix = self.weight.flatten(2).flatten(0, 1)
            return torch.unflatten(inputs @ matrix, 1, self.weight.shape[2:])

    def weighted_sum(self, couplings: Tensor) -> Tensor:
        """Sum each parent's votes, each times its coupling: [B, I, J] -> [B, J, D]."""
        batch, count, parents, _ = self._shape
        couplings = couplings.to(self.weight).expand(batch, count, parents)
        if self._suits_kernels(couplings):
            return self._cut(self._tuned.weighted_sum(couplings))
        with self._full_precision():
            return matmul(couplings.mT[:, :, None], self._by_parent).squeeze(2)

    def agreement(self, poses: Tensor) -> Tensor:
        """Take the dot product of each vote with its parent's pose: [B, J, D] -> [B, I, J]."""
        batch, _, parents, size = self._shape
        poses = poses.to(self.weight).expand(batch, parents, size)
        if self._suits_kernels(poses):
            return self._tuned.agreement(self._filled(poses))
        with self._full_precision():
            return matmul(self._by_parent, poses[..., None]).squeeze(3).mT

    def moments(self, weights: Tensor) -> tuple[Tensor, Tensor]:
        """Return the `weighted_sum` of the votes, and that of their squares."""
        return self.weighted_sum(weights), (weights[..., None] * self._squares).sum(1)

    def quadratic(self, linear: Tensor, square: Tensor) -> Tensor:
        """Compute vote · linear + vote² · square: two of [B, J, D] -> [B, I, J]."""
        return self.agreement(linear) + (self._squares * square[:, None]).sum(-1)

    def share(self, logits: Tensor) -> Tensor:
        """Take each child's softmax over all its parents, in every window that sees it."""
        return self.windows.share(logits) if self.windows else softmax(logits)

    def attend(self, poses: Tensor) -> tuple[Tensor, Tensor]:
        """Return `agreement(poses).softmax(-1)` and its `weighted_sum`, in one pass."""
        batch, _, parents, size = self._shape
        poses = poses.to(self.weight).expand(batch, parents, size)
        if not self._suits_kernels(poses):
            couplings = softmax(self.agreement(poses))
            return couplings, self.weighted_sum(couplings)
        couplings, sums = self._tuned.attend(self._filled(poses))
        return couplings, self._cut(sums)

    def dynamic(self, iterations: int, scale: float) -> tuple[Tensor, tuple[Tensor, ...]] | None:
        """Run all of dynamic routing in one kernel, or return None if no kernel suits.

        The result is the poses, and the couplings of each iteration after the first.
        """
        if suits_triton(self.children, self.weight):
            note("dynamic routing in Triton")
            votes = self._dense.transpose(0, 1).contiguous()
            poses, couplings = TritonRouting.apply(votes, iterations, scale)
            return poses, couplings.unbind()
        if not self._suits_kernels(self.children):
            return None
        tuned, settings = self._tuned, (iterations, scale, self.weight.shape[3])
        poses, couplings = DynamicRouting.apply(tuned.children, tuned.weight, *settings)
        history = couplings.permute(0, 3, 1, 2)[:, : len(poses)].unbind()
        return self._cut(poses), history

    def dense(self) -> Tensor:
        """Build every vote, [B, I, J, D]. On a CPU the sums above are much faster."""
        note(reason="it builds every vote with dense()")
        return self._dense

    @property
    def _shape(self) -> tuple[int, int, int, int]:
        (batch, count, _), (_, _, parents, size) = self.children.shape, self.weight.shape
        return batch, count, parents, size

    @property
    def _matrices(self) -> Tensor:
        return self.weight.expand(*self.children.shape[1:], -1, -1)  # [I, d, J, D]

    @cached
    def _dense(self) -> Tensor:
        with self._full_precision(), torch.set_grad_enabled(self._recording):
            # [I, B, J × D]
            votes = matmul(self.children.transpose(0, 1), self._matrices.flatten(2))
            return torch.unflatten(votes.transpose(0, 1), 2, self.weight.shape[2:])

    @cached
    def _squares(self) -> Tensor:
        note(reason="it builds every vote, to square it")
        with torch.set_grad_enabled(self._recording):
            return self._dense.square()

    @cached
    def _by_parent(self) -> Tensor:
        with torch.set_grad_enabled(self._recording):
            return self._dense.transpose(1, 2).contiguous()  # [B, J, I, D]

    def _suits_kernels(self, operand: Tensor) -> bool:
        _, dim, _, size = self.weight.shape
        reason = obstacle(self.children, self.weight, operand)
        if not reason and not (SMALLEST <= dim <= LARGEST and size <= LARGEST):
            reason = (
                f"it routes {dim} to {size} dimensions, and the kernels take children of "
                f"{SMALLEST} to {LARGEST} and parents of up to {LARGEST}"
            )
        note("" if reason else "sums over votes", reason=reason)
        return not reason

    @cached
    def _tuned(self) -> TunedSums:
        """The kernels' sums, with zeros in any dimensions that they need beyond the real ones."""
        _, dim, _, size = self.weight.shape
        more = kernel_sizes(dim, size)[0] - dim
        with torch.set_grad_enabled(self._recording):
            children, matrices = self.children, self._filled(self._matrices)
            if more:
                children = F.pad(children, (0, more))
                matrices = F.pad(matrices, (0, 0, 0, 0, 0, more))
            return TunedSums(children, matrices)

    def _filled(self, poses: Tensor) -> Tensor:
        _, dim, _, size = self.weight.shape
        more = kernel_sizes(dim, size)[1] - size
        return F.pad(poses, (0, more)) if more else poses

    def _cut(self, poses: Tensor) -> Tensor:
        return first_entries(poses, self.weight.shape[3])

    def _full_precision(self) -> AbstractContextManager[object]:
        device = self.weight.device.type
        if torch.amp.is_autocast_available(device) and torch.is_autocast_enabled(device):
            return torch.autocast(device, enabled=False)
        return nullcontext()
