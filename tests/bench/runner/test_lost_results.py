"""No rerun, stop, kill or cleaning loses a finished run or a trained model."""

import signal
import subprocess
import sys

import pytest
import torch
from typer.testing import CliRunner

import bench
from bench.cli.app import app
from bench.report.build import write_report
from bench.report.figures import batch, export
from bench.report.render.page import ALL_FORMATS
from bench.store.run_folder import read_run
from tests.bench.toy import STEPS_AN_EPOCH

pytestmark = pytest.mark.slow

ONE_EPOCH = "train.epochs=1"


def clean(toy, flag="--unused"):
    done = CliRunner().invoke(app, ["clean", "--out", str(toy.out), flag])
    assert done.exit_code == 0, done.output


def earlier(toy):
    return sorted((toy.run_folder / "earlier").glob("*"))


def weights(result, model="a"):
    return result.model(model).layers[1].weight


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def in_a_process(toy, code):
    """Run `bench run` after `code`, and return its exit status."""
    script = f"import os, signal, bench.runner.api as api\n{code}\nimport bench.__main__"
    command = [sys.executable, "-P", "-c", script, "run", "toy.yaml", "--inline", "--seeds", "3"]
    return subprocess.run(command, cwd=toy.folder, capture_output=True, check=False).returncode


@pytest.mark.parametrize(
    ("sets", "options"),
    [([ONE_EPOCH], {"seeds": 1}), ([], {"first_seed": 100}), (["models.*.fault=raise"], {})],
    ids=["a quick try", "fresh seeds", "every trial fails"],
)
def test_another_run_moves_the_first_aside_and_cleaning_keeps_its_models(
    toy, run, capsys, sets, options
):
    first = run()
    metrics, trained = toy.metrics(), weights(first)
    run(*sets, **options)
    clean(toy)
    (moved,) = earlier(toy)
    assert str(moved) in capsys.readouterr().out
    assert (moved / "metrics.csv").read_bytes() == metrics != toy.metrics()
    assert torch.equal(weights(bench.load(moved)), trained)
    toy.steps()
    run()
    assert (toy.steps(), toy.metrics()) == ([], metrics)


def test_repeating_a_run_moves_nothing(toy, run, capsys):
    run(ONE_EPOCH)
    run(ONE_EPOCH)
    assert (earlier(toy), "moved" in capsys.readouterr().out) == ([], False)


def test_two_suites_with_one_file_name_keep_both_runs(toy, run):
    text = toy.suite.read_text().replace("name: toy\n", "").replace("bars.npz", "../bars.npz")
    for folder, epochs in (("one", 1), ("two", 2)):
        own = text.replace("models.py", "../models.py").replace("epochs: 3", f"epochs: {epochs}")
        bench.run(toy.write(f"{folder}/toy.yaml", own), out=toy.out, inline=True)
    clean(toy)
    runs = [bench.load(folder) for folder in [*earlier(toy), toy.run_folder]]
    assert [len(result.trial("a").training.history) for result in runs] == [1, 2]
    assert not torch.equal(*map(weights, runs))


def test_only_a_flag_of_its_own_removes_earlier_runs(toy, run):
    run(ONE_EPOCH)
    run(ONE_EPOCH, first_seed=100)
    clean(toy, "--earlier")
    toy.steps()
    assert earlier(toy) == []
    run(ONE_EPOCH)
    assert toy.trained() == ["a", "a", "b", "b"]


def test_each_run_keeps_its_own_curves(toy, run):
    run(ONE_EPOCH, log="tensorboard")
    first = sorted(files(toy.run_folder / "tensorboard").values())
    run(ONE_EPOCH, seeds=1, first_seed=7, log="tensorboard")
    assert sorted(files(earlier(toy)[0] / "tensorboard").values()) == first
    curves = sorted(path.name for path in (toy.run_folder / "tensorboard").iterdir())
    assert (len(first), curves) == (4, ["a@plain seed 7", "b@plain seed 7"])


