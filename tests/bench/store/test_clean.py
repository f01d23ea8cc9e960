"""`bench clean` on the store of release 0.2, whose two run folders use different models."""

import shutil
from contextlib import closing

import pytest

import bench
from bench.cli.clean import clean
from bench.errors import BadInput
from bench.store.leases import Lease
from bench.store.places import store_of
from bench.store.records import Record, Store
from bench.store.replacing import replacing


@pytest.fixture
def out(released):
    out = released("release-0.2")
    clean(out, unused=True)  # the candidates of its tuning
    return out


def records(out):
    return set((out / ".store").rglob("*.safetensors"))


def needs(folder):
    summary = bench.load(folder).run.summary
    tests = [test.identity for regime in summary.regimes for test in regime.tests]
    return [trial.key for trial in summary.trials], tests


def test_only_what_no_run_folder_refers_to_is_removed(out):
    before, kept = records(out), bench.load(out / "second" / "quick")
    examples = kept.examples()
    shutil.rmtree(out / "changed")
    clean(out)
    clean(out, unused=True, earlier=True, stopped=True, dry_run=True)
    assert records(out) == before
    clean(out, unused=True)
    assert records(out) < before
    assert set(Store(out / ".store").keys("trained")) == set(needs(kept.folder)[0])
    assert kept.examples().equals(examples)


def test_an_earlier_run_is_kept_until_its_own_flag_removes_it(out):
    folder, before = out / "second" / "quick", records(out)
    examples = bench.load(folder).examples()
    with replacing(folder) as swap:
        shutil.copytree(out / "changed" / "quick", swap.draft, dirs_exist_ok=True)
    clean(out, unused=True, stopped=True)
    assert records(out) == before
    assert bench.load(swap.earlier).examples().equals(examples)
    clean(out, earlier=True)
    assert not (folder / "earlier").exists()
    assert set(Store(out / ".store").keys("trained")) == set(needs(folder)[0])


@pytest.mark.parametrize("ending", ["flag", "finished"])
def test_a_stopped_run_is_kept_until_it_finishes_or_is_given_up(out, ending):
    store, (trials, tests) = Store(out / ".store"), needs(out / "second" / "quick")
    store.put("checkpoint", "unfinished", Record({}))
    with closing(Lease(store.root)) as lease:
        lease.refer([*trials, "unfinished"], tests)
    shutil.rmtree(out / "second")
    before = records(out)
    clean(out, unused=True, earlier=True)
    assert len(before - records(out)) <= 3  # the labels of its test sets, which cost nothing
    assert store.has("checkpoint", "unfinished")
    assert set(trials) <= set(store.keys("trained"))
    if ending == "finished":
        with closing(Lease(store.root)) as lease:
            lease.refer([*trials, "unfinished"], tests)
            lease.finish()
    clean(out, unused=True, stopped=ending == "flag")
    assert not store.has("checkpoint", "unfinished")
    assert set(store.keys("trained")) == set(needs(out / "changed" / "quick")[0])


def test_weights_that_were_set_aside_stay_for_the_run_that_used_them(out):
    folder = out / "second" / "quick"
    store, trial = store_of(folder), bench.load(folder).run.summary.trials[0]
    store.set_aside(trial.key)
    store.put("trained", trial.key, Record({"weights": "newer"}))
    clean(out, unused=True)
    assert store.trained(trial.key, trial.weights).info["weights"] == trial.weights
    assert store.trained(trial.key, "newer").info["weights"] == "newer"


def test_a_run_folder_whose_swap_was_killed_or_that_is_a_link_counts(out, tmp_path):
    before = records(out)
    work = out / "second" / ".quick.swap"
    shutil.copytree(out / "changed" / "quick", work / "new")
    (out / "second" / "quick").rename(work / "old")
    (out / "changed" / "quick").rename(tmp_path / "elsewhere")
    (out / "changed" / "quick").symlink_to(tmp_path / "elsewhere")
    clean(out, unused=True)
    assert records(out) == before
    assert not work.exists()
    shutil.rmtree(tmp_path / "elsewhere")
    with pytest.raises(BadInput, match="links to nothing"):
        clean(out, unused=True)


def test_nothing_is_removed_under_a_running_job_or_beside_a_damaged_run(out):
    shutil.rmtree(out / "changed")
    before = records(out)
    with closing(Lease(out / ".store")) as lease:
        lease.take()
        with pytest.raises(BadInput, match="a run is using"):
            clean(out, unused=True)
    (out / "second" / "quick" / "run.json").write_text("{")
    with pytest.raises(BadInput, match="what that run needs is not known"):
        clean(out, unused=True)
    assert records(out) == before


def test_every_reading_is_kept_for_a_run_that_does_not_name_its_own(released):
    out = released("release-0.1")
    before = records(out)
    clean(out, unused=True)
    assert records(out) == before
