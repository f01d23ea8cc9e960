from functools import reduce
from operator import getitem

import pytest

from bench.errors import BadInput
from bench.suite.file import open_suite
from bench.suite.read import read_suite

PARENT = """\
name: parent
train: {epochs: 2}
models:
  "*": {size: compact, train: {lr: 0.1}}
  caps: capsnet
  cnn: {use: cnn, size: paper, tuned: true}
  floor: {use: cnn, train: {epochs: 0}}
  pixels: pixels
profiles:
  small:
    dataset: {use: mnist}
    models: {"*": {size: tiny, train: {epochs: 9}}, caps: {size: paper}, cnn: {pooling: average}}
"""


@pytest.fixture
def read(toy):
    toy.write("parent.yaml", PARENT)
    return lambda text, *more: read_suite(open_suite(toy.write("child.yaml", text), *more))


def sizes(suite):
    return {name: model.ref.options.get("size") for name, model in suite.models.items()}


def test_a_star_is_for_the_models_that_take_it_and_yields_to_their_own_keys(read):
    suite = read(PARENT)
    assert sizes(suite) == {"caps": "compact", "cnn": "paper", "floor": "compact", "pixels": None}
    assert suite.resolved["models"]["pixels"] == {"use": "pixels", "train": {"lr": 0.1}}


def test_a_later_star_wins_and_leaves_an_untrained_floor_untrained(read):
    suite = read(PARENT, "small")
    assert sizes(suite) == {"caps": "paper", "cnn": "tiny", "floor": "tiny", "pixels": None}
    assert [r.epochs for r in suite.regimes["plain"].recipes.values()] == [9, 9, 0, 9]
    assert set(sizes(read(PARENT, None, ["models.*.size=tiny"])).values()) == {"tiny", None}


def test_a_child_merges_with_its_parent_and_its_profiles(read):
    text = "extends: parent.yaml\nmodels: {cnn: null, new: cnn-global}\n"
    suite = read(text)
    assert (suite.name, suite.regimes["plain"].recipes["new"].lr) == ("child", 0.1)
    assert sizes(suite) == {"caps": "compact", "floor": "compact", "pixels": None, "new": "compact"}
    suite = read(text + "profiles: {small: {seeds: 3}}", "small")
    assert (sizes(suite)["new"], suite.seeds, "cnn" in suite.models) == ("tiny", 3, False)
    assert "extends" not in suite.resolved


def test_a_child_with_its_own_data_keeps_it_in_every_profile(read):
    suite = read("extends: parent\ndataset: {use: fashion-mnist}", "small")
    assert suite.regimes["plain"].data.ref.use == "fashion-mnist"


def test_a_parents_paths_start_beside_the_parent(toy, read):
    toy.write("base/models.py", "def Net(image_shape, classes): return 'beside the parent'")
    (toy.folder / "base" / "bars.npz").touch()
    toy.write("base/b.yaml", "dataset: {use: npz, path: bars.npz}\nmodels: {a: 'models.py:Net'}")
    suite = read(
        "extends: base/b.yaml\nmodels: {b: 'models.py:Net'}\nregimes: {r: {dataset: {canvas: 9}}}"
    )
    assert suite.models["a"].ref.bind()(0, 0) == "beside the parent"
    assert isinstance(suite.models["b"].ref.target, type)
    assert suite.regimes["r"].data.ref.options["path"] == toy.folder / "base" / "bars.npz"


def test_a_shipped_suite_can_be_extended_from_anywhere(read):
    suite = read("Extends: Robustness\nmodels: {mine: {use: capsnet, routing: em}}", "smoke")
    assert (sizes(suite)["mine"], suite.claims[1].id) == ("tiny", "rotation")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("extends: child.yaml", r"child.yaml:1: extends: a cycle: .*child.yaml extends child.yaml"),
        ("extends: other.yaml", r"other.yaml:1: extends: a cycle"),
        (
            "extends: robustnes",
            r"child.yaml:1: extends: .*does not exist.*Did you mean 'robustness'",
        ),
        ("extends: [a, b]", r"one shipped name, or one path"),
        ("extends: parent\nmodels: {'*': {sise: tiny}}", r"yaml:2: models.\*.sise: no model takes"),
        ("extends: parent\nmodels: {'*': {size: huge}}", r"child.yaml:2: models.caps.size"),
        ("extends: parent\nmodels: {pixels: {size: tiny}}", r"unknown pixels option 'size'"),
        ("extends: parent\nmodels: {caps: {size: tiny, Size: paper}}", r"duplicate key 'size'"),
        ("extends: faulty", r"faulty.yaml:2: train.epochs"),
    ],
)
def test_a_fault_is_named_where_it_was_written(toy, read, text, message):
    toy.write("other.yaml", "extends: child.yaml")
    toy.write("faulty.yaml", PARENT.replace("epochs: 2", "epochs: few"))
    with pytest.raises(BadInput, match=message):
        read(text)


def test_a_plugin_keeps_an_option_that_has_the_name_of_a_newer_key(toy, read):
    toy.write("p.py", "def own(s, c, *, called: int = 0): pass\ndef other(s, c): pass")
    models = read(
        "models: {a: {use: 'p.py:own', called: 3}, b: {use: 'p.py:other', called: B}}"
    ).models
    assert [(m.ref.options, m.called) for m in models.values()] == [({"called": 3}, ""), ({}, "B")]


@pytest.mark.parametrize(
    ("setting", "place", "gone"),
    [
        ("dataset={use: objects}", ("dataset",), "name"),
        ("models.em.use=resnet", ("models", "em"), "routing"),
    ],
)
def test_another_use_does_without_the_options_of_the_one_before(setting, place, gone):
    suite = read_suite(open_suite("photographs", None, [setting]))
    entry = reduce(getitem, place, suite.resolved)
    assert gone not in entry
    assert {"train_size", "backbone"} & entry.keys()
    assert f"takes no `{gone}`" in suite.notes[0]


@pytest.mark.parametrize(
    "sets", [["dataset={use: objects, name: a}"], ["dataset.use=objects", "dataset.name=a"]]
)
def test_an_option_that_is_typed_for_the_new_use_must_be_one_of_its_own(sets):
    with pytest.raises(BadInput, match="unknown objects option 'name'"):
        read_suite(open_suite("photographs", None, sets))
