import json
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.errors import BadInput
from bench.suite.file import open_suite
from bench.suite.parse import MOST_BYTES
from bench.suite.read import read_suite

SUITE = """\
name: mine
seeds: 2
train: {epochs: 1, lr: 0.001}
models:
  caps: {use: capsnet, size: compact}
  cnn: {use: cnn, size: compact}
conditions:
  rotated: {use: rotate, levels: [15, 45]}
claims:
  rotation: {model: caps, beats: cnn, under: rotated}
profiles:
  big:
    train: {epochs: 9}
    conditions: {rotated: {levels: [90]}}
"""


@pytest.fixture
def read(tmp_path):
    def go(text=SUITE, *arguments):
        (tmp_path / "s.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_suite(open_suite(tmp_path / "s.yaml", *arguments))

    return go


def meaning(suite):
    models = {name: model.ref.identity for name, model in suite.models.items()}
    return (
        models,
        suite.seeds,
        suite.regimes["plain"].recipes,
        suite.conditions["rotated"].levels,
        suite.claims,
    )


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff" + SUITE,
        SUITE.encode("utf-16"),
        SUITE.replace("\n", "\r\n"),
        SUITE.replace("\n", "  \n\n"),
        SUITE.replace("0.001", "1e-3"),
        SUITE.replace("0.001", '"1E-3"').replace("seeds: 2", "seeds: '2'").replace("15", '"15"'),
        SUITE.replace("capsnet", "CapsNet")
        .replace("compact", "Compact")
        .replace("use: rotate", "use: ROTATE"),
        SUITE.replace("models:", "Models:")
        .replace("epochs", "Epochs")
        .replace("beats: cnn", "beats: CNN"),
        SUITE.replace("caps: {", "caps: &c {").replace(
            "{use: cnn, size: compact}", "{<<: *c, use: cnn}"
        ),
        SUITE.replace(
            "{use: capsnet,",
            "{routing: {use: dynamic, iterations: 3}, decoder: true, use: capsnet,",
        ),
        SUITE.replace("[15, 45]", "[45, 15.0]"),
        SUITE.replace("[15, 45]", "[30/2, '4.5 / .1']").replace("0.001", "1/1000"),
        SUITE.replace("under: rotated", "under: rotated, margin: '0.01'"),
        SUITE.replace("under: rotated", "under: rotated, metric: {Use: Accuracy}"),
    ],
)
def test_a_suite_means_the_same_however_it_is_typed(read, typed):
    assert meaning(read(typed)) == meaning(read())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "epochs: 1",
            "epoch: 1",
            r"s.yaml:3: train.epoch: unknown key 'epoch'. Did you mean 'epochs'",
        ),
        ("use: capsnet", "use: capsnt", r"s.yaml:5: models.caps.use: .*Did you mean 'capsnet'"),
        ("cnn, size", "cnn, sise", r"s.yaml:6: models.cnn.sise: .*Did you mean 'size'.*pooling"),
        (
            "cnn, size: compact",
            "cnn, size: huge",
            r"s.yaml:6: .*'tiny', 'compact' or 'paper'.*huge",
        ),
        (
            "under: rotated",
            "under: rotatd",
            r"s.yaml:10: claims.rotation.under: .*Did you mean 'rotated'",
        ),
        ("beats: cnn", "beats: cnn@wet", r"s.yaml:10: .*unknown regime 'wet'"),
        ("beats: cnn", "beats: caps", r"s.yaml:10: .*both sides are the same"),
        ("under: rotated", "under: rotated, levels: [30]", r"no level 30. It has 15, 45"),
        ("under: rotated", "metric: acuracy", r"Did you mean 'accuracy'"),
        ("  cnn: {", "\tcnn: {", r"s.yaml:6: this line has a tab"),
        ("name: mine", "name:\xa0mine", r"s.yaml:1: this line has a no-break space"),
        ("seeds: 2", "seeds:\xa02", r"s.yaml:2: this line has a no-break space"),
        ("  caps: {", "  caps:\xa0{", r"s.yaml:5: this line has a no-break space"),
        ("  cnn: {", "  caps: {", r"s.yaml:6: models.caps: duplicate key 'caps', first on line 5"),
        ("[15, 45]", "[15, 45", r"s.yaml:8: not valid YAML"),
        ("rotate, levels: [15", "shear, levels: [-85", r"s.yaml:8: .*goes up to 80"),
        ("rotate, levels: [15", "noise, levels: [-1", r"s.yaml:8: .*starts at 0"),
        ("[15, 45]", "[15, far]", r"^[^\n]*levels.1: should be a valid number[^\n]*$"),
        ("size: compact}", "size: compact, Size: tiny}", r"s.yaml:5: .*duplicate key 'size'"),
        ("name: mine", "%YAML 1.3\n---", r"%YAML must name version"),
        ("name: mine", 'name: "\\ud83d"', r"s.yaml:1: .*half of a character"),
        ("name: mine", "\n".join(f"k{n}: 1" for n in range(300)), r"after 100 problems"),
        (", levels: [15, 45]", "", r"s.yaml:8: conditions.rotated.levels: rotate needs"),
        ("seeds: 2", "seeds: true", r"s.yaml:2: seeds: expected a number"),
        ("0.001", ".nan", r"s.yaml:3: train.lr: should be a finite number"),
        ("seeds: 2", "seeds: !!python/name:os.system", r"s.yaml:2: can't read"),
        ("use: capsnet", "use: 'gone.py:Net'", r"s.yaml:5: .*gone.py does not exist"),
        ("size: compact}", "size: compact, tuned: true}", r"s.yaml:5: .*tuned: .*Remove this key"),
        ("under: rotated", "levels: north", r"levels: .*found 'north'.*condition with `where`"),
        ("[15, 45]", "[15], level: 3", r"rotated.level: duplicate key 'levels'"),
        ("[15, 45]", "[15, 8/0]", r"levels.1: should be a valid number"),
        ("seeds: 2", "seeds: 60000", r"120,000 trials, past the limit of 100,000"),
    ],
)
def test_a_fault_gets_the_file_the_line_and_the_way_out(read, old, new, message):
    with pytest.raises(BadInput, match=message):
        read(SUITE.replace(old, new, 1))


