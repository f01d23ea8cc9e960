"""`bench tune` by the validation value of a claim's metric."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from bench.cli.app import app
from bench.errors import BadInput
from bench.runner.tuning.choosing import Score, best_of
from bench.runner.tuning.tune import Request, tune
from bench.suite.choices import read_choices
from bench.suite.file import open_suite

PLUGIN = """
from pathlib import Path
import torch
from torch import nn
import bench

class Net(nn.Module):
    '''It is right about one class less if `careful`, and at chance if `dead`.'''

    def __init__(self, image_shape, classes, *, kind: str = ""):
        super().__init__()
        self.kind, self.unused = kind, nn.Parameter(torch.zeros(1))

    def forward(self, images):
        labels = images[:, 0, 1:6:2].mean(2).argmax(1)
        named = labels.clamp(max={"careful": 1, "dead": 0}.get(self.kind, 2))
        return 9 * torch.eye(3)[named] + 0 * self.unused

@bench.Metric("Blur", higher_is_better=False)
def blur(output, batch, model):
    with (Path(__file__).parent / "seen").open("a") as log:
        print(*(255 * batch.images.sum((1, 2, 3))).round().int().tolist(), file=log)
    value = {"bold": 0.9, "careful": 0.2, "dead": 0.0}.get(model.kind)
    return None if value is None else torch.full([len(batch.images)], value)
"""
SUITE = """\
dataset: {use: npz, path: bars.npz, validation: 45}
seeds: 1
train: {epochs: 1}
models:
  mine: {use: "own.py:Net", grid: {kind: [bold, careful, dead]}}
  rival: {use: "own.py:Net", kind: bold}
  other: {use: "own.py:Net", grid: {kind: [plain, simple]}}
conditions:
  noisy: {use: noise, levels: [0.01, 0.02]}
  elsewhere: {dataset: {test_size: 30}}
claims:
  sharp: {model: mine, beats: rival, metric: "own.py:blur"}
  right: {model: mine, beats: rival, under: noisy, levels: [0.02], margin: 0.1%}
  abroad: {model: mine, beats: rival, under: elsewhere}
"""


@pytest.fixture
def tuned(toy):
    toy.write("own.py", PLUGIN)
    toy.write("toy.yaml", SUITE)

    def go(**request):
        (result,) = tune(
            open_suite(toy.suite), Request(models=["mine"], **request), *toy.settings()
        )
        return result

    return go


def test_a_claims_metric_chooses_another_point_than_accuracy_and_never_one_at_chance(tuned):
    assert tuned().choice.point == {"kind": "bold"}
    result = tuned(claims=["sharp"])
    assert [score.values[0] for score in result.scores] == pytest.approx([0.9, 0.2, 0])
    assert result.choice.point == tuned(metric="blur").choice.point == {"kind": "careful"}


def test_of_several_claims_the_worst_shortfall_in_margins_decides(tuned):
    result = tuned(claims=["sharp", "right"])  # 70 margins of blur, against 300 of accuracy
    assert [(goal.condition, goal.levels) for goal in result.goals] == [
        ("noisy", (0.02,)),
        ("clean", (0,)),
    ]
    assert result.choice.point == {"kind": "bold"}


def test_the_metric_sees_the_validation_images_and_no_others(toy, tuned):
    tuned(claims=["sharp"])
    seen = set(map(int, (toy.folder / "seen").read_text().split()))
    (arm, *_) = toy.plan(open_suite(toy.suite)).arms.values()
    assert seen == set(arm.data.validation.images.sum((1, 2, 3), dtype=np.int64).tolist())


def test_a_model_without_the_metric_is_tuned_by_accuracy_and_the_output_says_so(toy, tuned):
    options = ["--out", str(toy.out), "--inline", "--seeds", "1", "--claim", "sharp", "--write"]
    done = CliRunner().invoke(
        app, ["tune", str(toy.suite), *options, "--model=mine", "--model=other"]
    )
    assert done.exit_code == 0, done.output
    assert "other was therefore tuned by accuracy" in done.output
    mine, other = read_choices(toy.suite)
    assert (mine.point, [goal.metric for goal in mine.objectives]) == (
        {"kind": "careful"},
        ["blur"],
    )
    assert (other.point, other.objectives) == ({"kind": "plain"}, [])


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"claims": ["abroad"]}, "conditions.elsewhere has a test set of its own"),
        ({"claims": ["shrap"]}, "Did you mean 'sharp'"),
        ({"under": "nosy"}, "Did you mean 'noisy'"),
        ({"metric": "blur/top"}, "has no layers"),
        ({"metric": "swap_auroc"}, "can't be measured under 'clean'"),
    ],
)
def test_what_has_no_validation_value_is_refused_before_training(toy, tuned, request_, message):
    with pytest.raises(BadInput, match=message):
        tuned(**request_)
    assert not toy.out.exists()


def test_a_twin_is_used_only_if_it_redraws_the_validation_images(toy, tuned):
    arrays = dict(np.load(toy.folder / "bars.npz"))
    twin = "conditions:\n  blank: {twin: {path: twin.npz}}\n"
    toy.write("toy.yaml", SUITE.replace("conditions:\n", twin))
    np.savez(toy.folder / "twin.npz", **arrays | {"x_test": arrays["x_test"] // 2})
    with pytest.raises(BadInput, match="twin does not redraw the validation images"):
        tuned(metric="swap_auroc", under="blank")
    np.savez(toy.folder / "twin.npz", **arrays | {"x_train": arrays["x_train"] // 2})
    result = tuned(metric="swap_auroc", under="blank")
    assert result.scores[0].values[0] == pytest.approx(0.5)  # as sure of the dimmed images


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=6))
def test_no_candidate_is_better_than_the_winner_in_every_goal(values):
    scores = [Score({"n": n}, None, 0.5, values=pair) for n, pair in enumerate(values)]
    high, low = best_of(scores, [0.5, -2])[0].values
    assert not [pair for pair in values if pair[0] > high and pair[1] < low]
