"""Run folders of every format open, and today's stand alone."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bench
from bench.errors import BadInput
from bench.store.metrics_file import metrics_csv, metrics_frame, read_metrics
from bench.store.provenance import Provenance
from bench.store.replacing import replacing
from bench.store.run_folder import read_run, write_run

ROOT = Path(__file__).parents[3]
FIXTURES = sorted(path.parent for path in ROOT.glob("tests/bench/runner/*/results/*/*/run.json"))
REFERENCES = sorted(path.parent for path in ROOT.glob("results/reference/*/*/run.json"))
SECOND = ROOT / "tests/bench/runner/release-0.2/results/second/quick"


@pytest.mark.parametrize(
    "folder",
    [*FIXTURES, *(pytest.param(folder, marks=pytest.mark.slow) for folder in REFERENCES)],
    ids=lambda folder: "/".join(folder.parts[-2:]),
)
def test_a_stored_run_opens_and_comes_back_the_same_from_todays_format(folder, tmp_path):
    run = read_run(folder)
    stored = json.loads((folder / "verdicts.json").read_text("utf-8"))["claims"]
    assert [v.estimate for v in run.verdicts] == [claim["estimate"] for claim in stored]
    write_run(tmp_path, run, "")
    again = read_run(tmp_path)
    pd.testing.assert_frame_equal(again.metrics, run.metrics, check_exact=True)
    assert replace(again, metrics=None) == replace(run, metrics=None)


def test_a_rerun_with_the_same_results_keeps_the_first_runs_provenance(tmp_path):
    run, folder = read_run(SECOND), tmp_path / "suite" / "quick"

    def written(year, **changes):
        provenance = Provenance(
            started=f"{year}-01-02T03:04:05+00:00",
            code={"version": "1", "commit": str(year)},
            suite={"commit": str(year)},
            data={},
            processor={"name": "", "features": []},
            stored=year - 2030,
        )
        summary = run.summary.updated(provenance=provenance, command=str(year), **changes)
        with replacing(folder) as swap:
            write_run(swap.draft, replace(run, summary=summary), "")
        return summary, swap.earlier

    first, _ = written(2030)
    assert (written(2031)[1], read_run(folder).summary) == (None, first)
    other, earlier = written(2032, about="Another run.")
    assert (read_run(folder).summary, read_run(earlier).summary) == (other, first)


@pytest.fixture(scope="module")
def summary():
    """That of a run with one value, 0.5."""
    summary = read_run(SECOND).summary
    cell = summary.cells[0].model_copy(update={"seeds": 1, "mean": 0.5})
    return summary.model_copy(update={"cells": [cell]})


@pytest.mark.slow
@given(
    level=st.sampled_from([20240101, 20240101123059, 8 / 255]) | st.floats(-1e300, 1e300),
    seed=st.integers(0, 2**40),
    name=st.text("'=+@-,\"\n 猫1", min_size=1),
)
def test_metrics_csv_is_exact(tmp_path_factory, summary, level, seed, name):
    path = tmp_path_factory.getbasetemp() / "metrics.csv"
    frame = metrics_frame([(name, "plain", seed, "clean", level, "accuracy", 0.5)])
    path.write_bytes(metrics_csv(frame, summary).encode())
    pd.testing.assert_frame_equal(read_metrics(path, summary), frame, check_exact=True)


def test_an_older_folder_gets_back_the_levels_that_its_metrics_csv_rounded(released):
    folder = released("release-0.2") / "second" / "quick"
    run = json.loads((folder / "run.json").read_text())
    for entry in [*run["cells"], *(test for regime in run["regimes"] for test in regime["tests"])]:
        if entry["condition"] == "noisy":
            entry["level"] = 8 / 255
    (folder / "run.json").write_text(json.dumps(run))
    metrics = pd.read_csv(folder / "metrics.csv")
    metrics.loc[metrics.condition == "noisy", "level"] = 0.03137254902
    metrics.to_csv(folder / "metrics.csv", index=False)
    assert len(bench.load(folder).examples("cnn", "noisy", level=8 / 255))


@pytest.mark.parametrize("name", ["run.json", "verdicts.json", "exhibits.json", "metrics.csv"])
def test_a_file_that_is_cut_short_is_named(tmp_path, name):
    shutil.copytree(SECOND, tmp_path, dirs_exist_ok=True)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-40])
    with pytest.raises(BadInput, match=f"{name}: can't be read"):
        bench.load(tmp_path)


@pytest.mark.parametrize("folder", FIXTURES, ids=lambda folder: "/".join(folder.parts[-2:]))
def test_rescoring_leaves_the_answers_of_earlier_releases_as_they_are(folder):
    result = bench.load(folder)
    again = result.rescore().run
    assert (again.answers, again.verdicts) == (result.run.answers, result.run.verdicts)
