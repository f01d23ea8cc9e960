"""The suite from `bench new` against the readings that ship with the package."""

import pytest
from rich.console import Console

from bench.report.live import Display
from bench.runner.checks.borrowing import match_references
from bench.runner.planning import plan_suite
from bench.runner.references import open_references
from bench.runner.settings import read_settings
from bench.runner.tuning.tune import Request, _plan_searches
from bench.runner.work import find_work
from bench.scoring.readings import Readings
from bench.store.records import Store
from bench.store.reference import open_reference
from bench.suite.file import open_suite
from bench.suite.read import read_suite
from bench.suite.shipped import shipped_references
from bench.tools.plugins.scaffold import BASELINES, scaffold
from bench.trial.job import TrainingSpec

pytestmark = pytest.mark.slow


@pytest.fixture
def suite(tmp_path):
    return scaffold("routing", "mine", tmp_path)[2]


@pytest.fixture
def settings(tmp_path):
    return read_settings(tmp_path / "out", None, "cpu", None, inline=True)


def test_a_new_routing_takes_five_trials_and_the_tuned_field_is_stored(suite, settings):
    file, display, store = open_suite(suite), Display(Console(quiet=True)), Store(settings.out)
    plan = plan_suite(file, read_suite(file), settings, display)
    offer = match_references(plan, open_references(file, settings, display), store, display)
    wanted = dict.fromkeys(plan.arms.values(), plan.suite.seeds)
    work = find_work(Readings(plan, store, offered=offer.trials), wanted)
    assert [trial.arm.model for trial in work.pending] == ["mine"] * 5
    assert len(work.stored) == 5 * len(read_suite(open_suite("variants")).models)
    assert [name for name, model in plan.suite.models.items() if not model.tuned_on] == ["mine"]


@pytest.mark.parametrize("profile", ["smoke", "quick", "full"])
def test_the_shipped_readings_are_of_the_trials_that_the_suite_asks_for(suite, profile):
    """It needs no images, so it also covers `full`."""
    folder = shipped_references()["variants"][profile]
    shipped = open_reference(folder, "variants", packed=True).summary
    asked = read_suite(open_suite(suite, profile))
    (regime,) = asked.regimes.values()
    wanted = {}
    for name, recipe in regime.recipes.items():
        revisions = TrainingSpec(asked.models[name].ref, recipe, regime.augment).revisions(10)
        for seed in range(asked.first_seed, asked.first_seed + asked.seeds):
            wanted[name, seed] = recipe.model_dump(mode="json"), revisions
    stored = {(t.model, t.seed): (t.recipe, t.revisions) for t in shipped.trials}
    assert stored == {trial: value for trial, value in wanted.items() if trial[0] != "mine"}
    assert all(model.tuned for model in shipped.models) == (profile != "smoke")


@pytest.mark.parametrize("profile", ["smoke", "quick", "full"])
def test_a_new_routing_differs_from_the_capsnet_in_its_routing_alone(suite, profile):
    recipes = read_suite(open_suite(suite, profile)).regimes["plain"].recipes
    assert recipes["mine"] == recipes["capsnet"]


@pytest.mark.parametrize("profile", ["smoke", "quick", "full", "paper"])
def test_only_the_baselines_join_where_no_readings_ship(suite, profile):
    file = open_suite(suite, profile)
    shipped = profile in shipped_references()["variants"]
    assert bool(file.tree.at("reference").items) == shipped
    assert (set(read_suite(file).models) == {"mine", *BASELINES}) != shipped


@pytest.mark.parametrize(
    ("sets", "named", "tuned"),
    [
        ([], [], {"mine"}),
        ([], ["cnn"], {"cnn"}),
        (["models.cnn.pooling=average"], [], {"mine", "cnn"}),
        (["models.cnn.called=ours"], [], {"mine"}),
        (["train.epochs=1"], [], {"mine", *open_suite("variants").tree.at("models").entries}),
    ],
)
def test_tuning_leaves_the_referenced_field_alone(suite, settings, sets, named, tuned):
    file, display = open_suite(suite, "smoke", sets), Display(Console(quiet=True))
    assert set(_plan_searches(file, Request(models=named), settings, display)[1]) == tuned
