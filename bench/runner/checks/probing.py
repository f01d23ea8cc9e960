"""Run each plug-in of a plan on a few images, to take its fingerprint and to find silent faults."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

from bench.errors import BadInput
from bench.plan.trials import Arm
from bench.refs.guard import Guard
from bench.refs.ref import Ref
from bench.runner.apart import SECONDS_TO_PROBE, Apart, NoResult
from bench.runner.checks.preflight import cost_on_paper
from bench.runner.checks.rehearsal import untrained
from bench.store.facts import DatasetInfo
from bench.store.records import digest
from bench.suite.problems import Problems
from bench.suite.suite import Suite
from bench.trial import faults, fingerprint
from bench.trial.fingerprint import Fingerprint, repeatable
from bench.trial.job import Test
from bench.trial.process import computing


def probe_plugins(arms: Sequence[Arm], suite: Suite, guard: Guard) -> list[Arm]:
    """Return the arms with a fingerprint on each spec and test that has a plug-in.

    The fingerprint of a model that can't be probed is empty. Its trials will show the cause.
    """
    problems, seconds = Problems(suite.origins), min(guard.seconds or math.inf, SECONDS_TO_PROBE)
    own = {_model_key(arm): arm for arm in arms if arm.spec.model.has_plugin}
    models: dict[str, Fingerprint] = {key: {} for key in own}
    with Apart() as apart:
        for key, arm in own.items():
            with suppress(BadInput, NoResult):
                cost_on_paper(arm)  # it raises for a model that would fill the memory
                ref, trains = arm.spec.model, arm.spec.recipe.epochs > 0
                models[key], fault = apart.call(seconds, _probe, ref, arm.data.info, trains)
                if fault:
                    problems.add(("models", suite.models[arm.model].family), f"{ref.use} {fault}.")
    problems.raise_if_any()
    views: dict[str, Fingerprint] = {}
    with computing(1):
        return [_with_fingerprints(arm, models.get(_model_key(arm)), views, guard) for arm in arms]


def _model_key(arm: Arm) -> str:
    info, trains = arm.data.info, arm.spec.recipe.epochs > 0
    return digest(arm.spec.model.identity, info.image_shape, len(info.classes), trains)


def _probe(ref: Ref, info: DatasetInfo, trains: bool) -> tuple[Fingerprint, str | None]:
    """Return a model's fingerprint, or else the fault that would spoil its results."""
    model, images = fingerprint.fresh_model(ref, info), fingerprint.probe_batch(info).images
    if faults.is_random_by_mistake(model, images):
        return {}, faults.RANDOM_IN_EVAL
    if trains and faults.trains_scores_as_logits(model, images):
        return {}, faults.SCORES_AS_LOGITS
    if trains and faults.loses_state(
        model, fingerprint.fresh_model(ref, info), fingerprint.probe_batch(info)
    ):
        return {}, faults.LOSES_STATE
    return repeatable(partial(fingerprint.of_model, ref, info)), None


def _with_fingerprints(
    arm: Arm, found: Fingerprint | None, views: dict[str, Fingerprint], guard: Guard
) -> Arm:
    """Add the model's fingerprint, `found`, and those of the arm's other plug-ins.

    The driver has run those before. `views` keeps the fingerprints of views, most of
    which are the same for every model.
    """
    model = cache(partial(untrained, arm, guard))

    def of_test(test: Test) -> Fingerprint:
        view, data = test.view, arm.data.testing(test.subset)
        measured = model() if test.plugin or view.sees_model else None
        key = digest(view.identity, test.dataset, test.subset, view.sees_model and arm.model)
        with guard.running(*test.refs()):
            if key not in views:
                views[key] = {}
                if view.perturbation and view.perturbation.has_plugin:
                    victim = measured if view.sees_model else None
                    views[key] |= repeatable(partial(fingerprint.of_view, view, data, victim))
                if view.routing and view.routing.has_plugin:
                    views[key] |= repeatable(partial(fingerprint.of_routing, view.routing))
            if test.plugin and measured is not None:
                of_metric = partial(fingerprint.of_metric, test.taker, view, data, measured)
                return views[key] | repeatable(of_metric)
        return views[key]

    tests = {k: replace(t, fingerprint=of_test(t)) for k, t in arm.tests.items() if t.has_plugin}
    augment, steps = arm.spec.augment, [step.perturbation for step in arm.spec.augment]
    if found != {} and any(step.has_plugin for step in steps):
        victim = model() if any(step.sees_model for step in steps) else None
        with guard.running(*steps):
            drawn = repeatable(partial(fingerprint.of_augmentation, augment, arm.data, victim))
        found = (found or {}) | drawn
    return replace(arm, spec=replace(arm.spec, fingerprint=found), tests=arm.tests | tests)
