import json

import pytest

from bench.errors import BadInput
from bench.report import recipes
from bench.report.index import Index
from bench.report.tables import grids
from bench.runner.tuning.tune import Request, tune
from bench.suite.choices import choices_path, write_choices
from bench.suite.file import open_suite
from bench.suite.read import read_suite
from tests.bench.toy import SUITE

GRID = "name: a, grid: {dropout: [0, 0.9], train.lr: [1e-5, 0.03]}}"
POINTS = [f"a[dropout={d},lr={lr}]" for d in (0, 0.9) for lr in ("1e-05", 0.03)]


@pytest.fixture
def gridded(toy):
    toy.write(
        "toy.yaml", SUITE.replace("name: a}", GRID) + "profiles: {long: {train: {epochs: 4}}}"
    )


def tuned(toy, rates=(), only=(), sets=()):
    results = tune(open_suite(toy.suite, sets=sets), Request(rates, only), *toy.settings())
    write_choices(toy.suite, [result.choice for result in results])
    return results


def models(toy, *sets, profile=None):
    suite = read_suite(open_suite(toy.suite, profile, sets))
    recipes = suite.regimes["plain"].recipes
    return {name: (recipes[name].lr, bool(model.tuned_on)) for name, model in suite.models.items()}


@pytest.mark.slow
def test_each_point_is_a_model_and_a_claim_allows_for_their_number(gridded, run):
    result = run()
    assert sorted(set(result.metrics.model)) == sorted([*POINTS, "b"])
    assert list(result.answers.id) == [name.replace("a[", "noise[") for name in POINTS]
    assert set(result.verdicts.confidence) == {1 - 0.05 / 4}
    assert result.model(POINTS[2]).layers[3].p == 0.9
    index = Index(result.run)
    table = grids.grid_table(index, "a", grids.grids(index)["a"])
    means = result.metrics.query("condition == 'noisy'").groupby("model").value.mean()
    assert {r["model"]: r["noisy accuracy"] for r in table.records} == pytest.approx(
        means[POINTS].to_dict()
    )
    assert "on test data" in table.caption


@pytest.mark.slow
def test_a_rivals_points_must_all_be_beaten(gridded, run):
    result = run("claims.noise={model: b, beats: a}")
    assert list(result.verdicts.baseline) == POINTS
    assert len(result.answers) == 1


@pytest.mark.slow
def test_a_saved_choice_is_the_best_on_validation_and_is_used_from_then_on(gridded, toy, run):
    (found,) = tuned(toy, only=["A"])
    assert not list((toy.out / ".store").glob("measured/*/*"))  # no test image was scored
    choice = found.choice
    assert choice.point == max(found.scores, key=lambda score: score.accuracy).point
    assert choice.point["train.lr"] == 0.03
    toy.steps()
    result = run()
    assert toy.trained() == ["b", "b"]
    assert (set(result.metrics.model), list(result.answers.id)) == ({"a", "b"}, ["noise"])
    assert recipes.tuning(Index(result.run)) == (
        "Tuning chose dropout and the learning rate by accuracy on validation data for a; nothing "
        "for b."
    )
    assert "grid" not in (result.folder / "suite.yaml").read_text()


@pytest.mark.slow
def test_a_choice_counts_as_tuning_only_where_it_was_made(gridded, toy):
    tuned(toy, only=["a"])
    assert models(toy, "seeds=3", "conditions.noisy.levels=[2]")["a"] == (0.03, True)
    assert models(toy, profile="long")["a"] == (0.03, False)
    assert models(toy, "dataset.validation=20")["a"] == (0.03, False)
    assert "a[dropout=0]" in models(toy, "train.lr=0.5")
    toy.write("utils.py", "WIDTH = 9\n")
    assert models(toy)["a"] == (0.03, False)


@pytest.mark.slow
def test_other_images_in_the_same_file_are_another_setting(toy, run):
    tuned(toy, rates=[0.02])
    toy.save_data((9, 9))
    assert [(m.tuned, m.chosen) for m in run().run.summary.models] == [
        (False, {"train.lr": 0.02})
    ] * 2


