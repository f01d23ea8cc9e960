"""Votes of 4×4 poses through 4×4 matrices (Hinton, Sabour and Frosst 2018)."""

import torch
from torch import Tensor
from torch.nn import functional as F

from bench_models.cached import cached
from bench_models.kernels import LANES, POSE, SIDE, MatrixSums, can_use_kernel, note
from bench_models.layers.softmax import softmax
from bench_models.layers.windows import Windows
from bench_models.trees import tensor_tree
from bench_models.votes import Votes


@tensor_tree("children", "weight", "_activations")
class MatrixVotes(Votes):
    """Child i's vote for parent j is its pose times `matrices[i, j]`, plus any `offsets[i]`.

    Poses are flat, row by row. To a routing these are ordinary votes: `weight` holds four copies of
    each matrix, and offsets are the votes of a 17th entry of each child, which is 1.
    """

    _parts: tuple[Tensor, Tensor, Tensor] | None = None  # for the kernel

    def __init__(
        self,
        poses: Tensor,
        matrices: Tensor,
        activations: Tensor | None = None,
        windows: Windows | None = None,
        offsets: Tensor | None = None,
    ) -> None:
        (count, parents, _, _), poses = matrices.shape, poses.to(matrices.dtype)
        rows = torch.eye(SIDE, dtype=matrices.dtype, device=matrices.device)
        weight = matrices.transpose(1, 2)[:, None, :, :, None] * rows[:, None, None, :, None]
        children, weight = poses, weight.reshape(count, POSE, parents, POSE)
        if offsets is not None:
            children = F.pad(poses, (0, 1), value=1.0)
            weight = torch.cat([weight, offsets[:, None, None].expand(-1, 1, parents, -1)], dim=1)
        super().__init__(children, weight, activations, windows)
        self._parts = (
            poses,
            matrices,
            matrices.new_zeros(count, POSE) if offsets is None else offsets,
        )

    def weighted_sum(self, couplings: Tensor) -> Tensor:
        tuned = self._suits_matrix_kernel(couplings)
        return self.moments(couplings)[0] if tuned else super().weighted_sum(couplings)

    def agreement(self, poses: Tensor) -> Tensor:
        if not self._suits_matrix_kernel(poses):
            return super().agreement(poses)
        return self.quadratic(poses, torch.zeros_like(poses))

    def attend(self, poses: Tensor) -> tuple[Tensor, Tensor]:
        couplings = softmax(self.agreement(poses))  # the fused pass would multiply by the zeros
        return couplings, self.weighted_sum(couplings)

    def moments(self, weights: Tensor) -> tuple[Tensor, Tensor]:
        if not self._suits_matrix_kernel(weights):
            return super().moments(weights)
        first, second = self._sums(weights.expand(self._shape[:3]).permute(1, 2, 0))
        return first.permute(2, 0, 1), second.permute(2, 0, 1)

    def quadratic(self, linear: Tensor, square: Tensor) -> Tensor:
        if not self._suits_matrix_kernel(linear, square):
            return super().quadratic(linear, square)
        batch, _, parents, size = self._shape
        terms = [term.expand(batch, parents, size).permute(1, 2, 0) for term in (linear, square)]
        return self._sums(torch.stack(terms)).permute(2, 0, 1)

    def _suits_matrix_kernel(self, *operands: Tensor) -> bool:
        return self._parts is not None and can_use_kernel(*self._parts, *operands)

    def _sums(self, given: Tensor) -> Tensor:
        note("sums over matrix votes")
        sums: Tensor = MatrixSums.apply(*self._laid_out, _whole_vectors(given))
        return sums if sums.shape[-1] == len(self.children) else sums[..., : len(self.children)]

    @cached
    def _laid_out(self) -> tuple[Tensor, Tensor, Tensor]:
        assert self._parts is not None
        poses, matrices, offsets = self._parts
        with torch.set_grad_enabled(self._recording):
            poses = _whole_vectors(poses.permute(1, 2, 0))
            return poses, matrices.contiguous(), offsets.contiguous()


def _whole_vectors(values: Tensor) -> Tensor:
    missing = -values.shape[-1] % LANES
    return (F.pad(values, (0, missing)) if missing else values).contiguous()
