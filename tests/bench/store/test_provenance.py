import subprocess

import pytest

from bench.runner.provenance import code_version, suite_commit
from bench.store.provenance import Commit
from bench.suite.shipped import shipped_suites


def commit(root, *names):
    """Write these files into a new or existing repository, commit them, and return the hash."""
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(name)
    git = ["git", "-C", root, "-c", "user.name=t", "-c", "user.email=t@example.org"]
    for command in (["init", "-q"], ["add", *names], ["commit", "--no-gpg-sign", "-qm", "Add"]):
        subprocess.run([*git, *command], check=True)
    return subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()


@pytest.mark.parametrize("changed", ["s.yaml", "parent.yaml", "parent.tuned.json", "s.tuned.json"])
def test_a_suite_is_modified_if_it_or_a_parent_or_a_saved_choice_is(tmp_path, changed):
    added = commit(tmp_path, "s.yaml", "parent.yaml", "parent.tuned.json")
    commit(tmp_path, "unrelated.txt")
    files = [shipped_suites()["robustness"], tmp_path / "parent.yaml", tmp_path / "s.yaml"]
    (tmp_path / "unrelated.txt").write_text("edited")
    assert suite_commit(files) == Commit(commit=added, modified=False)
    (tmp_path / changed).write_text("edited")
    assert suite_commit(files) == Commit(commit=added, modified=True)


def test_a_suite_that_git_does_not_track_has_no_commit(tmp_path):
    (tmp_path / "s.yaml").write_text("")
    assert suite_commit([tmp_path / "s.yaml"]) == Commit()
    commit(tmp_path, "other.yaml")
    assert suite_commit([tmp_path / "s.yaml"]) == Commit()


def test_the_code_has_a_commit_only_if_it_runs_from_its_checkout(tmp_path):
    head = commit(tmp_path, "bench/__init__.py", "models/a.py", "venv/bench/__init__.py", "notes")
    assert code_version(tmp_path / "venv" / "bench").commit is None
    (tmp_path / "notes").write_text("edited")
    found = code_version(tmp_path / "bench")
    assert (found.commit, found.modified) == (head, False)
    (tmp_path / "models" / "new.py").write_text("")
    assert code_version(tmp_path / "bench").modified
