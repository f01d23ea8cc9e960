"""Claims about a model whose accuracy the test chooses, seed by seed."""

import json
import re
import shlex

import numpy as np
import pytest
from typer.testing import CliRunner

import bench
from bench.cli.app import app
from bench.errors import BadInput
from bench.suite.file import open_suite
from bench.suite.read import read_suite
from tests.bench.toy import bars

pytestmark = pytest.mark.slow
SCRIPTED = """
import torch
from torch import nn
from bench.data.views import seed_for

class Scripted(nn.Module):
    def __init__(self, image_shape, classes, *, right: float, spread: float = 0, name: str = ""):
        super().__init__()
        seed = next((n for n in range(999) if seed_for('weights', n) == torch.initial_seed()), 0)
        self.right = right + spread * (-1) ** seed

    def forward(self, images):
        labels = images[:, 0, 1:6:2].mean(2).argmax(1)
        wrong = (images.flatten(1).sum(1) * 255).round() % 100 >= 100 * self.right
        return 9 * torch.eye(3)[(labels + wrong) % 3]
"""
SUITE = """\
name: toy
dataset: {use: npz, path: bars.npz}
seeds: [3, 6]
models:
  "*": {use: "scripted.py:Scripted"}
  good: {right: 0.9, called: the good one}
  twin: {right: 0.9, name: twin}
  poor: {right: 0.4}
  shaky: {right: 0.7, spread: 0.2}
claims:
  clear: {model: good, beats: poor, also: twin}
  unclear: {model: good, beats: shaky, also: poor}
"""


@pytest.fixture(autouse=True)
def scripted(toy):
    toy.write("scripted.py", SCRIPTED)
    toy.write("toy.yaml", SUITE)


def seeds_of(result):
    return result.metrics.groupby("model").seed.unique().map(list).to_dict()


def test_only_the_rivals_of_an_open_claim_get_more_seeds(toy, run, capsys):
    result = run(first_seed=20)
    few, more = [20, 21, 22], [20, 21, 22, 23, 24, 25]
    assert seeds_of(result) == {"good": more, "shaky": more, "poor": few, "twin": few}
    assert list(result.answers.seeds) == [3, 6]
    output = capsys.readouterr().out
    assert output.index("clear: Yes.") < output.index("More seeds for unclear: 6 trials")
    stored = json.loads((toy.run_folder / "verdicts.json").read_text())
    assert list(stored)[1] == "answers"
    assert [(v["id"], v["role"], v["sides"][0]["seeds"]) for v in stored["claims"]] == [
        ("clear", "rival", 3),
        ("clear-twin", "control", 3),
        ("unclear", "rival", 6),
        ("unclear-poor", "control", 6),
    ]
    assert run(first_seed=20).answers.equals(result.answers)
    assert set(re.findall(r"(\d+) to train", capsys.readouterr().out)) == {"0"}
    assert result.model("good").right == 0.9


def test_an_early_answer_has_the_estimate_from_all_seeds_beside_it(run):
    result = run("claims.worse={model: shaky, beats: good, margin: 0.9}")
    means = result.metrics.groupby("model").value.mean()
    (early,) = result.run.answers[2].comparisons
    assert [side.seeds for side in early.sides] == [3, 3]
    assert early.estimate_all_seeds == pytest.approx(means["shaky"] - means["good"])
    assert early.estimate_all_seeds != pytest.approx(early.estimate, abs=0.03)
    assert result.run.answers[0].comparisons[0].estimate_all_seeds is None


def test_a_check_is_measured_on_its_own_model_and_can_void_the_answer(run):
    passing = "[{model: twin, min: 0.8}, {model: twin, minus: good, min: -0.01, max: 0.01}]"
    result = run(
        f"claims.clear.checks={passing}", "claims.unclear.checks=[{model: poor, min: 0.8}]"
    )
    clear, unclear = result.run.answers
    means = result.metrics.groupby("model").value.mean()
    assert [check.value for check in clear.checks] == pytest.approx([means["twin"], 0])
    assert (clear.answer, unclear.answer) == ("yes", "invalid")
    assert set(result.metrics.seed) == {0, 1, 2}


def test_the_command_of_an_open_answer_settles_it_on_new_seeds(toy, run, monkeypatch):
    before = run("seeds=3").answers.iloc[1]
    assert before.answer == "open"
    monkeypatch.chdir(toy.folder)
    assert CliRunner().invoke(app, [*shlex.split(before.command)[1:], "--inline"]).exit_code == 0
    after = bench.load(toy.run_folder)
    assert (after.answers.answer[1], after.answers.caveats[1]) == ("yes", [])
    assert after.metrics.seed.min() == 100


