"""A run folder as a read-only store."""

import json
import os
import shutil
from dataclasses import replace
from types import SimpleNamespace
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import numpy as np
import pytest

import bench
from bench.errors import BadInput
from bench.report import method
from bench.report.index import Index
from bench.runner.checks.borrowing import match_references
from bench.runner.checks.reuse import match_store
from bench.runner.planning import guard_for
from bench.runner.references import open_references
from bench.runner.settings import read_settings
from bench.scoring.readings import Outcome, Readings
from bench.store.records import Record, Store, decode, encode, reading_key
from bench.store.reference import open_reference
from bench.suite.file import open_suite
from results import ship
from tests.bench.toy import Toy

pytestmark = pytest.mark.slow

SMALL = ["train.epochs=1"]


def go(toy, out, *sets, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("bench.runner.api.write_report", lambda folder, run: None)
        return bench.run(toy.suite, set=[*SMALL, *sets], out=out, inline=True, **options)


def offered(plan, folder):
    """The seeds that a folder can give to a plan, by model, and the warnings."""
    said = []
    display, store = SimpleNamespace(warn=said.append), Store(folder / "empty")
    trials = match_references(plan, [open_reference(folder, "theirs")], store, display).trials
    return sorted(f"{t.loan.trial.model}{t.seed}" for t in trials.values()), " ".join(said)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Toy(tmp_path_factory.mktemp("project"))


@pytest.fixture(scope="module")
def whole(project):
    return go(project, project.folder / "whole")


@pytest.fixture(scope="module")
def plan(project):
    plan = project.plan(open_suite(project.suite, sets=SMALL))
    return match_store(plan, Store(project.out), guard_for(plan.suite, project.settings()[1]))


@pytest.fixture
def copy(whole, tmp_path):
    return shutil.copytree(whole.folder, tmp_path / "theirs")


def edit(folder, change):
    run = json.loads((folder / "run.json").read_text())
    change(run)
    (folder / "run.json").write_text(json.dumps(run))


def test_two_halves_give_the_whole_run_and_train_nothing(project, whole, tmp_path, capsys):
    halves = [go(project, tmp_path / f"half{n}", seeds=1, first_seed=n).folder for n in (0, 1)]
    for half in halves:
        shutil.rmtree(half.parents[1] / ".store")
        (half / "sources" / "models.py").write_text("raise SystemExit(1)")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    project.steps()
    capsys.readouterr()
    in_suite = f"reference={os.path.relpath(halves[0], project.folder)}"
    pooled = go(project, tmp_path / "pooled", in_suite, reference=halves[1])
    assert "4 stored, 0 to train" in capsys.readouterr().out.splitlines()[0]
    assert project.steps() == []
    for name in ("metrics.csv", "exhibits.json", "suite.yaml"):
        ours, theirs = ((r.folder / name).read_text() for r in (pooled, whole))
        assert ours.partition("paths_from")[0] == theirs.partition("paths_from")[0]
    apart_from_command = [[a.updated(command="") for a in r.run.answers] for r in (pooled, whole)]
    assert apart_from_command[0] == apart_from_command[1]
    assert pooled.examples().equals(whole.examples())
    assert all(path.read_bytes() == content for path, content in before.items())

    trials = pooled.run.summary.trials
    assert {(t.seed, t.reference) for t in trials} == {(n, f"half{n}/toy/quick") for n in (0, 1)}
    assert "seed 1 of a and b" in method.provenance(Index(pooled.run))[-1]
    assert str(tmp_path) not in pooled.run.summary.provenance.model_dump_json()
    with pytest.raises(BadInput, match="came from the reference half0/toy/quick"):
        pooled.model("a")
    store = Store(tmp_path / "pooled" / ".store")
    assert not any("metrics" in info for info in store.infos("measured"))


def test_halves_of_the_models_give_the_whole_run_too(project, whole, tmp_path):
    halves = [go(project, tmp_path / name, f"only={name}").folder for name in "ab"]
    project.steps()
    pooled = go(project, tmp_path / "pooled", reference=halves)
    assert project.steps() == []
    assert pooled.metrics.equals(whole.metrics)
    assert list(pooled.answers.sentence) == list(whole.answers.sentence) != []


def rewrite(folder, whole, change, compression=ZIP_DEFLATED):
    """Change the first trial's clean accuracy, and give it a checksum that fits."""
    trial, test = whole.run.summary.trials[0], whole.run.summary.regimes[0].tests[0]
    assert (trial.model, trial.seed, test.metrics) == ("a", 0, ["accuracy"])
    key = reading_key(trial.key, trial.weights, test.identity)
    with (
        ZipFile(whole.folder / "readings.zip") as old,
        ZipFile(folder / "readings.zip", "w") as new,
    ):
        for name in old.namelist():
            if key not in name:
                new.writestr(name, old.read(name))
            elif changed := change(decode(key, old.read(name), folder)):
                new.writestr(name, encode(key, changed), compression)


def test_a_trial_that_lacks_one_reading_is_trained_and_measured_anew(project, whole, copy):
    rewrite(copy, whole, lambda record: None)
    edit(copy, lambda run: run["trials"][0]["training"].update(seconds=1e6))
    project.steps()
    result = go(project, copy.parent / "out", reference=[copy, copy])
    assert project.trained() == ["a"]
    assert [bool(t.reference) for t in result.run.summary.trials] == [False, True, True, True]
    assert result.trial("a").training.seconds < 1e6
    assert result.metrics.equals(whole.metrics)
    assert len(result.run.summary.provenance.references) == 1


def values(array):
    return lambda record: Record(record.info, {"accuracy": array})


def info(**changes):
    return lambda record: Record(record.info | changes, record.arrays)


@pytest.mark.parametrize(
    "change",
    [
        values(np.ones(59, np.float32)),
        values(np.full(60, np.inf, np.float32)),
        values(np.ones(60, np.int8)),
        lambda record: Record(
            record.info, {**record.arrays, "bomb": np.zeros(17 * 2**20, np.uint8)}
        ),
        lambda record: Record([], record.arrays),
        info(metrics=[]),
        info(metrics=["accuracy", "accuracy"]),
        info(chance={"accuracy": float("nan")}),
        info(warning="\ud800"),
        info(fingerprint=7),
    ],
)
def test_a_forged_reading_costs_only_its_own_trial(plan, whole, copy, change):
    rewrite(copy, whole, change)
    trials, said = offered(plan, copy)
    assert trials == ["a1", "b0", "b1"]
    assert "not used for a: some of its readings are damaged" in said


def test_a_reading_whose_size_cannot_be_limited_is_not_unpacked(plan, whole, copy):
    rewrite(copy, whole, lambda record: record, ZIP_BZIP2)
    assert offered(plan, copy)[0] == ["a1", "b0", "b1"]


def each(part, **changes):
    return lambda run: [entry.update(changes) for entry in part(run)]


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (each(lambda run: run["trials"], revisions={"CapsNet": 2}), "another revision"),
        (each(lambda run: run["trials"], revisions={"x": 2}, key="0"), "another revision"),
        (each(lambda run: run["provenance"]["fingerprints"], values={}), "computes something else"),
        (lambda run: run["provenance"].pop("fingerprints"), "computes something else"),
    ],
)
def test_another_revision_or_behaviour_is_named_and_not_used(plan, copy, change, why):
    edit(copy, change)
    trials, said = offered(plan, copy)
    assert trials == []
    assert why in said


