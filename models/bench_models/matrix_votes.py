"""Votes of 4×4 poses through 4×4 matrices (Hinton, Sabour and Frosst 2018)."""

import torch
from torch import Tensor
from torch.nn import functional as F

from bench_models.cached import cached
from bench_models.kernels import (
    POSE,
    SIDE,
    FitGaussians,
    MatrixSums,
    can_use_kernel,
    first_entries,
    note,
    whole_vectors,
)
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
        offsets = matrices.new_zeros(count, POSE) if offsets is None else offsets
        if poses.shape[1:] == offsets.shape == (count, POSE) and not offsets.requires_grad:
            self._parts = poses, matrices, offsets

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
        sums = self._sums(weights.expand(self._shape[:3]), weighted=True)
        first, second, _ = sums.split(POSE, dim=-1)
        return first, second

    def quadratic(self, linear: Tensor, square: Tensor) -> Tensor:
        if not self._suits_matrix_kernel(linear, square):
            return super().quadratic(linear, square)
        batch, _, parents, size = self._shape
        terms = [term.expand(batch, parents, size).movedim(0, -1) for term in (linear, square)]
        joined = torch.cat([*terms, linear.new_zeros(parents, 1, batch)], dim=1)
        return self._sums(joined.movedim(-1, 0), weighted=False)

    def gaussians(
        self, couplings: Tensor, power: float, epsilon: float, floor: float
    ) -> tuple[Tensor, Tensor, Tensor, Tensor | None] | None:
        """Run EM's `fit_gaussians` in one kernel, or return None if the kernel does not suit."""
        if not self._suits_matrix_kernel(couplings, activations := self.activations):
            return None
        note("sums over matrix votes")
        shape = self._shape[:3]
        weights = map(_batch_last, (activations.expand(shape[:2]), couplings.expand(shape)))
        *fit, exponents = FitGaussians.apply(*self._laid_out, *weights, power, epsilon, floor)
        mass, means, variances = map(self._batch_first, fit)
        return mass, means, variances, None if exponents is None else self._batch_first(exponents)

    def _suits_matrix_kernel(self, *operands: Tensor) -> bool:
        return self._parts is not None and can_use_kernel(*self._parts, *operands)

    def _sums(self, given: Tensor, *, weighted: bool) -> Tensor:
        note("sums over matrix votes")
        return self._batch_first(MatrixSums.apply(*self._laid_out, _batch_last(given), weighted))

    def _batch_first(self, values: Tensor) -> Tensor:
        return first_entries(values, len(self.children)).movedim(-1, 0)

    @cached
    def _laid_out(self) -> tuple[Tensor, Tensor, Tensor]:
        assert self._parts is not None
        poses, matrices, offsets = self._parts
        with torch.set_grad_enabled(self._recording):
            return _batch_last(poses), matrices.contiguous(), offsets.contiguous()


def _batch_last(values: Tensor) -> Tensor:
    return whole_vectors(values.movedim(0, -1))