def test_every_fault_is_reported_at_once(read):
    typed = SUITE.replace("seeds", "sedes").replace("capsnet", "caspnet").replace("lr:", "rl:")
    with pytest.raises(BadInput) as caught:
        read(typed.replace("under: rotated", "under: wet"))
    lines = {int(re.search(r"yaml:(\d+)", problem)[1]) for problem in caught.value.problems}
    assert lines == {2, 3, 5, 10}


def test_a_profile_merges_maps_and_replaces_lists_and_set_comes_last(read):
    suite = read(SUITE, "big", ["train.lr=1e-2", "models.cnn.train={epochs: 4}"], 7)
    recipes = suite.regimes["plain"].recipes
    assert [(recipe.epochs, recipe.lr) for recipe in recipes.values()] == [(9, 0.01), (4, 0.01)]
    assert (suite.conditions["rotated"].levels, suite.seeds) == ((90,), 7)


def test_a_fault_in_an_override_points_at_the_override(read):
    with pytest.raises(
        BadInput, match=r"(?s)s.yaml:13: profiles.big.train.epochs: .*--set: train.lr"
    ):
        read(SUITE.replace("epochs: 9", "epochs: many"), "big", ["train.lr=fast"])
    with pytest.raises(BadInput, match=r"unknown profile 'bug'\. Did you mean 'big'"):
        read(SUITE, "bug")


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(20))
MERGE_BOMB = "a0: &a0 {x: 1}\n" + "".join(
    f"a{n + 1}: &a{n + 1} {{<<: [{f'*a{n}, ' * 9}]}}\n" for n in range(20)
)


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("#" * (MOST_BYTES + 1), "256 KB"),
        ("a: " + "[" * 100_000, "32 levels"),
        ("a: &a [*a]", "32 levels"),
        (BOMB, "100,000 values"),
        (MERGE_BOMB, "100,000 values"),
        (f"a: &a {'x' * 10_000}\nseeds: [{'*a, ' * 200}]", "1,000,000 characters"),
    ],
    ids=["size", "nesting", "cycle", "aliases", "merges", "text"],
)
def test_input_past_a_limit_is_refused(read, text, limit):
    with pytest.raises(BadInput, match=f"limit of {limit}"):
        read(text)


@pytest.mark.slow
@given(
    st.integers(0, len(SUITE)), st.integers(0, 12), st.text(":{}[],&*!|>-#'\"\n\t 0aé", max_size=4)
)
def test_a_mangled_suite_is_read_or_refused_but_never_crashes(tmp_path_factory, start, cut, added):
    path = tmp_path_factory.mktemp("mangled") / "s.yaml"
    path.write_text(SUITE[:start] + added + SUITE[start + cut :], encoding="utf-8")
    try:
        outcome = list(read_suite(open_suite(path)).models)
    except BadInput as error:
        outcome = [problem for problem in error.problems if "s.yaml" in problem]
    assert outcome


