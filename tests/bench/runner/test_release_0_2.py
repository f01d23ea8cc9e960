"""`release-0.2` holds a store, two run folders and a saved choice, as that release wrote them."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import bench

pytestmark = pytest.mark.slow


@pytest.fixture
def project(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parent / "release-0.2", tmp_path, dirs_exist_ok=True)
    (tmp_path / "results" / "store").rename(tmp_path / "results" / ".store")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_its_run_folder_opens_with_its_answers_and_per_example_readings(project):
    result = bench.load("results/second/quick")
    stored = json.loads((result.folder / "verdicts.json").read_text())
    assert list(result.answers.answer) == [answer["answer"] for answer in stored["answers"]]
    assert list(result.verdicts.low) == [claim["low"] for claim in stored["claims"]]
    wanted = "model == 'cnn' and condition == 'noisy' and seed == 1"
    (mean,) = result.metrics.query(wanted).value
    assert result.examples("cnn", "noisy", seed=1).value.mean() == pytest.approx(mean)


def test_its_suite_trains_nothing_keeps_its_saved_choices_and_gives_the_same_metrics(
    project, capsys
):
    before = bench.load("results/second/quick").metrics
    result = bench.run("second.yaml", inline=True)
    assert ", 0 to train" in capsys.readouterr().out.splitlines()[0]
    pd.testing.assert_frame_equal(result.metrics, before, atol=1e-5)
    assert {model.name for model in result.run.summary.models if model.tuned} == {"cnn", "net"}
