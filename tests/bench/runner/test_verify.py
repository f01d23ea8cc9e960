import json
import shutil
from zipfile import ZipFile

import numpy as np
import pytest
from typer.testing import CliRunner

import bench
from bench.cli.app import app
from bench.errors import BadInput
from bench.runner.verify import verify
from bench.store.records import Record, decode, encode, reading_key
from tests.bench.toy import Toy

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    toy = Toy(tmp_path_factory.mktemp("theirs"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("bench.runner.api.write_report", lambda folder, run: None)
        sets = ["train.epochs=1", "models.b=null", "claims=null", "rank={under: noisy}"]
        return bench.run(toy.suite, set=sets, out=toy.out, inline=True)


@pytest.fixture
def submitted(made, toy, monkeypatch):
    """The folder alone, on a machine that has the data and other plug-ins of the same names."""
    monkeypatch.chdir(toy.folder)
    toy.write("models.py", "raise SystemExit(1)")
    return shutil.copytree(made.folder, toy.folder / "submitted")


def command(*arguments):
    return CliRunner().invoke(app, ["verify", *map(str, arguments)], catch_exceptions=False)


def test_an_honest_folder_passes_with_its_own_plug_ins_and_is_not_changed(submitted):
    before = sorted(submitted.parent.rglob("*"))
    done = command(submitted, "--run-code", "--inline")
    assert (done.exit_code, "bit for bit" in done.output) == (0, True), done.output
    assert sorted(submitted.parent.rglob("*")) == before


def test_no_code_runs_without_consent(submitted):
    (submitted / "sources" / "models.py").write_text("open('ran', 'w')")
    with pytest.raises(BadInput, match="--run-code"):
        command(submitted)
    assert not (submitted.parent / "ran").exists()


def test_other_code_than_that_which_trained_is_refused(submitted, toy):
    (submitted / "sources" / "utils.py").write_text("WIDTH = 9\n")
    with pytest.raises(BadInput, match="is not what the folder's suite and plug-ins make"):
        verify(submitted, None, None, *toy.settings())


def test_a_false_reading_and_a_false_size_are_found(made, submitted, toy):
    trial = made.trial("a", seed=1)
    test = next(t for t in made.run.summary.regimes[0].tests if t.level == 1 and t.metrics)
    key = reading_key(trial.key, trial.weights, test.identity)
    with ZipFile(made.folder / "readings.zip") as old:
        members = {name: old.read(name) for name in old.namelist()}
    name = next(name for name in members if key in name)
    perfect = {"accuracy": np.ones(60, np.float32)}
    members[name] = encode(key, Record(decode(key, members[name], submitted).info, perfect))
    with ZipFile(submitted / "readings.zip", "w") as new:
        for name, content in members.items():
            new.writestr(name, content)
    run = json.loads((submitted / "run.json").read_text())
    run["trials"][0]["training"]["parameters"] = 100
    (submitted / "run.json").write_text(json.dumps(run))

    assert verify(submitted, "a", 1, *toy.settings()).faults == [
        "the values in metrics.csv don't follow from the folder's readings",
        "the means in run.json don't follow from the folder's readings",
        "the rankings don't follow from the folder's readings",
        f"the folder counts 100 parameters, but there are {65 * 8 + 9 * 3}",
        "accuracy under noisy at level 1 is not repeated",
    ]