@pytest.mark.parametrize(
    ("setting", "why"),
    [
        ("dataset.validation=18", "other data (the training images"),
        ("dataset.test_size=30", "other data (the test images"),
        ("train.lr=0.01", "another train.lr"),
        ("conditions.noisy.levels=[0.25]", "lacks a reading of accuracy under 'noisy'"),
        ("first_seed=7", "other seeds"),
    ],
)
def test_other_data_or_settings_are_named_and_not_used(project, whole, setting, why):
    trials, said = offered(
        project.plan(open_suite(project.suite, sets=[*SMALL, setting])), whole.folder
    )
    assert trials == []
    assert why in said


def test_a_trial_is_found_whatever_the_plug_in_computed_earlier_in_this_store(plan, whole):
    arms = {name: replace(a, spec=replace(a.spec, variant=1)) for name, a in plan.arms.items()}
    assert offered(replace(plan, arms=arms), whole.folder) == (["a0", "a1", "b0", "b1"], "")


def as_pipe(path):
    path.unlink()
    os.mkfifo(path)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "theirs does not exist"),
        (lambda f: (f / "run.json").unlink(), "not a run folder"),
        (lambda f: (f / "run.json").write_text("[" * 10**5), "run.json is damaged"),
        (lambda f: edit(f, lambda run: run.update(format=2)), "holds no readings"),
        (lambda f: edit(f, lambda run: run.update(format=99)), "newer release"),
        (lambda f: edit(f, lambda run: run["trials"][0]["training"].update(flops=-1)), "trials.0"),
        (lambda f: (f / "readings.zip").unlink(), "has no readings.zip"),
        (lambda f: (f / "readings.zip").write_bytes(b"PK"), "readings.zip is damaged"),
        (lambda f: as_pipe(f / "readings.zip"), "not a plain file"),
    ],
)
def test_a_folder_that_cannot_serve_is_refused(project, copy, damage, message):
    damage(copy)
    settings = read_settings(project.out, inline=True, reference=copy)
    with pytest.raises(BadInput, match=f"--reference: .*{message}"):
        open_references(open_suite(project.suite), settings, project.settings()[1])


