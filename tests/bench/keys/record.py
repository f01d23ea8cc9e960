"""The keys under which the shipped suites store their trials and readings.

`python -m tests.bench.keys.record SUITE...` pins them anew. That is due only when a suite was
changed on purpose or a revision rose: any other change of a key retrains users' stored models.
"""

import json
import sys
from pathlib import Path
from types import SimpleNamespace

from bench.data.background import BLACK
from bench.plan.loading import Loader
from bench.plan.trials import make_plan
from bench.refs.guard import Guard
from bench.store.records import digest
from bench.suite.file import open_suite
from bench.suite.read import read_suite
from bench.trial.job import TrainingSpec

PINNED = Path(__file__).with_name("pinned")
NO_DATA = SimpleNamespace(
    training_digest="",
    train=SimpleNamespace(background=BLACK),
    info=SimpleNamespace(classes=range(10)),
)


def planned(name):
    """The real keys at `smoke`, by arm: its first trial, and all its tests."""
    file = open_suite(name, "smoke")
    plan = make_plan(read_suite(file), Loader(file.folders[0], None, Guard(lambda text: None)))
    return {
        f"{arm.model}@{arm.regime}": [
            arm.key(0),
            digest(sorted(test.identity for test in arm.tests.values())),
        ]
        for arm in plan.arms.values()
    }


def resolved(name, profile):
    """All that decides the keys but the images, which most profiles would have to download."""
    suite = read_suite(open_suite(name, profile))
    found = {"seeds": [suite.first_seed, suite.seeds]}
    found["looks"] = {claim.id: list(claim.looks) for claim in suite.claims if claim.looks[1:]}
    for regime_name, regime in suite.regimes.items():
        cut = regime.data.options
        sizes = cut.canvas, cut.validation, cut.train_size, cut.test_size, cut.resize, cut.group
        found[regime_name] = f"{regime.data.ref.identity} {sizes} {cut.where}"
        for model_name, recipe in regime.recipes.items():
            model = suite.models[model_name]
            key = TrainingSpec(model.ref, recipe, regime.augment).identity(NO_DATA)
            tuned = ", tuned" if model.tuned_on else ""
            found[f"{model_name}@{regime_name}"] = f"{key[:12]} lr {recipe.lr:g}{tuned}"
    return found


def keys_of(name):
    profiles = {profile: resolved(name, profile) for profile in open_suite(name).profiles}
    return {"planned": planned(name), **profiles}


if __name__ == "__main__":
    PINNED.mkdir(exist_ok=True)
    for suite_name in sys.argv[1:]:
        (PINNED / f"{suite_name}.json").write_text(json.dumps(keys_of(suite_name), indent=1) + "\n")
