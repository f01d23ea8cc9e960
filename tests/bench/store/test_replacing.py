"""A run folder is replaced whole or not at all, and nothing in it is lost."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count, pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.errors import BadInput
from bench.store.files import write_whole
from bench.store.places import home_of, store_of
from bench.store.replacing import check_replaceable, locked, recover, remove_run, replacing

USERS_FILES = {"notes.txt": "a", "figures/mine.png": "b", "sources/mine.py": "c", "x/y/z": "d"}


def files_of(name, started="2030-01-02T03:04:05+00:00", curves=False):
    """The files of a made-up run. Two runs of one name differ only in when they started."""
    provenance = {"started": started, "sources": {f"{name}.py": ""}}
    files = {
        "run.json": json.dumps({"failures": [], "provenance": provenance}),
        "report.md": f"![](figures/{name}.png)",
        f"figures/{name}.png": name,
        f"sources/{name}.py": name,
    }
    files |= dict.fromkeys(["suite.yaml", "verdicts.json", "metrics.csv", "report.html"], name)
    return files | ({f"tensorboard/a/events.out.tfevents.{started[:4]}": name} if curves else {})


def fill(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def contents(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in paths}


def moved(files, stamp="2030-01-02_03-04-05"):
    return {f"earlier/{stamp}/{name}": text for name, text in files.items()}


def replace_with(folder, files):
    with replacing(folder) as swap:
        fill(swap.draft, files)
    return swap.earlier


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "out" / ".store").mkdir(parents=True)
    return tmp_path / "out" / "suite" / "quick"


def test_another_run_moves_the_earlier_one_aside_and_the_users_files_stay(folder):
    assert replace_with(folder, files_of("one", curves=True)) is None
    fill(folder, USERS_FILES)
    earlier = replace_with(folder, files_of("two"))
    assert contents(folder) == files_of("two") | USERS_FILES | moved(files_of("one", curves=True))
    assert (home_of(earlier), store_of(earlier).root) == (folder, folder.parents[1] / ".store")
    assert list(folder.parent.iterdir()) == [folder]


@pytest.mark.parametrize("curves", [False, True])
def test_an_identical_rerun_leaves_no_copy_and_one_set_of_curves(folder, curves):
    first, again = files_of("one", curves=True), files_of("one", "2031-01-01T00:00:00", curves)
    replace_with(folder, first)
    assert replace_with(folder, again) is None
    assert contents(folder) == (again if curves else first | again)


@pytest.mark.slow
@settings(max_examples=12)
@given(st.lists(st.sampled_from(["a", "b", "c"]), min_size=1, max_size=4))
def test_every_run_that_differs_from_the_next_is_kept(tmp_path_factory, names):
    folder = tmp_path_factory.mktemp("out") / "suite" / "quick"
    for name in names:
        replace_with(folder, files_of(name))
    kept = [contents(path) for path in sorted(folder.glob("earlier/*"))]
    assert kept == [files_of(a) for a, b in pairwise(names) if a != b]


class Killed(BaseException):
    pass


def kill_at(patch, step):
    """From that change to the disk on, every change fails, so that no clean-up can run either."""
    changes = count()

    def dying(real):
        def call(*arguments, **options):
            if next(changes) >= step:
                raise Killed
            return real(*arguments, **options)

        return call

    for name in ("rename", "mkdir", "rmdir", "unlink"):
        patch.setattr(os, name, dying(getattr(os, name)))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["one", "two"])
def test_a_kill_at_any_step_leaves_one_run_or_the_other(tmp_path, monkeypatch, name):
    old, new = files_of("one", curves=True), files_of(name, "2031-01-01T00:00:00")
    others = USERS_FILES | moved(files_of("zero"), "2020-01-01_00-00-00")
    before, after = old | others, (old if name == "one" else moved(old)) | new | others
    outcomes, finished = [], False
    while not finished:
        folder = tmp_path / str(len(outcomes)) / "suite" / "quick"
        fill(folder, before)
        with monkeypatch.context() as patch, suppress(Killed):
            kill_at(patch, len(outcomes))
            replace_with(folder, new)
            finished = True
        if folder.exists():  # no mix, even before any recovery
            assert any(run.items() - contents(folder).items() == set() for run in (old, new))
        with monkeypatch.context() as patch, suppress(Killed):
            kill_at(patch, 2)  # the recovery is killed too
            recover(folder)
        recover(folder)
        outcomes.append([before, after].index(contents(folder)))
        replace_with(folder, new)
        assert (contents(folder), list(folder.parent.iterdir())) == (after, [folder])
    assert outcomes == sorted(outcomes)
    assert min(outcomes.count(0), outcomes.count(1)) > 3


def test_an_error_while_the_draft_is_written_changes_nothing(folder):
    replace_with(folder, files_of("one"))
    with pytest.raises(BadInput, match="left as it was"):
        replace_with(folder, files_of("two") | {"run.json/inside": ""})
    assert (contents(folder), list(folder.parent.iterdir())) == (files_of("one"), [folder])


def test_a_users_file_in_the_way_of_the_run_is_moved_aside_and_never_deleted(folder):
    replace_with(folder, files_of("one"))
    (folder / "report.html").unlink()
    fill(folder, {"report.html/thesis.tex": "years of work"})
    earlier = replace_with(folder, files_of("one"))
    assert (earlier / "report.html" / "thesis.tex").read_text() == "years of work"
    remove_run(earlier)
    assert contents(earlier) == {"report.html/thesis.tex": "years of work"}


def test_a_folder_that_is_a_link_stays_one(folder, tmp_path):
    fill(tmp_path / "disk" / "kept", files_of("one"))
    folder.parent.mkdir()
    folder.symlink_to(tmp_path / "disk" / "kept")
    earlier = replace_with(folder, files_of("two"))
    assert folder.is_symlink()
    assert contents(tmp_path / "disk" / "kept") == files_of("two") | moved(files_of("one"))
    assert store_of(folder).root == store_of(earlier).root == tmp_path / "out" / ".store"


def test_the_working_directory_and_the_permissions_follow_the_folder(folder, monkeypatch):
    replace_with(folder, files_of("one"))
    folder.chmod(0o750)
    monkeypatch.chdir(folder)
    replace_with(Path("../quick"), files_of("two"))
    assert (Path.cwd(), folder.stat().st_mode & 0o777) == (folder, 0o750)


def test_runs_that_end_together_are_all_kept_whole(folder):
    names = ["a", "b", "c", "d"]

    def finish(name):
        with locked(folder):  # the lock may be taken again by whoever holds it
            replace_with(folder, files_of(name))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(finish, names))
    runs = [folder, *folder.glob("earlier/*")]
    assert sorted((run / "suite.yaml").read_text() for run in runs) == names
    for run in runs:
        assert files_of((run / "suite.yaml").read_text()).items() <= contents(run).items()


def test_a_file_called_earlier_is_refused_before_the_run(folder):
    fill(folder, {"earlier": ""})
    with pytest.raises(BadInput, match="in the way"):
        check_replaceable(folder)


def test_a_whole_write_keeps_a_link_and_its_targets_permissions(tmp_path):
    target, link = tmp_path / "README.md", tmp_path / "link.md"
    target.write_text("old")
    target.chmod(0o640)
    link.symlink_to(target)
    write_whole(link, b"new")
    assert (link.is_symlink(), target.read_text()) == (True, "new")
    assert target.stat().st_mode & 0o777 == 0o640
