"""Decide which trials the references can give to a run, and say why they can't give others.

A trial is borrowed whole or not at all, so one seed never mixes two trainings. The store comes
before the references, because only it has weights. The references follow in their order.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, FiniteFloat, ValidationError

from bench.plan.trials import Arm, Plan
from bench.report.live import Display
from bench.report.wording import distinct, listed
from bench.scoring.readings import Loan, Trial, plain_key
from bench.store.provenance import ReferenceInfo
from bench.store.records import Record, Store
from bench.store.reference import Reference
from bench.store.stored import ArmKey
from bench.store.summary import TrialInfo
from bench.trial.fingerprint import matches
from bench.trial.job import Test

PREDICTIONS = "answers"  # the measure that feeds the report's sample images


@dataclass(frozen=True)
class Offer:
    """What the references have for a plan."""

    trials: dict[tuple[str, int], Trial]  # by key and seed; only those that the store lacks
    references: list[ReferenceInfo]


class _Unusable(Exception):
    """A reference's trial can't serve. The message says why, and follows a colon."""


def match_references(
    plan: Plan, references: Sequence[Reference], store: Store, display: Display
) -> Offer:
    """Look in the references for every trial that any look could ask for. It writes nothing."""
    sharing: dict[tuple[str, int], list[Arm]] = defaultdict(list)  # by key and seed
    for arm in plan.arms.values() if references else ():
        for seed in plan.seeds(arm, len(plan.possible_seeds(arm))):
            sharing[arm.key(seed), seed].append(arm)
    offer = Offer({}, [])
    for reference in references:
        unused: dict[str, list[str]] = defaultdict(list)  # the models, by the reason
        found = []
        for (key, seed), arms in sharing.items():
            try:
                if theirs := _find(reference, arms[0], seed):
                    found += [arm.model for arm in arms]
                    if (key, seed) not in offer.trials and not store.has("trained", key):
                        loan = _loan(reference, theirs, plan, arms, seed)
                        offer.trials[key, seed] = Trial.borrowed(seed, key, loan)
            except _Unusable as reason:
                unused[str(reason)] += [arm.model for arm in arms]
        for why, models in unused.items():
            names = listed(distinct(models), most=6)
            display.warn(f"The reference {reference.name} is not used for {names}: {why}.")
        if not found and not unused:
            why = _why_none(reference, plan)
            display.warn(f"The reference {reference.name} is not used: {why}.")
        offer.references.append(_describe(reference, plan, found))
    return offer


def _find(reference: Reference, arm: Arm, seed: int) -> TrialInfo | None:
    """Return the reference's trial with this key, or None if it lacks only the seed or the arm."""
    if theirs := reference.trials.get(plain_key(arm, seed)):
        _require_same_basis(reference, theirs, arm)
        # Whatever a plug-in reads from files, variables and packages is in no key.
        prints = (f.values for f in reference.provenance.fingerprints if f.arm == theirs.arm)
        ours, known = arm.spec.fingerprint, next(prints, None)
        if ours is not None and (known is None or not matches(known, ours)):
            raise _Unusable(
                "a plug-in computes something else here than it did there. A file, a variable or "
                "a package that it reads may differ"
            )
        return theirs
    namesake = reference.arms.get(ArmKey(arm.model, arm.regime))
    if namesake is None or arm.weights or plain_key(arm, namesake.seed) in reference.trials:
        return None
    _require_same_basis(reference, namesake, arm)
    source = next((m.source for m in reference.summary.models if m.name == arm.model), None)
    recipe = arm.spec.recipe.model_dump(mode="json")
    if source != arm.spec.model.plugin_digest:
        raise _Unusable("it was made with other code of the plug-in")
    if keys := [f"train.{k}" for k, x in recipe.items() if namesake.recipe.get(k, x) != x]:
        raise _Unusable(f"it was made with another {listed(keys)}")
    raise _Unusable("it was made with other options of the model, or another augmentation")


def _require_same_basis(reference: Reference, theirs: TrialInfo, arm: Arm) -> None:
    data = reference.provenance.data.get(theirs.regime)
    if data is None or data.train != arm.data.training_digest:
        raise _Unusable("it was made on other data (the training images differ)")
    if theirs.revisions != arm.spec.revisions(len(arm.data.info.classes)):
        raise _Unusable("it was made with another revision of a built-in")


def _why_none(reference: Reference, plan: Plan) -> str:
    theirs = {data.train for data in reference.provenance.data.values()}
    if theirs.isdisjoint(arm.data.training_digest for arm in plan.arms.values()):
        return "it was made on other data (the training images differ)"
    return "it has other seeds, other models or another revision of them"