@pytest.fixture
def unrepeatable(toy):
    """Training adds a number from a file to the weights, as a GPU's rounding might."""
    text = (toy.folder / "models.py").read_text()
    step = "self.layers[1].weight.data += float((HERE / 'drift').read_text()); self.steps += 1"
    toy.write("models.py", text.replace("self.steps += 1", step))
    toy.write("drift", "0")


def test_force_keeps_the_models_of_the_run_that_it_replaces(unrepeatable, toy, run):
    before = weights(run(ONE_EPOCH))
    toy.write("drift", "0.001")
    after = weights(run(ONE_EPOCH, force=True))
    clean(toy)
    assert not torch.equal(before, after)
    assert torch.equal(weights(bench.load(earlier(toy)[0])), before)


def test_an_interrupted_force_loses_no_model_and_mixes_no_trainings(toy, run):
    sets = "models.b.fault=interrupt", f"models.b.after={STEPS_AN_EPOCH + 1}"
    mended = toy.write("mended", "")
    before = weights(run(*sets), "b")
    mended.unlink()
    with pytest.raises(KeyboardInterrupt):
        run(*sets, force=True)
    clean(toy)
    assert torch.equal(weights(bench.load(toy.run_folder), "b"), before)
    toy.write("mended", "")
    toy.steps()
    run(*sets)
    assert toy.trained() == ["b", "b"]


def test_a_forced_run_that_is_refused_leaves_the_store_alone(toy, run):
    run(ONE_EPOCH)
    before = files(toy.out)
    with pytest.raises(bench.BadInput, match="too small"):
        run(ONE_EPOCH, "models.caps=capsnet", force=True)
    assert files(toy.out) == before


def test_cleaning_after_sigterm_keeps_the_finished_trials(toy, run):
    stop_after_five = (
        "api.show_new_answers = lambda readings, *_: sum(map(len, readings.ended.values())) == 5 "
        "and os.kill(os.getpid(), signal.SIGTERM)"
    )
    assert in_a_process(toy, stop_after_five) == 130
    clean(toy)
    toy.steps()
    run(seeds=3)
    assert toy.trained() == ["b"]


def test_sigkill_while_the_report_is_written_leaves_the_earlier_run_whole(toy, run):
    run()
    before = files(toy.run_folder)
    kill = "api.write_report = lambda *_: os.kill(os.getpid(), signal.SIGKILL)"
    assert in_a_process(toy, kill) == -signal.SIGKILL
    assert files(toy.run_folder) == before
    clean(toy)
    toy.steps()
    assert (run(seeds=3).metrics.seed.max(), toy.steps(), len(earlier(toy))) == (2, [], 1)


def test_a_rerun_draws_its_report_again_only_if_that_would_change_it(toy, monkeypatch):
    drawn = []

    def report_after_a_run(*sets):
        bench.run(toy.suite, set=[ONE_EPOCH, *sets], out=toy.out, inline=True, quiet=True)
        files = (path for path in toy.run_folder.rglob("*") if path.is_file())
        return {path: path.read_bytes() for path in files if path.suffix != ".zip"}

    def draw(chart, formats):
        drawn.append(chart.name)
        return export.Drawn({"PDF": b"pdf", "PNG": b"png"}, "", [])

    monkeypatch.setattr(export, "draw", draw)
    monkeypatch.setattr(batch, "usable_cores", lambda: 1)
    first, charts = report_after_a_run(), len(drawn)
    assert (report_after_a_run(), len(drawn)) == (first, charts)
    next(toy.run_folder.glob("figures/*.pdf")).unlink()
    assert (report_after_a_run(), len(drawn)) == (first, 2 * charts)
    write_report(toy.run_folder, read_run(toy.run_folder), formats=ALL_FORMATS - {"pdf"})
    assert (report_after_a_run(), len(drawn)) == (first, 4 * charts)
    report_after_a_run("seeds=3")
    assert len(drawn) > 4 * charts
