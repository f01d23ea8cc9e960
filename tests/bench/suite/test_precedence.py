"""A key that the user wrote takes effect or is refused: whole files, profiles and saved choices."""

import json

import pytest

from bench.errors import BadInput
from bench.suite.choices import Choice, by_family, choices_path, digests, write_choices
from bench.suite.file import open_suite
from bench.suite.read import read_suite


@pytest.fixture
def read(toy):
    return lambda text, *more: read_suite(open_suite(toy.write("child.yaml", text), *more))


def rates(suite):
    return {name: {r.lr for r in regime.recipes.values()} for name, regime in suite.regimes.items()}


@pytest.mark.parametrize("profile", ["smoke", "quick", "paper"])
def test_a_childs_learning_rate_beats_those_of_its_parents_models(read, profile):
    assert rates(read("extends: digits\ntrain: {lr: 0.0001}", profile)) == {"plain": {0.0001}}
    two = "regimes: {slow: {train: {lr: 0.0001}}, fast: {train: {lr: 0.1}}}"
    assert rates(read(f"extends: digits\n{two}", profile)) == {"slow": {0.0001}, "fast": {0.1}}


def test_a_childs_data_beats_its_parents_profile(toy, read):
    toy.write("parent.yaml", "extends: toy\nprofiles: {full: {dataset: {path: big.npz}, seeds: 9}}")
    toy.write("mine.npz", "")
    suite = read("extends: parent\ndataset: {use: npz, path: mine.npz}", "full")
    assert (suite.regimes["plain"].data.ref.options["path"].name, suite.seeds) == ("mine.npz", 9)
    suite = read("extends: viewpoint\ndataset: {use: npz, path: mine.npz}", "full")
    assert list(suite.regimes["front"].data.ref.options) == ["path"]


def test_a_dataset_by_name_keeps_the_parents_canvas_and_its_smoke_stays_small(read):
    data = read("extends: digits\ndataset: fashion-mnist", "smoke").regimes["plain"].data
    assert (data.ref.use, data.options.canvas, data.options.train_size) == (
        "fashion-mnist",
        (40, 40),
        1000,
    )


def test_a_childs_seeds_replace_its_parents_looks(read):
    assert {claim.looks for claim in read("extends: robustness\nseeds: 2", "full").claims} == {(2,)}


def test_a_models_own_set_and_a_star_both_take_effect_in_either_order(read):
    sets = ["models.a.dropout=0.3", "models.*.dropout=0.4"]
    for order in (sets, sets[::-1]):
        models = read("extends: toy", None, order).models.values()
        assert [model.ref.options["dropout"] for model in models] == [0.3, 0.4]


def test_a_childs_key_fixes_an_axis_of_its_parents_grid(toy, read):
    grid = "{dropout: [0.2, 0.3], train.lr: [0.1, 0.2]}"
    toy.write("parent.yaml", f"extends: toy\nmodels: {{a: {{grid: {grid}}}}}")
    assert list(read("extends: parent\ntrain: {lr: 1}").models)[:2] == [
        "a[dropout=0.2]",
        "a[dropout=0.3]",
    ]
    assert list(read("extends: parent\nmodels: {a: {dropout: 0}}").models)[:2] == [
        "a[lr=0.1]",
        "a[lr=0.2]",
    ]


def test_regimes_that_all_give_a_later_learning_rate_fix_that_axis_too(toy, read):
    toy.write("parent.yaml", "extends: toy\nmodels: {a: {grid: {train.lr: [0.1, 0.2]}}}")
    suite = read("extends: parent\nregimes: {plain: {train: {lr: 0.5}}}")
    assert (list(suite.models), rates(suite)) == (["a", "b"], {"plain": {0.5}})


def test_level_is_levels_and_a_star_passes_over_what_clean_does_not_take(read):
    for key in ("noisy.level", "*.levels"):
        conditions = read("extends: toy", None, [f"conditions.{key}=0.25"]).conditions
        assert (conditions["noisy"].levels, conditions["clean"].levels) == ((0.25,), (0,))


