"""The rule of precedence, on the pure functions alone."""

from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.suite.merge import merge
from bench.suite.node import Node, Origin
from bench.suite.problems import Problems
from bench.suite.recipes import train_of
from bench.suite.schema import SuiteEntry
from bench.suite.spelling import normalise

ENTRIES = {"models": {"a": "cnn", "b": "cnn"}, "regimes": {"r": {}, "s": {}}}
ARMS = [(model, regime) for model in "ab" for regime in "rs"]
quick = settings(max_examples=60, derandomize=True, deadline=None)


def layer(value, rank=0, profile=False):
    origin = Origin("s.yaml", ("profiles", "p") if profile else (), rank=rank)
    return normalise(Node.of(value, origin), SuiteEntry, Problems(Node(None, origin)))


def files(*values):
    return merge([layer(value, rank) for rank, value in enumerate(values, 1 - len(values))])


def train(suite, model="a", regime="r"):
    found = train_of(suite, suite.at("regimes", regime), suite.at("models", model)).plain()
    return {key: value for key, value in found.items() if value is not None}


def at(dotted, value):
    for name in reversed(dotted.split(".")):
        value = {name: value}
    return value


# Each place for a learning rate: how specific it is, and the arms that it is about.
PLACES = {
    "train": (0, ARMS),
    "models.*.train": (0, ARMS),
    "regimes.r.train": (1, [("a", "r"), ("b", "r")]),
    "models.a.train": (2, [("a", "r"), ("a", "s")]),
}
places = st.sampled_from([*PLACES])


@quick
@given(st.lists(places, min_size=1, max_size=5))
def test_the_last_file_that_speaks_of_an_arm_decides_however_specific_the_others_are(written):
    suite = files(ENTRIES, *(at(f"{place}.lr", n) for n, place in enumerate(written)))
    for arm in ARMS:
        speaking = [n for n, place in enumerate(written) if arm in PLACES[place][1]]
        assert train(suite, *arm).get("lr") == max(speaking, default=None)


@quick
@given(st.lists(places, min_size=1, unique_by=lambda place: PLACES[place][0]), st.data())
def test_within_a_file_the_most_specific_key_wins(written, data):
    written.sort(key=lambda place: PLACES[place][0])  # a profile's "*" would replace a model's key
    body = data.draw(st.integers(0, len(written)))
    layers = [layer(at(f"{p}.lr", p), profile=n >= body) for n, p in enumerate(written)]
    suite = merge([layer(ENTRIES), *layers])
    for arm in ARMS:
        speaking = [place for place in written if arm in PLACES[place][1]]
        assert train(suite, *arm).get("lr") == (speaking[-1] if speaking else None)


options = st.dictionaries(
    st.sampled_from("xyz"), st.integers(0, 3) | st.lists(st.integers(0, 3), max_size=2)
)
uses = st.sampled_from(["cnn", "capsnet"])
suites = st.fixed_dictionaries(
    {"models": st.dictionaries(st.sampled_from("ab*"), options), "dataset": options}
)


@quick
@given(suites, suites)
def test_every_option_of_the_last_layer_holds_and_the_others_last(parent, child):
    before = deepcopy([parent, child])
    merged = files(parent, child).plain()
    assert merged["dataset"] == {"use": "mnist-5k"} | parent["dataset"] | child["dataset"]
    names = (parent["models"].keys() | child["models"].keys()) - {"*"}
    order = [(parent, "*"), (parent, None), (child, "*"), (child, None)]
    assert merged["models"] == {
        name: {k: v for file, key in order for k, v in file["models"].get(key or name, {}).items()}
        for name in names
    }
    assert [parent, child] == before


@quick
@given(suites, suites)
def test_a_layer_that_is_given_twice_changes_nothing_more(parent, child):
    assert files(parent, child, child).plain() == files(parent, child).plain()


@quick
@given(uses, uses, options, st.sampled_from(["dataset", "models.a", "models.a.routing"]))
def test_a_name_means_the_same_as_a_map_with_use(old, new, own, key):
    parent = at(key, {"use": old, **own})
    assert files(parent, at(key, new)).plain() == files(parent, at(key, {"use": new})).plain()
    assert files(parent, at(key, new)).at(*key.split(".")).plain() == {"use": new, **own}


@pytest.mark.parametrize("first", PLACES)
@pytest.mark.parametrize("second", PLACES)
def test_options_change_the_optimizer_that_holds_and_another_use_starts_afresh(first, second):
    adam = at(f"{first}.optimizer", {"use": "adam", "betas": [0.5, 0.9]})
    changed = train(files(ENTRIES, adam, at(f"{second}.optimizer.eps", 1e-6)))
    assert changed == {"optimizer": {"use": "adam", "betas": [0.5, 0.9], "eps": 1e-6}}
    replaced = train(files(ENTRIES, adam, at(f"{second}.optimizer", "sgd")))
    assert replaced == {"optimizer": {"use": "sgd"}}


def test_null_switches_a_limit_off_but_gives_a_learning_rate_back_to_the_suite():
    general = {"train": {"clip": 1, "lr": 0.1}} | at("models.a.train", {"clip": 2, "lr": 0.2})
    assert train(files(ENTRIES, general, at("models.a.train", {"clip": None, "lr": None}))) == {
        "lr": 0.1
    }
    assert train(files(ENTRIES, general, at("train.clip", None))) == {"lr": 0.2}


@pytest.mark.parametrize("place", ["train", "models.*.train", "regimes.r.train"])
def test_only_its_own_key_trains_an_untrained_model(place):
    floor = {"models": {"a": {"use": "cnn", "train": {"epochs": 0}}}}
    assert train(files(floor, at(f"{place}.epochs", 3)))["epochs"] == 0
    assert train(files(floor, at("models.a.train.epochs", 3)))["epochs"] == 3


@pytest.mark.parametrize(
    ("general", "specific"),
    [
        ("seeds", "claims.c.seeds"),
        ("resources.cpus", "models.a.resources.cpus"),
        ("dataset.train_size", "regimes.r.dataset.train_size"),
    ],
)
def test_a_childs_general_key_beats_its_parents_specific_one_but_not_its_own(general, specific):
    assert files(at(specific, 1), at(general, 2)).at(*specific.split(".")).value is None
    assert files(at(specific, 1) | at(general, 2)).at(*specific.split(".")).value == 1
    for parent in (at(specific, 1), at(specific, 1) | at(general, 2)):
        assert files(parent, at(general, None)).at(*specific.split(".")).value is None


@pytest.mark.parametrize(
    ("change", "called"),
    [
        ({"use": "mnist"}, None),
        ({"path": "other.npz"}, None),
        ({"path": "other.npz", "called": "Trees"}, "Trees"),
        ({"train_size": 100}, "Flowers"),
    ],
)
def test_other_data_loses_its_parents_name(change, called):
    parent = {"dataset": {"use": "npz", "path": "flowers.npz", "called": "Flowers"}}
    assert files(parent, {"dataset": change}).plain()["dataset"].get("called") == called


def test_a_changed_model_loses_its_parents_words_but_a_resized_one_keeps_them():
    parent = {"models": {name: {"use": "capsnet", "called": "the CapsNet"} for name in "ab"}}
    merged = files(parent, {"models": {"A": {"routing": "em"}, "b": {"size": "tiny"}}}).plain()
    assert [model.get("called") for model in merged["models"].values()] == [None, "the CapsNet"]
