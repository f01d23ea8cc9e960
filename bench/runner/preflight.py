"""Count what the pending trials will cost, and refuse a model that fits no machine or data."""

from dataclasses import replace

import torch

from bench.errors import BadInput
from bench.memory import require_memory
from bench.plan.trials import Arm, PendingTrial
from bench.refs.ref import Ref
from bench.runner.ledger import Ledger
from bench.store.records import digest
from bench.suite.problems import Problems
from bench.trial.cost import Cost, cost_of, least_memory
from bench.trial.job import passes
from bench.trial.model import build


def check_and_order_trials(ledger: Ledger) -> None:
    """Raise BadInput for a model that doesn't fit its data, and put the pending trials in order.

    What the first claim needs comes first, so that answers come early. Then the longest do.
    """
    plan, pending = ledger.plan, ledger.pending
    costs: dict[str, Cost | None] = {}
    problems = Problems(plan.suite.origins)
    for trial in pending:
        if _model_key(trial.arm) not in costs:
            costs[_model_key(trial.arm)] = None
            with problems.blaming(("models", plan.suite.models[trial.arm.model].family)):
                costs[_model_key(trial.arm)] = cost_on_paper(trial.arm)
    problems.raise_if_any()
    known = [cost for cost in costs.values() if cost]
    dearest = max(known, key=lambda cost: cost.training_flops, default=Cost(0, 0, 1, 3))
    for trial in pending:
        cost = costs[_model_key(trial.arm)] or dearest
        trained, tested = _images_of(ledger, trial)
        trial.effort = 1 + trained * cost.training_flops + tested * cost.flops
        trial.size = cost.parameters if costs[_model_key(trial.arm)] else 0
    claims = plan.suite.claims
    turns = {
        plan.arms[name]: n for n, c in reversed([*enumerate(claims)]) for name in c.deciding_arms
    }
    pending.sort(key=lambda t: (min(turns.get(arm, len(claims)) for arm in t.arms), -t.effort))


def _images_of(ledger: Ledger, trial: PendingTrial) -> tuple[int, int]:
    """How many images the trial trains on, and how many it only looks at."""
    data, epochs = trial.arm.data, trial.arm.spec.recipe.epochs * (trial.key not in ledger.trained)
    views = passes(ledger.tests_left(trial))
    return epochs * len(data.train), epochs * len(data.validation) + views * len(data.test)


def _without_plugins(ref: Ref) -> Ref | None:
    """A built-in model with its own routing in place of the user's; None if more is theirs."""
    if any(not part.is_builtin and part.kind != "routing" for part in ref.walk()):
        return None
    own = {k: v for k, v in ref.options.items() if not isinstance(v, Ref) or v.is_builtin}
    return replace(ref, options=own)


def _model_key(arm: Arm) -> str:
    return digest(arm.model, arm.data.info.image_shape, len(arm.data.info.classes), _batch(arm))


def _batch(arm: Arm) -> int:
    return min(arm.spec.recipe.batch_size, len(arm.data.train)) // arm.spec.recipe.workers


def cost_on_paper(arm: Arm) -> Cost | None:
    """It allocates nothing, and raises BadInput for a model that can't be built or held."""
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
            raise BadInput(f"{ref} is too large for any machine. {way_out}") from None
        require_memory(needed, f"{ref} on {shape} images of {len(info.classes)} classes", way_out)
        return cost_of(model, ref.bind(), info)