def test_that_command_leaves_out_the_models_that_no_claim_names(toy, run, monkeypatch):
    toy.write("toy.yaml", SUITE.replace("twin", '"null, too"').replace(", also: poor", ""))
    before = run("seeds=3", "models.idle={right: 0.5}", "models.spare={right: 0.6}", "only=null")
    monkeypatch.chdir(toy.folder)
    command = shlex.split(before.answers.command[1])
    assert sum(word.startswith("only=") for word in command) == 1
    assert CliRunner().invoke(app, [*command[1:], "--inline"]).exit_code == 0
    after = bench.load(toy.run_folder)
    assert {*seeds_of(before)} - {*seeds_of(after)} == {"idle", "spare"}
    assert list(after.answers.answer) == ["yes", "yes"]


def test_raising_the_seeds_after_an_answer_was_shown_stays_on_its_record(run):
    assert run(seeds=3).answers.caveats[0] == []
    for name in ("toy", "toy", "renamed"):
        (caveat,) = run(f"name={name}", seeds=4).answers.caveats[0]
        assert re.search("already shown at 3 seeds.*--first-seed 100", caveat)
    assert run(seeds=4, first_seed=200).answers.caveats[0] == []


def test_a_claim_has_its_own_looks_until_the_command_line_gives_others(run):
    own = "seeds=2", "claims.unclear.seeds=[3, 4]"
    assert {name: len(s) for name, s in seeds_of(run(*own)).items()} == {
        "good": 4, "shaky": 4, "poor": 3, "twin": 2,
    }  # fmt: skip


def test_a_models_own_seeds_hold_at_every_look_until_the_command_line_gives_others(toy, run):
    toy.write("toy.yaml", SUITE.replace("spread: 0.2", "spread: 0.2, seeds: 2"))
    result = run()
    assert (len(seeds_of(result)["good"]), seeds_of(result)["shaky"]) == (6, [0, 1])
    assert list(result.answers.seeds) == [3, 2]
    assert seeds_of(run(seeds=3))["shaky"] == [0, 1, 2]


def test_a_dry_run_gives_the_least_and_the_most(toy):
    output = CliRunner().invoke(app, ["run", str(toy.suite), "--out", str(toy.out), "--dry-run"])
    assert re.search(r"(?s)12 trials, 0 stored.*at least .*9 more trials: at most", output.stdout)
    assert not toy.out.exists()


@pytest.mark.parametrize(("typed", "margin"), [("1%", 0.01), ("1 pt", 0.01), ("0.7 Points", 0.007)])
def test_a_margin_may_be_given_in_points(run, typed, margin):
    assert run(f"claims.clear.margin={typed}", "seeds=1").verdicts.margin[0] == margin


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("claims.clear.margin=1", r"margin: 1 is the whole scale.*write 1%"),
        ("seeds=[5, 5]", "more seeds than the one before"),
        ("claims.clear.also=poor", "listed twice"),
        ("published=[{label: x, value: 99.2, source: y}]", "accuracy can't be 99.2"),
    ],
)
def test_what_would_mislead_is_refused(run, setting, message):
    with pytest.raises(BadInput, match=message):
        run(setting)


@pytest.mark.parametrize("commonest", [200, 400])
def test_one_fixed_answer_is_no_better_than_chance_however_common_it_is(toy, run, commonest):
    toy.write("scripted.py", SCRIPTED.replace("(labels + wrong) % 3", "0 * labels"))
    arrays, labels = (
        dict(np.load(toy.folder / "bars.npz")),
        np.repeat([0, 1, 2], [commonest, 200, 200]),
    )
    arrays |= {"x_test": bars(len(labels), 1)[0], "y_test": labels}
    np.savez(toy.folder / "bars.npz", **arrays)
    assert "Neither side is shown to beat chance." in run("seeds=2").answers.caveats[0]


def test_a_margin_of_an_angle_is_in_degrees(toy):
    suite = toy.write(
        "angle.yaml",
        "models: {a: capsnet, b: capsnet-equivariant}\n"
        "conditions: {turned: {use: affine, measure: [angle]}}\n"
        "claims: {angle: {model: a, beats: b, under: turned, metric: angle_error, margin: 2}}\n",
    )
    assert read_suite(open_suite(str(suite))).claims[0].margin == 2


def test_a_margin_of_1_is_refused_for_a_fraction_that_can_be_negative(toy):
    suite = toy.write(
        "lost.yaml",
        "models: {a: capsnet, b: {use: capsnet, routing: uniform}}\n"
        "conditions: {swapped: {use: part-swap}}\n"
        "claims: {lost: {model: a, beats: b, under: swapped, metric: agreement_lost, margin: 1}}\n",
    )
    with pytest.raises(BadInput, match="For points write 1%"):
        read_suite(open_suite(str(suite)))
