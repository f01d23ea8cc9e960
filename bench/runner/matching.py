"""Size each baseline that has a `match`. A size depends on the data, so each arm gets its own."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from bench.errors import BadInput
from bench.plan.trials import Arm, Plan
from bench.refs.guard import Guard
from bench.refs.labels import QUANTITIES
from bench.refs.ref import Ref
from bench.runner.apart import SECONDS_TO_PROBE, Apart, NoResult
from bench.runner.checks.preflight import cost_on_paper
from bench.store.facts import DatasetInfo
from bench.store.records import digest
from bench.suite.choices import Choice
from bench.suite.problems import Problems
from bench.suite.suite import Match, Suite
from bench.trial.cost import Cost, cost_of
from bench.trial.fingerprint import fresh_model
from bench.trial.sizing import TOLERANCE, Sized, nearest_size

T = TypeVar("T")


def with_matched_sizes(plan: Plan, guard: Guard) -> Plan:
    """Return the plan with the sizes among its baselines' options, and so in their keys.

    Raise BadInput for a baseline that can't come within 10% of its target.
    """
    arms, problems = dict(plan.arms), Problems(plan.suite.origins)
    with Apart() as apart:
        sizer = _Sizer(plan.suite, apart, min(guard.seconds or math.inf, SECONDS_TO_PROBE))
        for name, arm in plan.arms.items():
            if (model := plan.suite.models[arm.model]).match:
                with problems.blaming(("models", model.family, "match")):
                    arms[name] = _with_model(arm, sizer.sized(arm.model, arm))
    problems.raise_if_any()
    return replace(plan, arms=arms)


def matching_one_point(suite: Suite, saved: Sequence[Choice]) -> Suite:
    """Let each baseline match just one point of a grid, so that the grid can be tuned at all.

    That is the point which was chosen last time, or else the first.
    """
    models = dict(suite.models)
    for name, model in suite.models.items():
        if (match := model.match) and len(match.points) > 1:
            chosen = [
                c.point for c in saved if (c.model, c.profile) == (match.model, suite.profile)
            ]
            known = (n for n, m in models.items() if m.family == match.model and m.point in chosen)
            point = next(known, match.points[0])
            models[name] = replace(model, match=Match(point, match.by, (point,)))
    return replace(suite, models=models)


@dataclass(frozen=True)
class _Sizer:
    """Counts and sizes each model once for each shape of image and number of classes."""

    suite: Suite
    apart: Apart
    seconds: float
    refs: dict[str, Ref] = field(default_factory=dict)
    costs: dict[str, Cost] = field(default_factory=dict)

    def sized(self, name: str, arm: Arm) -> Ref:
        """Return the model of this name as it would be built for the arm's data."""
        model, key = self.suite.models[name], _key(name, arm.data.info)
        if model.match and key not in self.refs:
            self.refs[key] = self._matched(model.ref, model.match, arm)
        return self.refs.get(key, model.ref)

    def _matched(self, ref: Ref, match: Match, arm: Arm) -> Ref:
        unit, info = QUANTITIES[match.by], arm.data.info
        counts = {name: getattr(self._cost(name, arm), match.by) for name in match.points}
        least, most = min(counts.values()), max(counts.values())
        if not least:
            raise BadInput(
                f"no {unit} could be counted in '{match.model}', so it can't be matched."
            )
        found: Sized = self._call(ref, nearest_size, ref, info, match.by, (least + most) // 2)
        if max(found.error(least), found.error(most)) <= TOLERANCE:
            return ref.with_options(found.sizes)
        if found.error((least + most) // 2) <= TOLERANCE:
            raise BadInput(
                f"the points of '{match.model}' have from {least:,} to {most:,} {unit}, and no one "
                f'size is within {TOLERANCE:.0%} of them all. Name one, as in "{match.points[0]}", '
                "or choose one with `bench tune --write`."
            )
        raise BadInput(
            f"on {info.name}, '{match.model}' has {most:,} {unit}. The nearest that {ref} can have "
            f"is {found.count:,}, which is not within {TOLERANCE:.0%}. Choose another `size`, or "
            "another baseline."
        )

    def _cost(self, name: str, arm: Arm) -> Cost:
        ref, info = self.sized(name, arm), arm.data.info
        if (key := _key(name, info)) not in self.costs:
            try:
                cost = cost_on_paper(_with_model(arm, ref))  # it leaves out a plug-in's routing
            except BadInput as error:
                raise BadInput(f"'{name}' can't be built: {error}") from None
            if cost is None or ref.has_plugin:
                cost = self._call(ref, _counted, ref, info)
            self.costs[key] = cost
        return self.costs[key]

    def _call(self, ref: Ref, function: Callable[..., T], *arguments: object) -> T:
        """Call a function that builds this model, in another process if it has a user's code."""
        try:
            if ref.has_plugin:
                return self.apart.call(self.seconds, function, *arguments)
            return function(*arguments)
        except (NoResult, ValueError) as error:
            raise BadInput(f"{ref} failed while its size was counted: {error}.") from None


def _counted(ref: Ref, info: DatasetInfo) -> Cost:
    return cost_of(fresh_model(ref, info), ref.bind(), info)


def _key(name: str, info: DatasetInfo) -> str:
    return digest(name, info.image_shape, len(info.classes))


def _with_model(arm: Arm, ref: Ref) -> Arm:
    return replace(arm, spec=replace(arm.spec, model=ref))
