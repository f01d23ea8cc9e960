import os
import re
import shlex
import subprocess
import sys

import pytest
import torch

from bench.cli.app import main


@pytest.fixture
def bench(toy, monkeypatch, capsys):
    monkeypatch.chdir(toy.folder)
    monkeypatch.setattr("bench.trial.process.keep_freed_memory", lambda: None)

    def go(*arguments):
        monkeypatch.setattr(sys, "argv", ["bench", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, " ".join("".join(capsys.readouterr()).split())

    return go


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "missing.yaml"], "missing.yaml: no such file"),
        (["run", "robustnes"], "Did you mean 'robustness'"),
        (
            ["run", "toy.yaml", "--set", "train.epoch=1"],
            "toy.yaml, --set: train.epoch: unknown key",
        ),
        (["run", "toy.yaml", "--set", "epochs"], "expected KEY=VALUE"),
        (["run", "toy.yaml", "--seeds", "0"], "seeds: should be greater than or equal to 1"),
        (["run", "toy.yaml", "--device", "tpu"], "Choose from: auto, cpu, cuda"),
        (["run", "toy.yaml", "--address", "ray://127.0.0.1:10001"], "a node of the cluster"),
        (["run", "toy.yaml", "--out", "toy.yaml"], "--out: can't write"),
        (["check", "dynamc"], "Did you mean 'dynamic'"),
        (["new", "ruoting", "mine"], "Did you mean 'routing'"),
        (["tune", "toy.yaml", "--lr", "0"], "above 0"),
        pytest.param(
            ["run", "toy.yaml", "--device", "cuda"],
            "finds no GPU",
            marks=pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU"),
        ),
    ],
)
def test_bad_input_exits_2_before_any_training(bench, toy, arguments, message):
    status, output = bench(*arguments)
    assert (status, toy.steps()) == (2, [])
    assert message in output


@pytest.mark.slow
def test_a_failed_trial_or_check_exits_1(bench):
    assert bench("run", "toy.yaml", "--inline", "--set", "models.a.fault=nan")[0] == 1
    assert bench("check", "models.py:Net", "--set", "fault=nan")[0] == 1
    assert bench("check", "models.py:Net", "--set", "dropout=0")[0] == 0


@pytest.mark.slow
def test_a_dry_run_shows_what_is_stored_and_writes_nothing(bench, toy, run, monkeypatch):
    monkeypatch.setattr("bench.runner.preview.paces", lambda *_: ({}, 0))
    run()
    files = sorted(toy.out.rglob("*"))
    status, output = bench("run", "toy.yaml", "--dry-run", "--seeds", "3")
    assert (status, sorted(toy.out.rglob("*"))) == (0, files)
    assert "6 trials, 4 stored" in output


@pytest.mark.slow
def test_a_dry_run_of_all_mnist_needs_no_download(bench, tmp_path, monkeypatch):
    monkeypatch.setattr("bench.data.datasets.idx.user_cache_path", lambda name: tmp_path)
    monkeypatch.setattr("bench.data.datasets.idx.download", pytest.fail)
    monkeypatch.delenv("BENCH_DATA_DIR", raising=False)
    whole = "{use: mnist, validation: null}"
    status, output = bench("run", "toy.yaml", "--set", f"dataset={whole}", "--dry-run")
    assert status == 0
    assert "55,000 to train, 5,000 to validate, 10,000 to test" in output
    assert "Estimated time: 0:00:00" not in output


@pytest.mark.slow
def test_tune_tries_each_learning_rate_and_scores_no_test_image(bench, toy):
    status, output = bench("tune", "toy.yaml", "--inline", "--lr", "1e-9", "--lr", "0.03")
    assert (status, len(re.findall(r"│ 0.03 │ [\d.]+% │ \* │", output))) == (0, 2)
    assert not (toy.out / ".store" / "measured").exists()
    assert not (toy.folder / "toy.tuned.json").exists()
    status, output = bench("tune", "toy.yaml", "--inline", "--model", "c", "--write")
    assert (status, "unknown model 'c'" in output) == (2, True)


@pytest.mark.slow
def test_a_narrow_terminal_cuts_nothing_from_the_table_of_candidates(bench, monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    status, output = bench("tune", "toy.yaml", "--inline", "--lr", "1e-9", "--lr", "0.03")
    assert (status, "┃" in output, "…" in output) == (0, True, False)


@pytest.mark.slow
def test_a_second_run_never_imports_ray_and_a_report_never_torch(toy, run):
    run()
    script = "import sys, bench; bench.run('toy.yaml', quiet=True); print('ray' in sys.modules)"
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    assert (
        subprocess.check_output([sys.executable, "-c", script], cwd=toy.folder).strip() == b"False"
    )
    (toy.run_folder / "report.html").unlink()
    status, imports = toy.bench("report", toy.run_folder, env=environment)
    assert (status, (toy.run_folder / "report.html").exists()) == (0, True)
    assert {"matplotlib", "torch", "ray"} & set(imports.split()) == {"matplotlib"}


@pytest.mark.slow
def test_the_command_that_a_report_prints_gives_the_same_results(toy, bench):
    changes = "--set", "conditions.noisy={levels: [0.25], called: 'grainy bars'}", "--seeds", "1"
    assert bench("run", "toy.yaml", *changes, "--first-seed", "7", "--inline")[0] == 0
    (printed,) = re.findall("^bench run .*", (toy.run_folder / "report.md").read_text(), re.M)
    assert bench(*shlex.split(printed)[1:], "--inline", "--out", "again")[0] == 0
    assert toy.metrics(toy.folder / "again") == toy.metrics()
