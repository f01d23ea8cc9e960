"""Run each plug-in of a plan on a few images, to take its fingerprint and to find silent faults."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from torch import nn

from bench.errors import BadInput
from bench.plan.trials import Arm
from bench.refs.guard import Guard
from bench.runner.apart import SECONDS_TO_PROBE, run_apart
from bench.runner.preflight import cost_on_paper
from bench.store.records import digest
from bench.suite.problems import Problems
from bench.suite.suite import Suite
from bench.trial import faults, fingerprint
from bench.trial.fingerprint import Fingerprint, repeatable
from bench.trial.job import Test
from bench.trial.process import computing


@dataclass(frozen=True)
class _Probed:
    fingerprint: Fingerprint
    random_by_mistake: bool
    scores_as_logits: bool


def probe_plugins(arms: Sequence[Arm], suite: Suite, guard: Guard) -> list[Arm]:
    """Return the arms with a fingerprint on each spec and test that has a plug-in.

    The fingerprint of a model that can't be probed is empty. Its trials will show the cause.
    """
    own = {_model_key(arm): arm for arm in arms if arm.spec.model.has_plugin}
    seconds = min(guard.seconds or SECONDS_TO_PROBE, SECONDS_TO_PROBE)
    found = run_apart([partial(_probe_model, arm) for arm in own.values()], seconds)
    models = dict(zip(own, found, strict=True))
    problems = Problems(suite.origins)
    for arm in arms:
        key, probed = ("models", suite.models[arm.model].family), models.get(_model_key(arm))
        if probed and probed.random_by_mistake:
            problems.add(key, f"{arm.spec.model.use} {faults.RANDOM_IN_EVAL}.")
        if probed and probed.scores_as_logits and arm.spec.recipe.epochs:
            problems.add(key, f"{arm.spec.model.use} {faults.SCORES_AS_LOGITS}.")
    problems.raise_if_any()
    views: dict[str, Fingerprint] = {}
    with computing(1):
        return [_with_fingerprints(arm, models.get(_model_key(arm)), views, guard) for arm in arms]


def _model_key(arm: Arm) -> str:
    return digest(arm.spec.model.identity, arm.data.info.image_shape, len(arm.data.info.classes))


def _probe_model(arm: Arm) -> _Probed:
    ref, info = arm.spec.model, arm.data.info
    cost_on_paper(arm)  # it raises for a model that would fill the memory
    model, images = fingerprint.fresh_model(ref, info), fingerprint.probe_batch(info).images
    if faults.is_random_by_mistake(model, images):
        return _Probed({}, True, False)
    found = repeatable(partial(fingerprint.of_model, ref, info))
    return _Probed(found, False, faults.trains_scores_as_logits(model, images))


def _with_fingerprints(
    arm: Arm, probed: _Probed | None, views: dict[str, Fingerprint], guard: Guard
) -> Arm:
    """Add the fingerprints of the arm's other plug-ins, which the driver has run before.

    `views` keeps those of perturbations that are the same for every model.
    """
    spec = arm.spec

    @cache
    def model() -> nn.Module | None:
        try:
            cost_on_paper(arm)
            with guard.running(spec.model):
                return fingerprint.fresh_model(spec.model, arm.data.info)
        except BadInput:
            return None

    def of_test(test: Test) -> Fingerprint:
        found: Fingerprint = {}
        view, data = test.view, arm.data.testing(test.subset)
        if view.perturbation and view.perturbation.has_plugin:
            key = digest(view.identity, test.dataset, test.subset, view.sees_model and arm.model)
            if key not in views:
                victim = model() if view.sees_model else None
                views[key] = repeatable(partial(fingerprint.of_view, view, data, victim))
            found |= views[key]
        if test.plugin and (measured := model()) is not None:
            found |= repeatable(partial(fingerprint.of_metric, test.taker, view, data, measured))
        return found

    tests = dict(arm.tests)
    for name, test in arm.tests.items():
        if test.has_plugin:
            with guard.running(*test.refs()):
                tests[name] = replace(test, fingerprint=of_test(test))
    if spec.model.has_plugin:
        spec = replace(spec, fingerprint=probed.fingerprint if probed else {})
    steps = [step.perturbation for step in spec.augment]
    if spec.fingerprint != {} and any(step.has_plugin for step in steps):
        victim = model() if any(step.sees_model for step in steps) else None
        with guard.running(*steps):
            found = repeatable(partial(fingerprint.of_augmentation, spec.augment, arm.data, victim))
        spec = replace(spec, fingerprint=(spec.fingerprint or {}) | found)
    return replace(arm, spec=spec, tests=tests)