@pytest.mark.parametrize("typed", ["{a: b}", "[[a]]", "true", "''"])
def test_a_reference_that_is_no_name_is_refused(project, typed):
    with pytest.raises(BadInput, match=r"reference.*expected a run folder"):
        open_references(open_suite(project.suite, sets=[f"reference={typed}"]), *project.settings())


def test_force_uses_no_reference(project, whole):
    file = open_suite(project.suite, sets=[f"reference={whole.folder}"])
    assert len(open_references(file, *project.settings())) == 1
    assert open_references(file, *project.settings(), force=True) == []


def test_a_shipped_name_gives_the_same_values_at_its_profile(
    project, plan, whole, copy, monkeypatch
):
    def shipped(profile):
        sets = ["reference=Variants"]
        file = replace(open_suite(project.suite, sets=sets), profile=profile)
        return open_references(file, *project.settings())

    package = copy.parent / "references"
    monkeypatch.setattr("bench.suite.shipped.REFERENCES", package)
    edit(copy, lambda run: run.update(suite="variants"))
    with monkeypatch.context() as patch:
        patch.setattr(ship, "MOST_BYTES", 1000)
        with pytest.raises(SystemExit, match="past the limit"):
            ship.ship([copy], package)
    with pytest.raises(BadInput, match="no readings of 'variants' ship with this package"):
        shipped("quick")
    ship.ship([copy], package)
    with pytest.raises(BadInput, match="at the profile smoke, only at quick"):
        shipped("smoke")
    store, arm = Store(package / "empty"), plan.arms["b", "plain"]
    trials = match_references(plan, shipped("quick"), store, project.settings()[1]).trials
    trial = trials[arm.key(0), 0]
    readings = Readings(plan, store).adding([Outcome([arm], 0, trial)])
    (reading,) = readings.of(arm, "noisy", 1, "accuracy")
    assert list(reading.values["accuracy"]) == list(whole.examples("b", level=1, seed=0).value)
    assert (len(trials), trial.reference) == (4, "variants")
    assert readings.of(arm, "noisy", 1, "answers") == []