def _loan(
    reference: Reference, theirs: TrialInfo, plan: Plan, arms: Sequence[Arm], seed: int
) -> Loan:
    """Check that the trial has every reading of a metric that these arms need.

    What only feeds a figure is no reason to train, so the predictions may be missing.
    """
    tests = {t.identity: (t, arm) for arm in arms for t in plan.tests_for(arm, seed)}
    sizes = {name: len(arm.data.select(t.subset)[1]) for name, (t, arm) in tests.items()}
    needed = {name: pair for name, pair in tests.items() if not pair[0].first_seed_only}
    for name, (test, arm) in needed.items():
        if not reference.has(theirs, name):
            raise _Unusable(_why_unmeasured(reference, theirs, arm, test))
        record = reference.record(theirs, name, sizes[name])
        if record is None or not _is_sound(record, test, sizes[name]):
            raise _Unusable("some of its readings are damaged")
        if not matches(record.info.get("fingerprint", {}), test.fingerprint):
            raise _Unusable(f"a plug-in under '{_condition(arm, test)}' gave other values there")

    def can_show(test: Test, arm: Arm) -> bool:
        record = reference.record(theirs, test.identity, size := sizes[test.identity])
        return (
            record is not None
            and _is_sound(record, test, size)
            and matches(record.info.get("fingerprint", {}), test.fingerprint)
            and _are_predictions(record, size, len(arm.data.info.classes))
        )

    shown = {name: pair for name, pair in tests.items() if pair[0].measure == PREDICTIONS}
    usable = [*needed, *shown] if all(can_show(*pair) for pair in shown.values()) else [*needed]
    return Loan(reference, theirs, {name: sizes[name] for name in usable})


def _why_unmeasured(reference: Reference, theirs: TrialInfo, arm: Arm, test: Test) -> str:
    if reference.provenance.data[theirs.regime].test != arm.data.test.digest:
        return "it was made on other data (the test images differ)"
    return (
        f"it lacks a reading of {test.measure} under '{_condition(arm, test)}' with these settings "
        "and this revision, and a run folder has no weights to measure again"
    )


def _condition(arm: Arm, test: Test) -> str:
    return next(condition for (condition, _, _), own in arm.tests.items() if own is test)


class _ReadingInfo(BaseModel, strict=True):
    metrics: list[str]
    chance: dict[str, FiniteFloat]
    not_applicable: str | None
    blind: dict[str, FiniteFloat] = {}
    warning: str | None = None
    fingerprint: dict[str, list[float]] = {}


def _is_sound(record: Record, test: Test, examples: int) -> bool:
    """Say whether a record is a reading of the test's metrics. Anyone can forge its checksum."""
    try:
        info = _ReadingInfo.model_validate_json(json.dumps(record.info))
    except ValidationError:
        return False
    known, arrays = {metric.name for metric in test.taker.metrics}, record.arrays
    return (
        len(set(info.metrics)) == len(info.metrics)
        and {*info.blind} <= {*info.metrics} <= {*arrays}
        and all(name.partition("/")[0] in known for name in info.metrics)
        and all(arrays[name].dtype == np.float32 for name in info.metrics)
        and all(arrays[name].shape == (examples,) for name in info.metrics)
        and not any(np.isinf(arrays[name]).any() for name in info.metrics)
    )


def _are_predictions(record: Record, examples: int, classes: int) -> bool:
    kinds = {name: (x.dtype.kind, x.ndim, x.shape[:1]) for name, x in record.arrays.items()}
    rows = (examples,)
    if kinds != {"best": ("i", 2, rows), "score": ("f", 1, rows), "valid": ("b", 1, rows)}:
        return False
    best, score = record.arrays["best"], record.arrays["score"]
    return bool(best.size and 0 <= best.min() <= best.max() < classes and np.isfinite(score).all())


def _describe(reference: Reference, plan: Plan, found: Sequence[str]) -> ReferenceInfo:
    """Describe a reference. `found` are the suite's models of which it has a trial."""
    theirs = {(model.name, model.definition, model.source) for model in reference.summary.models}
    return ReferenceInfo(
        name=reference.name,
        suite=reference.summary.suite,
        profile=reference.summary.profile,
        started=reference.provenance.started,
        code=reference.provenance.code,
        models=[
            name
            for name, model in plan.suite.models.items()
            if name in found or (name, str(model.ref), model.ref.plugin_digest) in theirs
        ],
    )
