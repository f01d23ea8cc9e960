import numpy as np
import pytest

from bench.errors import BadInput
from bench.tools.plugins.check import check, find

pytestmark = pytest.mark.slow
MINE = """
import bench

@bench.Metric("Ink", higher_is_better=False)
def ink(output, batch, *, times: float = 1):
    'The sum of the pixels.'
    return times * batch.images.sum((1, 2, 3))

@bench.Metric("Right")
def right(output, batch, *, model):
    return model(batch.images).argmax(1) == batch.targets.argmax(1)

@bench.Metric("Length")
def length(output, batch):
    return output.poses.norm(dim=2).amax(1)

@bench.Metric("Mean")
def mean(output, batch):
    return output.scores.mean()

@bench.Metric("Share")
def share(output, batch):
    return output.scores[:, 0] / output.scores[:, 0].sum()

@bench.Metric("Accuracy")
def accuracy(output, batch):
    return output.scores[:, 0]

@bench.Metric("Large")
def large(output, batch):
    best = output.scores.amax(1)
    return (1e9 * best).where(best > best.median(), float("nan"))

@bench.Metric("Fickle")
def fickle(output, batch, *, model):
    return output.scores[:, 0] if len(batch.images) < 20 or model.seed % 3 else None

def bare(output, batch):
    return output.scores[:, 0]
"""
CAPSULES = ["dataset.canvas=16", "models.c={use: capsnet, size: tiny}"]


@pytest.fixture(autouse=True)
def mine(toy):
    return toy.write("mine.py", MINE)


def test_a_metric_has_its_functions_name_its_options_and_each_examples_value(toy, run):
    result = run("conditions.clean.measure=[{use: mine.py:ink, times: 2}]")
    rows = result.examples("a", "clean", metric="ink", seed=1)
    data = np.load(toy.folder / "bars.npz")
    sums = 2 * data["x_test"].sum((1, 2)) / 255
    assert sorted(rows.value) == pytest.approx(sorted(sums))
    assert rows.groupby("label").value.mean().tolist() == pytest.approx(
        [sums[data["y_test"] == label].mean() for label in range(3)]
    )
    keys = ["model", "regime", "seed", "condition", "level", "metric"]
    means = result.examples().groupby(keys).value.mean()
    assert means.tolist() == pytest.approx(result.metrics.value.tolist())
    with pytest.raises(BadInput, match="Did you mean 'ink'"):
        result.examples(metric="inc")


def test_a_claim_takes_its_direction_and_a_margin_on_its_own_scale(run):
    claim = "{model: {model: a, under: clean}, beats: {model: a, under: noisy}, margin: 2}"
    result = run("claims.noise=null", f"claims.noise={claim}", "claims.noise.metric=mine.py:ink")
    assert (result.answers.answer.item(), result.verdicts.estimate.item() < -2) == ("yes", True)


def test_one_that_names_the_model_gets_it_and_an_edit_measures_again_without_training(
    toy, run, mine
):
    values = run("conditions.noisy.measure=mine.py:right").metrics.query("condition == 'noisy'")
    by_metric = values.groupby("metric").value.apply(list)
    assert by_metric["right"] == by_metric["accuracy"]
    toy.steps()
    mine.write_text(MINE.replace("(1) == batch", "(1) != batch"))
    after = run("conditions.noisy.measure=mine.py:right").metrics.query("metric == 'right'")
    assert (1 - after.value).tolist() == pytest.approx(by_metric["right"])
    assert not toy.steps()


def test_seeds_may_leave_out_different_examples_or_all_of_them(run):
    result = run(
        "seeds=4", "claims.noise.metric=mine.py:large", "conditions.clean.measure=mine.py:fickle"
    )
    means = result.metrics.query("metric == 'large' and level == 1").groupby("model").value.mean()
    cells = [c.mean for c in result.run.summary.cells if (c.metric, c.level) == ("large", 1)]
    assert cells == pytest.approx(means.tolist())
    assert result.verdicts.examples_left_out.item() > 0
    assert 0 < len(result.metrics.query("metric == 'fickle'")) < 8
    assert ("a", True) in [(g.model, g.at_some_seeds) for g in result.run.summary.not_applicable]


def test_two_settings_of_one_function_stay_apart(run):
    both = "conditions.clean.measure=[mine.py:ink, {use: mine.py:ink, times: 3}]"
    means = run(both).metrics.groupby("metric").value.mean()
    assert means["ink[times=3.0]"] == pytest.approx(3 * means["ink"])


def test_a_model_that_lacks_what_it_reads_is_left_out_but_not_from_a_claim(run):
    result = run(*CAPSULES, "conditions.clean.measure=mine.py:length")
    assert set(result.metrics.query("metric == 'length'").model) == {"c"}
    assert (result.failures, [g.model for g in result.run.summary.not_applicable]) == (
        [],
        ["a", "b"],
    )
    with pytest.raises(BadInput, match="gets none from 'b'"):
        run(*CAPSULES, "claims.noise={model: c, metric: mine.py:length}")


@pytest.mark.parametrize(
    ("measure", "message"),
    [
        ("mine.py:mean", r"one number for each image, of shape \[16\], not \[\]"),
        ("mine.py:bare", "doesn't say which way is better"),
        ("mine.py:accuracy", "another metric is called accuracy"),
        ("mine.py:length", "works for no model"),
        ("{use: mine.py:ink, time: 2}", "Did you mean 'times'"),
        ("mine.py:inc", "Did you mean 'ink'"),
    ],
)
def test_a_bad_metric_is_refused_before_training(toy, run, measure, message):
    with pytest.raises(BadInput, match=message):
        run(f"conditions.clean.measure=[{measure}]")
    assert not toy.steps()


@pytest.mark.parametrize(
    ("name", "failed"),
    [("ink", []), ("length", []), ("mean", ["one number"]), ("share", ["same value"])],
)
def test_bench_check_holds_a_metric_to_its_contract(mine, name, failed):
    outcomes = check(find(f"{mine}:{name}"))
    assert [outcome.check[:10] for outcome in outcomes if outcome.status != "ok"] == failed
