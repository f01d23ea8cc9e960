"""The key `only`, which runs some of a suite's models."""

import pytest

import bench
from bench.errors import BadInput
from bench.runner.looks import seeds_wanted
from bench.suite.choices import read_choices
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
    printed = " ".join(capsys.readouterr().out.split())
    assert "leaves out a, so this run can't answer “across” and “checked”." in printed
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


def test_a_part_is_trained_and_measured_as_in_the_whole_suite(toy):
    def asked(*sets):
        claim = "claims.across={model: a, beats: b@second, metric: brier_score, seeds: [3, 6]}"
        plan = toy.plan(open_suite(toy.suite, sets=[claim, *sets]))
        arm = plan.arms["a", "first"]
        return seeds_wanted(plan, {})[arm], {test.identity for test in arm.tests.values()}

    assert asked("only=a") == asked()
    assert asked()[0] == 3


def test_a_condition_for_other_models_is_no_mistake(toy, run):
    condition = "conditions.unrouted={routing: uniform}"
    with pytest.raises(BadInput, match="works for no model"):
        run(condition)
    capsules = "models.capsnet={use: capsnet, size: tiny}", "regimes.first.models=[a, capsnet]"
    assert arms(run(condition, *capsules, "dataset.canvas=28", "only=a")) == {("a", "first")}


def test_a_child_runs_every_model_whatever_its_parent_names(toy):
    toy.write("toy.yaml", SUITE + "only: a\n")
    toy.write("child.yaml", "extends: toy.yaml\n")
    child = read_suite(open_suite(toy.folder / "child.yaml"))
    assert read_suite(open_suite(toy.suite)).running == {"a"}
    assert child.running == child.models.keys()


@pytest.mark.parametrize("only", ["b", "'c[dropout=0]'"])
def test_tuning_under_it_is_tuning_with_model(toy, only):
    def choices(**options):
        bench.tune(toy.suite, lr=[0.001, 0.01], write=True, out=toy.out, inline=True, **options)
        return read_choices(toy.suite)

    assert choices(set=[f"only={only}"]) == choices(model=[only.strip("'")[0]])


def test_a_saved_choice_holds_under_it(toy):
    bench.tune(toy.suite, model=["b"], lr=[0.001], write=True, out=toy.out, inline=True)
    whole, part = (read_suite(open_suite(toy.suite, sets=sets)) for sets in ([], ["only=b"]))
    assert part.models["b"].chosen == whole.models["b"].chosen != {}


def test_a_model_that_no_regime_trains_is_refused(toy):
    with pytest.raises(BadInput, match="no regime trains 'd'"):
        read_suite(open_suite(toy.suite, sets=["models.d={use: cnn}", "only=[a, d]"]))


@pytest.mark.parametrize(
    ("value", "message"),
    [("[a, d]", "unknown model 'd'"), *((x, "only") for x in ("[]", "{a: 1}", "[[a]]", "[a, ~]"))],
)
def test_a_mistake_is_refused(toy, value, message):
    with pytest.raises(BadInput, match=message) as error:
        read_suite(open_suite(toy.suite, sets=[f"only={value}"]))
    assert len(error.value.problems) == 1
