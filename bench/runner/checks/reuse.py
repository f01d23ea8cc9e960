"""Decide which stored models and readings are still the ones that the suite would make now.

A key covers the source of a plug-in, but not the files, variables and packages that it reads. So
the store keeps the fingerprints that each arm has had. The arm's *variant* is the place of its
present fingerprint among them, and is part of its keys. An earlier variant's models stay stored.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import count
from pathlib import Path

import torch

from bench.data.dataset import Dataset
from bench.data.views import Augmentation
from bench.errors import BadInput
from bench.plan.trials import Arm, Plan
from bench.refs.guard import Guard
from bench.runner.apart import Apart, NoResult
from bench.runner.checks.probing import probe_plugins
from bench.store.migrations.keys import key_in_format_1
from bench.store.places import EARLIER
from bench.store.records import Record, Store
from bench.store.run_folder import read_run
from bench.trial.faults import is_stochastic
from bench.trial.fingerprint import matches, probe_batch
from bench.trial.job import TrainingSpec
from bench.trial.measure import all_metrics
from bench.trial.model import build, own_loss
from bench.trial.state import with_weights
from bench.trial.validation import validate
from bench_models.backbones import standardising_trunks
from bench_models.contract import is_softmax

SECONDS_TO_VERIFY = 600  # for one pass over the validation images, on one core
USUAL_SEEDS = range(10)


def match_store(plan: Plan, store: Store, guard: Guard) -> Plan:
    """Return the plan with the keys under which its trials are stored, or will be.

    It writes nothing. It raises BadInput for a plug-in model that would give wrong results.
    """
    matched = match_arms(list(plan.arms.values()), plan, store, guard)
    return replace(plan, arms=dict(zip(plan.arms, matched, strict=True)))


def match_arms(arms: Sequence[Arm], plan: Plan, store: Store, guard: Guard) -> list[Arm]:
    """Do the same for these arms, which may be altered copies of the plan's."""
    trusted = cache(partial(_only_builtins_measured, plan, store))
    matched = []
    for arm in probe_plugins(arms, plan.suite, guard):
        seeds = sorted({*plan.possible_seeds(arm), *USUAL_SEEDS})
        variants = (_as_variant(arm, variant, seeds, store) for variant in count())
        current = next(one for one in variants if _is_current(one, seeds, store, guard))
        matched.append(replace(current, trusts_old_readings=trusted))
    return matched


def remember_matches(arms: Iterable[Arm], store: Store) -> None:
    """Store the fingerprints and the keys of release 0.1 that `match_store` found."""
    for arm in arms:
        if arm.spec.fingerprint and not store.has("fingerprint", arm.identity):
            store.put("fingerprint", arm.identity, Record(arm.spec.fingerprint))
        for key, old in arm.aliases.items():  # a new comment in a plug-in changes its old key
            if not store.has("alias", key):
                store.put("alias", key, Record({"key": old}))


def _as_variant(arm: Arm, variant: int, seeds: list[int], store: Store) -> Arm:
    """Return that variant of the arm, with any keys under which release 0.1 stored its trials."""
    arm = replace(arm, spec=replace(arm.spec, variant=variant))
    aliases = {}
    for seed in [] if arm.weights else seeds:
        if alias := store.get("alias", key := arm.key(seed)):
            aliases[key] = str(alias.info["key"])
        elif not _has(store, key) and (old := key_in_format_1(arm, seed)) and _has(store, old):
            aliases[key] = old
    return replace(arm, aliases=aliases)


def _has(store: Store, key: str) -> bool:
    return store.has("trained", key) or store.has("checkpoint", key)


def _is_current(arm: Arm, seeds: list[int], store: Store, guard: Guard) -> bool:
    """Say whether all that is stored for this variant, if anything, is what it would train now."""
    if arm.spec.fingerprint is None:
        return True
    if stored := store.get("fingerprint", arm.identity):
        return matches(stored.info, arm.spec.fingerprint)
    keys = {} if arm.weights else {seed: arm.key(seed) for seed in seeds}
    records = ((s, store.get("trained", k) or store.get("checkpoint", k)) for s, k in keys.items())
    data = replace(arm.data.testing_on(1), train=arm.data.train[:8])  # less to send
    try:
        with Apart() as apart:
            check = partial(apart.call, SECONDS_TO_VERIFY, _reproduces, arm.spec, data)
            return all(check(seed, record) for seed, record in records if record)
    except NoResult as error:
        guard.say(
            f"{arm.model}@{arm.regime} does not run on this CPU ({error}), so its stored models "
            "are matched by their source alone. If a file or a package that it reads has changed, "
            "run with --force."
        )
        return True


def _reproduces(spec: TrainingSpec, data: Dataset, seed: int, record: Record) -> bool:
    """Check a record that has no fingerprint: do its weights fit, and validate as they did?"""
    info = record.info.get("training", record.info)
    try:
        model = with_weights(
            build(spec.model, data, spec.normalisation, seed), record.arrays, data.info.image_shape
        )
    except RuntimeError:
        return False
    if "pretrained" not in info:  # up to release 0.2, these two kinds were trained wrongly
        result = model(probe_batch(data.info).images)
        softmax = isinstance(result, torch.Tensor) and is_softmax(result)
        if standardising_trunks(model) or (softmax and info["history"] and not own_loss(model)):
            return False
    augmented = spec.recipe.validate_on == "augmented"
    augment = Augmentation(spec.augment, data.train.background, model) if augmented else None
    found = validate(model, data, torch.device("cpu"), augment).accuracy
    stored = (info["history"][-1] if info["history"] else info)["validation_accuracy"]
    tolerance = 0.005 + 1 / len(data.validation)  # another device rounds otherwise
    if augmented or is_stochastic(model) or spec.recipe.precision != "fp32":
        tolerance += 2 / len(data.validation) ** 0.5
    return bool(abs(found - stored) <= tolerance)


def _only_builtins_measured(plan: Plan, store: Store) -> bool:
    """Say whether no suite, run or record shows that a plug-in took part in measuring."""
    if any(test.has_plugin for arm in plan.arms.values() for test in arm.tests.values()):
        return False
    for pattern in ("*/*/run.json", f"*/*/{EARLIER}/*/run.json"):
        if any(_had_plugin_attack(path.parent) for path in store.root.parent.glob(pattern)):
            return False
    metrics = (name for info in store.infos("measured") for name in info.get("metrics", ()))
    return all(name.partition("/")[0] in all_metrics() for name in metrics)


def _had_plugin_attack(folder: Path) -> bool:
    try:
        conditions = read_run(folder).summary.conditions
    except BadInput:
        return True  # it can't be ruled out
    return any(c.attack and c.perturbation and ":" in c.perturbation.use for c in conditions)
