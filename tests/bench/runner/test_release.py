"""`release-0.1` holds a store and two run folders, exactly as the first release wrote them."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

import bench
from bench.report.build import write_report

pytestmark = pytest.mark.slow


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setattr("bench.runner.api.write_report", lambda folder, run: None)
    shutil.copytree(Path(__file__).parent / "release-0.1", tmp_path, dirs_exist_ok=True)
    (tmp_path / "results" / "store").rename(tmp_path / "results" / ".store")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def first_line(capsys):
    return capsys.readouterr().out.splitlines()[0]


@pytest.mark.filterwarnings("error:The .* has changed")
def test_its_run_folder_keeps_its_verdicts_reports_and_gives_back_its_models(project):
    result = bench.load("results/first/quick")
    stored = json.loads((result.folder / "verdicts.json").read_text())["claims"]
    assert list(result.verdicts.low) == [claim["low"] for claim in stored]
    assert result.answers.empty
    assert "inconclusive" in write_report(result.folder, result.run).read_text().lower()
    arrays = np.load("bars.npz")
    for row in result.metrics.query("condition == 'clean'").itertuples():
        output = result.model(row.model, row.regime, row.seed)(
            torch.tensor(arrays["x_test"])[:, None] / 255
        )
        named = getattr(output, "scores", output).argmax(1).numpy()
        assert (named == arrays["y_test"]).mean() == pytest.approx(row.value)


def test_its_suite_trains_nothing_and_gives_the_same_metrics_even_after_a_comment(project, capsys):
    metrics = project / "results" / "first" / "quick" / "metrics.csv"
    before = metrics.read_bytes()
    assert list(bench.run("first.yaml", inline=True).answers.id) == ["noise"]
    assert ", 0 to train" in first_line(capsys)
    assert metrics.read_bytes() == before
    for name in ("net.py", "sizes.py"):
        Path(name).write_text(f"# a comment\n{Path(name).read_text()}")
    bench.run("first.yaml", inline=True)
    assert "10 stored, 0 to train" in first_line(capsys)
    Path("sizes.py").write_text("WIDTH = 5")
    bench.run("first.yaml", inline=True, set=["models.mean=null", "regimes.dimmed=null"])
    assert "4 stored, 2 to train" in first_line(capsys)


def test_more_seeds_than_it_showed_are_a_further_look(project):
    result = bench.run("first.yaml", inline=True, seeds=3, set=["regimes.dimmed=null"])
    assert "already shown at 2 seeds" in " ".join(result.answers.caveats[0])


@pytest.mark.parametrize("out", ["results", "fresh"])
def test_each_test_set_of_a_shared_model_gets_its_own_readings(project, capsys, out):
    assert set(bench.load("results/two/quick").metrics.value) == {1}  # the release's wrong value
    result = bench.run("two.yaml", inline=True, out=out)
    assert dict(result.metrics.groupby("regime").value.mean()) == {"real": 1, "black": 0.25}
    assert f", {2 * (out == 'fresh')} to train" in first_line(capsys)


def test_test_sets_may_differ_in_size(project):
    result = bench.run("two.yaml", inline=True, set=["regimes.black.dataset.test_size=12"])
    assert dict(result.metrics.groupby("regime").value.mean()) == {"real": 1, "black": 0.25}