KEYS = [
    *["name", "seeds", "first_seed", "extends", "dataset", "rank", "published", "showcase"],
    *(
        f"dataset.{key}"
        for key in ["canvas", "resize", "background", "range", "shape", "validation"]
    ),
    *(f"train.{key}" for key in ["epochs", "lr", "stop_at", "precision", "workers"]),
    *["resources.time_limit", "models.*", "models.caps", "regimes.r", "regimes.r.augment"],
    *["regimes", "conditions", "conditions.*", "regimes.r.recipes.cnn", "regimes.r.dataset"],
    *["train", "train.optimizer", "resources", "models.caps.grid.size", "models.caps.grid"],
    *["claims.rotation.checks", "claims.rotation.metric", "models.caps.resources"],
    *(f"models.caps.{key}" for key in ["use", "hidden", "routing", "train", "called"]),
    *(f"conditions.rotated.{key}" for key in ["use", "levels", "measure", "twin", "back"]),
    *(f"claims.rotation.{key}" for key in ["model", "beats", "gates", "margin", "levels", "seeds"]),
]
WORDS = ["use", "level", "*", "caps", "cnn", "cnn@r", "rotated", "rotate", "em", "1%", "28x28"]
WORDS += ["model", "min", "eps", "sgd", "8/255"]
texts = st.sampled_from(WORDS) | st.text(max_size=3)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=5,
)


@pytest.mark.slow
@given(st.dictionaries(st.sampled_from(KEYS), values, min_size=1, max_size=3))
def test_any_value_of_any_key_is_read_or_refused(tmp_path_factory, changes):
    path = tmp_path_factory.mktemp("changed") / "s.yaml"
    path.write_text(SUITE)
    sets = [f"{key}={json.dumps(value)}" for key, value in changes.items()]
    try:
        outcome = list(read_suite(open_suite(path, None, sets)).models)
    except BadInput as error:
        outcome = error.problems
    assert outcome


def test_a_shipped_suite_opens_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert open_suite("suites/pose.yaml", "smoke").name == "pose"


def test_a_fraction_is_a_number_in_an_option_too_but_stays_text_where_text_is_wanted(toy):
    own = ["models.a.dropout=1/4", "models.a.name=1/4", "conditions.noisy.levels=8/255"]
    suite = read_suite(open_suite(toy.suite, sets=own))
    assert suite.models["a"].ref.changed == {"dropout": 0.25, "name": "1/4"}
    assert suite.conditions["noisy"].levels == (8 / 255,)


@pytest.mark.parametrize("seeds", ["seeds=101", "claims.noise.seeds=[2, 101]"])
def test_grid_points_count_towards_the_trials_before_anything_is_imported(toy, seeds):
    grid = f"models.a.grid={{after: {[*range(40)]}, pause: {[*range(25)]}}}"
    with pytest.raises(BadInput, match="101,101 trials, past the limit"):
        open_suite(toy.suite, sets=[grid, seeds])


def test_set_train_wins_over_models_and_regimes():
    suite = read_suite(open_suite("pose", None, ["train.lr=0.5", "train.epochs=1"]))
    recipes = suite.regimes["posed"].recipes
    assert {recipe.lr for recipe in recipes.values()} == {0.5}
    assert (recipes["capsnet"].epochs, recipes["untrained"].epochs) == (1, 0)


def test_baselines_that_differ_only_in_their_levels_get_their_own_ids(read):
    sides = "[{model: cnn, levels: 15}, {model: cnn, levels: 45}]"
    (claim,) = read(SUITE.replace("beats: cnn", f"beats: {sides}")).claims
    assert [baseline.id for baseline in claim.baselines] == ["rotation-cnn-15", "rotation-cnn-45"]


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ("beats: cnn", "caps beats cnn under rotated."),
        ("beats: cnn, metric: iou", "caps beats cnn under rotated in iou."),
        ("beats: {model: caps, under: clean}", "caps under rotated beats caps under clean."),
    ],
)
def test_a_claim_without_words_names_its_metric_and_each_sides_condition(read, keys, says):
    assert read(SUITE.replace("beats: cnn", keys)).claims[0].says == says


def test_an_emoji_as_json_writes_it_is_that_emoji(read):
    assert read(SUITE.replace("name: mine", f"name: {json.dumps('🙂')}")).name == "🙂"


def test_any_angle_is_a_level_and_one_below_zero_gives_each_its_own_direction(toy, run):
    def angles(levels):
        suite = open_suite(toy.suite, sets=[f"conditions.noisy={{use: rotate, levels: {levels}}}"])
        arm = toy.plan(suite).arms["a", "plain"]
        views = {test.view.level: test.view for test in arm.tests.values() if test.view.level}
        return [set(view.chunk(arm.data, 0).pose["angle"].tolist()) for view in views.values()]

    assert (angles([270]), angles([-45, 45])) == ([{270, -270}], [{-45}, {45}])


def test_a_suite_is_opened_before_torch_is_imported():
    script = (
        "import sys; from bench.suite.file import open_suite; "
        "open_suite('robustness', None, (), None, None); sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
