"""Estimate what the pending trials cost, and refuse a model that cannot be built or held."""

import math
from dataclasses import replace

import torch

from bench.errors import BadInput
from bench.memory import require_memory
from bench.plan.trials import Arm, PendingTrial, Plan
from bench.refs.ref import Ref
from bench.runner.work import Work
from bench.store.records import digest
from bench.suite.problems import Problems
from bench.trial.cost import Cost, cost_of, least_memory
from bench.trial.job import passes
from bench.trial.model import build


def check_and_order_trials(plan: Plan, work: Work) -> Work:
    """Return the work with its pending trials costed and in order, or raise BadInput.

    The trials of the first claim come first, so that answers come early. Among those of one claim,
    the longest come first.
    """
    problems = Problems(plan.suite.origins)
    costs: dict[str, Cost] = {}  # a plug-in has none, because it is not built here
    for key, arm in {_model_key(trial.arm): trial.arm for trial in work.pending}.items():
        with problems.blaming(("models", plan.suite.models[arm.model].family)):
            if cost := cost_on_paper(arm):
                costs[key] = cost
    problems.raise_if_any()
    largest = max(costs.values(), key=lambda cost: cost.training_flops, default=Cost(0, 0, 1, 3))
    unknown = replace(largest, parameters=0)
    pending = [_costed(t, costs.get(_model_key(t.arm), unknown)) for t in work.pending]

    first_claim: dict[Arm, int] = {}
    for place, claim in enumerate(plan.suite.claims):
        for name in claim.arms:
            first_claim.setdefault(plan.arms[name], place)

    def order(trial: PendingTrial) -> tuple[float, float]:
        return min(first_claim.get(arm, math.inf) for arm in trial.arms), -trial.effort

    return replace(work, pending=sorted(pending, key=order))


def _costed(trial: PendingTrial, cost: Cost) -> PendingTrial:
    """Return the trial with the FLOPs that are left of it as its effort."""
    data, epochs = trial.arm.data, 0 if trial.trained else trial.arm.spec.recipe.epochs
    tested = epochs * len(data.validation) + passes(trial.tests_left) * len(data.test)
    effort = 1 + epochs * len(data.train) * cost.training_flops + tested * cost.flops
    return replace(trial, effort=effort, size=cost.parameters)


def _without_plugins(ref: Ref) -> Ref | None:
    """Return a built-in model without the user's routing, or None if any other part is theirs."""
    if any(not part.is_builtin and part.kind != "routing" for part in ref.walk()):
        return None
    own = {k: v for k, v in ref.options.items() if not isinstance(v, Ref) or v.is_builtin}
    return replace(ref, options=own)


def _model_key(arm: Arm) -> str:
    return digest(arm.model, arm.data.info.image_shape, len(arm.data.info.classes), _batch(arm))


def _batch(arm: Arm) -> int:
    return min(arm.spec.recipe.batch_size, len(arm.data.train)) // arm.spec.recipe.workers


def cost_on_paper(arm: Arm) -> Cost | None:
    """Count a built-in model's parameters and FLOPs without allocating it. A plug-in gives None.

    Raise BadInput if the model cannot be built for this data, or would not fit in memory.
    """
    ref, info = _without_plugins(arm.spec.model), arm.data.info
    if ref is None:
        return None
    shape = "×".join(map(str, info.image_shape))
    way_out = "Choose a smaller `size` or layers, a smaller batch, or `resize` the images."
    with torch.device("meta"):
        try:
            model = build(ref, arm.data)
            needed = least_memory(model, info, _batch(arm))
        except ValueError as error:
            raise BadInput(f"on {info.name}: {error}.") from None
        except (RuntimeError, TypeError, OverflowError):  # a size that no integer of torch's holds
            if ref.use == "timm":  # or an operation that the meta device lacks
                return None
            raise BadInput(f"{ref} is too large for any machine. {way_out}") from None
        require_memory(needed, f"{ref} on {shape} images of {len(info.classes)} classes", way_out)
        return cost_of(model, ref.bind(), info)
