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
  cnn: {use: cnn, size: paper}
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
    assert suite.regimes["plain"].recipes["pixels"].lr == 0.1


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


@pytest.mark.parametrize("key", ["called", "weights", "grid"])
def test_a_key_of_ours_that_a_plugin_also_names_is_refused_if_it_is_written(toy, read, key):
    toy.write("p.py", f"def own(s, c, *, {key}=0): pass")
    assert list(read("models: {a: 'p.py:own'}").models) == ["a"]
    with pytest.raises(
        BadInput, match=f"`{key}` is a key of the suite, and also an option of p.py"
    ):
        read(f"models: {{a: {{use: 'p.py:own', {key}: 3}}}}")


def test_a_plugin_that_takes_any_option_gets_none_of_our_keys(toy, read):
    toy.write("p.py", "def any(s, c, **options): pass")
    text = "models: {a: {use: 'p.py:any', called: A, weights: w.pt, Depth: 2}}"
    with pytest.raises(BadInput, match=r"models.a.weights: .*w.pt does not exist"):
        read(text)
    model = read(text.replace("w.pt", "p.py")).models["a"]
    assert (model.ref.options, model.called, model.weights.name) == ({"Depth": 2}, "A", "p.py")


def test_another_use_does_without_the_options_of_the_one_before():
    suite = read_suite(open_suite("photographs", None, ["dataset=objects", "models.em=resnet"]))
    data = suite.regimes["plain"].data
    assert (data.ref.options, data.options.train_size) == ({}, 5000)
    assert suite.models["em"].ref.options.keys() >= {"backbone"}
    assert [note.split("`")[1] for note in suite.notes] == ["routing", "name"]


@pytest.mark.parametrize(
    "sets", [["dataset={use: objects, name: a}"], ["dataset.use=objects", "dataset.name=a"]]
)
def test_an_option_that_is_typed_for_the_new_use_must_be_one_of_its_own(sets):
    with pytest.raises(BadInput, match="unknown objects option 'name'"):
        read_suite(open_suite("photographs", None, sets))
