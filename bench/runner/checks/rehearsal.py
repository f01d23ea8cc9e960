"""Try untrained models on a few images, so that what can't work is refused before any training.

A plug-in may crash or hang, so the driver runs one only where more than its scores is asked of it.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

import torch
from torch import nn

from bench.errors import BadInput, unknown
from bench.plan.trials import Arm, Plan
from bench.refs.guard import Guard
from bench.runner.checks.preflight import cost_on_paper
from bench.suite.problems import Key, Problems
from bench.suite.suite import Claim, Side
from bench.trial.evaluation import Evaluation
from bench.trial.fingerprint import augmented, fresh_model, probe_batch
from bench.trial.job import Test
from bench.trial.weights import renamed_for
from bench_models import trace

EXAMPLES = 16
REROUTED = "changed"  # the measure that every condition with a routing has
_NEEDS = "It needs"
_CPU = torch.device("cpu")


def check_models(plan: Plan, guard: Guard) -> None:
    """Raise BadInput if a model can't give what the suite asks of it."""
    rehearsal = _Rehearsal(plan, guard)
    for arm in plan.arms.values():
        rehearsal.check_weights(arm)
        rehearsal.check_augmentation(arm)
    rehearsal.check_tests()
    for claim in plan.suite.claims:
        for side, metric in claim.measured:
            rehearsal.check_side(claim, side, metric)
    rehearsal.problems.raise_if_any()


def untrained(arm: Arm, guard: Guard) -> nn.Module | None:
    """Build the arm's model in this process, from a fixed seed.

    Return None if that fails: a later check refuses the model, or its trials report the cause.
    """
    with suppress(BadInput):
        cost_on_paper(arm)
        with guard.running(arm.spec.model):
            return fresh_model(arm.spec.model, arm.data.info)
    return None


class _Rehearsal:
    def __init__(self, plan: Plan, guard: Guard) -> None:
        self.plan, self.guard, self.problems = plan, guard, Problems(plan.suite.origins)
        self.failures: dict[tuple[Arm, str], str] = {}  # by arm and test

    def check_weights(self, arm: Arm) -> None:
        if arm.weights and (model := untrained(arm, self.guard)) is not None:
            family = self.plan.suite.models[arm.model].family
            with self.problems.blaming(("models", family, "weights")):
                for file in arm.weights.values():
                    arrays = file.arrays()
                    try:
                        renamed_for(model, arrays, len(arm.data.info.classes))
                    except BadInput as error:
                        raise BadInput(f"{file.path} doesn't fit the model. {error}") from None

    def check_augmentation(self, arm: Arm) -> None:
        attacks = [step.perturbation for step in arm.spec.augment if step.perturbation.sees_model]
        if attacks and (model := untrained(arm, self.guard)) is not None:
            key = ("regimes", arm.regime, "augment")
            with self.problems.blaming(key), self.guard.running(*attacks):
                augmented(arm.spec.augment, arm.data, model)

    def check_tests(self) -> None:
        """Refuse an attack, a routing or a plug-in metric that works for none of the models."""
        found: dict[tuple[Key, str], list[str | None]] = defaultdict(list)
        for arm in self.plan.arms.values():
            tests = [*self._tests_to_try(arm)]
            if tests and (model := untrained(arm, self.guard)) is not None:
                for condition, test in tests:
                    problem = self._try(arm, model, test)
                    what = "its routing" if test.measure == REROUTED else test.measure
                    found[("conditions", condition), what].append(problem)
                    if problem:
                        self.failures[arm, test.identity] = problem
        is_whole = self.plan.suite.running == self.plan.suite.models.keys()
        for (key, what), problems in found.items():
            if all(problems):  # an error says more than what some model lacks
                cause = min(map(str, problems), key=lambda text: text.startswith(_NEEDS))
                if is_whole or not cause.startswith(_NEEDS):  # else it may be for another model
                    self.problems.add(key, f"{what} works for no model. {cause}")

    def _tests_to_try(self, arm: Arm) -> Iterator[tuple[str, Test]]:
        conditions = self.plan.suite.conditions
        for (name, level, measure), test in arm.tests.items():
            attacked = test.view.sees_model and measure == "accuracy"
            if (test.plugin or attacked or measure == REROUTED) and level == conditions[
                name
            ].levels[-1]:
                yield name, test

    def _try(self, arm: Arm, model: nn.Module, test: Test) -> str | None:
        data = arm.data.testing(test.subset).testing_on(EXAMPLES)
        view, other = test.view, None if arm.weights else model
        try:
            with self.guard.running(*test.refs()[-1:]):
                lack = test.taker.read(Evaluation(model, data, view, _CPU, other)).not_applicable
        except BadInput as error:
            return f"On '{arm.model}': {error}"
        return lack and f"{_NEEDS} {lack}, and gets none from '{arm.model}'."

    def check_side(self, claim: Claim, side: Side, metric: str) -> None:
        key, complain, known = ("claims", claim.id), self.problems.add, self.plan.suite.metrics
        measure, arm = known.measures[known.source(metric)], self.plan.arms[side.arm]
        last = self.plan.suite.conditions[side.condition].levels[-1:]
        (test,) = self.plan.tests_of(arm, side.condition, last, metric)
        rerouted = arm.tests.get((side.condition, last[0], REROUTED), test)
        problem = self.failures.get((arm, rerouted.identity))
        if problem := problem or self.failures.get((arm, test.identity)):
            complain(key, f"{metric} can't be measured under '{side.condition}'. {problem}")
        if side.layer and not measure.layers:
            problem = f"{metric} is not taken layer by layer. Remove `layer`."
            complain((*key, "layer"), problem)
        if not measure.lacks or (model := untrained(arm, self.guard)) is None:
            return
        with torch.no_grad():
            output = trace(model, probe_batch(arm.data.info).images)
        if lack := measure.lacks(model, output):
            complain(key, f"{metric} needs {lack}, which '{side.model}' doesn't give.")
        elif measure.layers and side.layer not in (layers := measure.layers(output, metric)):
            problem = f"name a `layer`: {', '.join(layers)}."
            if side.layer:
                problem = unknown("layer", side.layer, layers)
            complain((*key, "layer"), f"for '{side.model}', {problem}")