def test_a_set_that_another_overrides_for_every_model_is_refused(read):
    with pytest.raises(BadInput, match=r"--set: train.lr: this has no effect"):
        read("extends: toy", None, ["train.lr=0.6", "models.*.train.lr=0.5"])


def test_a_childs_null_is_a_value_where_it_has_nothing_to_remove(toy, read):
    toy.write("p.py", "def net(s, c, *, depth: int | None = 3): pass")
    suite = read("extends: toy\nmodels: {c: {use: 'p.py:net', depth: null, size: null}}")
    assert suite.models["c"].ref.options == {"depth": None}


OWN = "extends: toy\nmodels: {a: {train: {lr: 0.5}}, b: null}\nclaims: null\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("extends: digits\nmodels: {cnn-globl: null}", "Did you mean 'cnn-global'"),
        ("extends: digits\ndataset: {canvs: null}", "Did you mean 'canvas'"),
        ("extends: toy\nclaims: {'*': null}", r"unknown claim '\*'"),
        (OWN + "regimes: {slow: {train: {lr: 0.1}}}", r"4: regimes.slow.train.lr: .*no effect"),
        (OWN + "profiles: {quick: {train: {lr: 0.1}}}", r"no effect.*models.a.train.lr at"),
        ("extends: toy\nregimes: {r: {models: a, recipes: {b: {lr: 1}}}}", "doesn't train 'b'"),
        ("extends: toy\ntrain: {optimizer: {momentum: 0.9}}", "unknown adamw option 'momentum'"),
    ],
)
def test_a_key_that_would_do_nothing_is_refused(read, text, message):
    with pytest.raises(BadInput, match=message):
        read(text)


def save(toy, lr, *sets):
    """Save a choice for the model `a`, as `bench tune --write` would."""
    suite = read_suite(open_suite(toy.suite, sets=sets), chosen=False)
    setting, offered = digests(by_family(suite.models)["a"], suite.regimes)
    facts = {"setting": setting, "offered": offered, "data": "images", "sets": list(sets)}
    choice = Choice(model="a", profile="quick", point={}, lr=lr, seeds=[0], tried=[], **facts)
    write_choices(toy.suite, [choice])


def chosen(suite, regime="plain"):
    return suite.regimes[regime].recipes["a"].lr, bool(suite.models["a"].tuned_on)


@pytest.mark.parametrize(
    "key", ["train", "models.*.train", "models.a.train", "regimes.plain.train"]
)
def test_a_saved_choice_replaces_only_the_tuned_files_own_learning_rate(toy, read, key):
    save(toy, 0.7)
    assert chosen(read("extends: toy")) == (0.7, True)
    # 0.03 is the toy's own learning rate, so the setting is still the one that was tuned.
    assert chosen(read_suite(open_suite(toy.suite, sets=[f"{key}.lr=0.03"]))) == (0.03, False)
    own = {"lr": 0.03}
    for name in reversed(key.split(".")):
        own = {name: own}
    assert chosen(read(json.dumps({"extends": "toy", **own}))) == (0.03, False)


def test_a_childs_regime_keeps_its_learning_rate_beside_a_saved_choice(toy, read):
    save(toy, 0.7)
    suite = read("extends: toy\nregimes: {own: {train: {lr: 0.03}}, other: {}}")
    assert [chosen(suite, name)[0] for name in suite.regimes] == [0.7, 0.03, 0.7]


def test_a_choice_that_was_made_with_set_belongs_to_that_setting(toy):
    def run_with(*sets):
        return chosen(read_suite(open_suite(toy.suite, sets=sets)))

    save(toy, 0.9, "train.epochs=1")
    assert (run_with(), run_with("train.epochs=1")) == ((0.03, False), (0.9, True))
    save(toy, 0.7)
    save(toy, 0.8, "train.epochs=1")
    assert (run_with(), run_with("train.epochs=1")) == ((0.7, True), (0.8, True))
    assert run_with("train.epochs=2") == (0.7, False)
    assert len(json.loads(choices_path(toy.suite).read_text())["choices"]) == 2