def test_a_point_trains_what_its_name_says_and_set_wins_over_an_axis(toy):
    grid = (
        "name: a, grid: {train: {clip: [null, 5], optimizer.momentum: [0.5]}, dropout: [0, 0.2]}}"
    )
    toy.write(
        "toy.yaml", SUITE.replace("name: a}", grid).replace("lr: 0.03", "clip: 1, optimizer: sgd")
    )
    suite = read_suite(open_suite(toy.suite, sets=["models.a.dropout=0.4"]))
    recipes = suite.regimes["plain"].recipes
    assert {name: (r.clip, r.optimizer.momentum) for name, r in recipes.items()} == {
        "a[clip=null,momentum=0.5]": (None, 0.5),
        "a[clip=5,momentum=0.5]": (5, 0.5),
        "b": (1, 0),
    }
    assert {model.ref.options["dropout"] for model in suite.models.values()} == {0.4, 0}


def test_a_grid_varies_the_default_routings_options_and_a_regime_may_take_some_points(toy):
    own = "models.c={use: capsnet, grid: {routing.iterations: [1, 2]}}"
    sets = [own, "regimes.plain.models=[a, b, 'c[iterations=2]']"]
    suite = read_suite(open_suite(toy.suite, sets=sets))
    assert suite.models["c[iterations=1]"].ref.options["routing"].options == {"iterations": 1}
    assert list(suite.regimes["plain"].recipes) == ["a", "b", "c[iterations=2]"]


@pytest.mark.slow
def test_the_search_goes_on_past_the_edge_and_a_later_learning_rate_of_ones_own_wins(toy):
    (found,) = tuned(toy, rates=[0.0001, 0.0003, 0.001], only=["b"])
    rates = [score.lr for score in found.scores]
    choice = found.choice
    assert rates[:5] == [0.0001, 0.0003, 0.001, 0.003, 0.01]
    assert choice.lr > 0.001
    assert models(toy) == {"a": (0.03, False), "b": (choice.lr, True)}
    for rate in (0.5, 0.03):  # the second is the suite's own
        assert models(toy, f"train.lr={rate}")["b"] == (rate, False)
    suite = read_suite(open_suite(toy.suite, sets=["regimes.own.train.lr=0.7"]))
    assert [regime.recipes["b"].lr for regime in suite.regimes.values()] == [choice.lr, 0.7]
    toy.write("child.yaml", "extends: toy.yaml")
    assert read_suite(open_suite(toy.folder / "child.yaml")).models["b"].tuned_on


@pytest.mark.slow
def test_tuning_one_model_keeps_the_others_choice(toy):
    for name in "ab":
        tuned(toy, rates=[0.02], only=[name])
    saved = choices_path(toy.suite)
    assert [choice["model"] for choice in json.loads(saved.read_text())["choices"]] == ["a", "b"]
    saved.write_bytes(b"\xef\xbb\xbf" + saved.read_bytes().replace(b"\n", b"\r\n"))
    assert set(models(toy).values()) == {(0.02, True)}
    saved.write_text("{")
    with pytest.raises(BadInput, match=r"toy\.tuned\.json: can't be read"):
        models(toy)


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ("[1, 2]", "expected keys with lists"),
        ("{dropout: []}", "list a value"),
        ("{dropout: [0.1, 1e-1]}", "listed twice"),
        ("{dropuot: [0.1]}", "Did you mean 'dropout'"),
        ("{dropout: [0.1, much]}", "models.a.grid.dropout.1: should be a valid number"),
        ("{train.lr: [0.1, -1]}", "train.lr.1: should be greater than 0"),
        ("{use: [cnn, capsnet]}", "a grid varies the model's options"),
        (f"{{after: {[*range(40)]}, pause: {[*range(40)]}}}", "1,600 points, past the limit"),
    ],
)
def test_a_bad_grid_is_refused_before_training(toy, run, grid, message):
    with pytest.raises(BadInput, match=message):
        run(f"models.a.grid={grid}")
    assert not toy.steps()
