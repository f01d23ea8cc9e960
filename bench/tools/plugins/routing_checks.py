"""Check a routing algorithm against its contract."""

from functools import partial

import torch
from torch import Tensor

from bench.data.dataset import Dataset
from bench.tools.plugins.model_checks import BATCH, ModelChecks
from bench.tools.plugins.outcomes import Check, Unusual, require
from bench.trial.isolation import seed_everything
from bench_models import CapsNet, Routed, RoutingShape, Votes
from bench_models.contract import Routing


class RoutingChecks:
    """Tests the algorithm alone on made-up votes, and then inside a compact CapsNet."""

    SHAPE = RoutingShape(children=24, parents=5, child_dim=8, parent_dim=16, grid=(2, 3))

    def __init__(self, routing: Routing, data: Dataset) -> None:
        self.routing = routing
        self.inside = ModelChecks(partial(CapsNet, size="compact", routing=routing), data)

    def all(self) -> list[Check]:
        return [
            ("routing's shapes", self.shapes),
            ("finite when every vote is zero", self.finite_at_zero),
            ("gradient reaches the votes", self.gradient),
            ("couplings sum to one over parents", self.couplings),
            *self.inside.all(),
        ]

    def route(self, size: float) -> tuple[Routed, Tensor]:
        seed_everything("check")
        s = self.SHAPE
        children = (size * torch.randn(BATCH, s.children, s.child_dim)).requires_grad_()
        weight = 0.3 * torch.randn(s.children, s.child_dim, s.parents, s.parent_dim)
        return self.routing(s)(Votes(children, weight)), children

    def shapes(self) -> None:
        routed, s = self.route(0.3)[0], self.SHAPE
        require(
            isinstance(routed, Routed), f"forward must return Routed, not {type(routed).__name__}"
        )
        for name, axes, wanted in [
            ("poses", "B, J, D", [BATCH, s.parents, s.parent_dim]),
            ("activations", "B, J", [BATCH, s.parents]),
            ("couplings", "B, I, J", [BATCH, s.children, s.parents]),
        ]:
            value = getattr(routed, name)
            found = wanted if name == "couplings" and value is None else list(value.shape)
            require(found == wanted, f"{name} must have shape [{axes}] = {wanted}, not {found}")

    def finite_at_zero(self) -> None:
        routed, children = self.route(0)
        total = routed.poses.sum() + routed.activations.sum()
        hint = "a square root or a division by a length needs an epsilon"
        require(total.isfinite(), f"the output is NaN: {hint}")
        if total.requires_grad:
            total.backward()
        require(
            children.grad is None or children.grad.isfinite().all(), f"the gradient is NaN: {hint}"
        )

    def gradient(self) -> None:
        routed, children = self.route(0.3)
        if routed.activations.requires_grad:
            (routed.activations * torch.rand_like(routed.activations)).sum().backward()
        reached = children.grad is not None and children.grad.any()
        require(reached, "the gradient is cut between activations and votes: look for detach")

    def couplings(self) -> None:
        couplings = self.route(0.3)[0].couplings
        if couplings is None:
            raise Unusual("it returns none, so their entropy can't be measured")
        if not _close_to_one(couplings.sum(dim=2)):
            if _close_to_one(couplings.sum(dim=1)):
                raise Unusual(
                    "they don't. They do over children: is the softmax on the right axis?"
                )
            raise Unusual("they don't.")


def _close_to_one(sums: Tensor) -> bool:
    return bool((sums - 1).abs().max() < 1e-3)
