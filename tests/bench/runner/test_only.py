"""The key `only`, which runs some of a suite's models."""

import pytest

import bench
from bench.errors import BadInput
from bench.suite.file import open_suite
from bench.suite.read import read_suite

pytestmark = pytest.mark.slow

SUITE = """\
name: toy
dataset: {use: npz, path: bars.npz, validation: 15}
seeds: 2
train: {epochs: 1, batch_size: 16, lr: 0.03}
models:
  a: {use: "models.py:Net", name: a}
  b: {use: "models.py:Net", name: b, train: {lr: 0.02}}
  c: {use: "models.py:Net", name: c, grid: {dropout: [0, 0.1]}}
regimes:
  first: {models: [a]}
  second: {models: [b, c], augment: [{use: noise, level: 0.1}]}
claims:
  across: {model: a, beats: b@second}
  within: {model: b@second, beats: c@second}
  checked: {model: b@second, beats: c@second, checks: [{model: a, min: 0}]}
rank: [{under: clean}]
"""


@pytest.fixture(autouse=True)
def suite(toy):
    toy.write("toy.yaml", SUITE)


def arms(result):
    return {(trial.model, trial.regime) for trial in result.run.summary.trials}


def test_it_trains_the_named_models_and_answers_the_claims_that_need_no_other(toy, capsys):
    result = bench.run(toy.suite, set=["only=[B, c]"], out=toy.out, inline=True)
    assert arms(result) == {(name, "second") for name in ("b", "c[dropout=0]", "c[dropout=0.1]")}
    assert list(result.answers.id) == ["within"]
    assert "lacks a model: across, checked." in " ".join(capsys.readouterr().out.split())
    assert [regime.name for regime in result.run.summary.regimes] == ["second"]
    assert "c[dropout=0.1]" in (result.folder / "report.html").read_text()


def test_the_run_folders_suite_plans_the_same_trials_and_still_knows_the_rest(toy, run):
    saved = run("only=a").folder / "suite.yaml"

    def trials(path, *sets):
        return {
            name: arm.key(0) for name, arm in toy.plan(open_suite(path, sets=sets)).arms.items()
        }

    assert trials(saved) == trials(toy.suite, "only=a")
    assert trials(saved, "only=null") == trials(toy.suite)


def test_a_baseline_matches_a_model_that_is_left_out(toy, run):
    models = (
        "models.big={use: capsnet, size: tiny}",
        "models.cnn={use: cnn, size: tiny, match: big}",
    )
    sets = *models, "regimes.first.models=[a, big, cnn]", "dataset.canvas=28", "seeds=1"
    alone, both = run(*sets, "only=cnn"), run(*sets, "only=[cnn, big]")
    assert arms(alone) == {("cnn", "first")}
    assert alone.trial("cnn").key == both.trial("cnn").key


def test_a_choice_that_was_made_under_it_holds_for_the_whole_suite(toy):
    bench.tune(toy.suite, set=["only=b"], lr=[0.001, 0.01], write=True, out=toy.out, inline=True)
    models = read_suite(open_suite(toy.suite)).models
    assert [name for name, model in models.items() if model.tuned_on] == ["b"]


@pytest.mark.parametrize(
    ("value", "message"), [("[a, d]", "unknown model 'd'"), ("[]", "only"), ("{a: 1}", "only")]
)
def test_a_mistake_is_refused(toy, value, message):
    with pytest.raises(BadInput, match=message):
        read_suite(open_suite(toy.suite, sets=[f"only={value}"]))
