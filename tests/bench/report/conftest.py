import os
import shutil

import pytest

from bench.report.build import write_report
from bench.store.run_folder import read_run, write_run
from tests.bench.report.synthetic import NASTY, synthetic_run


@pytest.fixture(scope="session")
def program():
    """The path of a program that a test needs. Only outside CI may it be absent."""

    def find(*names):
        path = next(filter(None, map(shutil.which, names)), None)
        if path is None and "CI" not in os.environ:
            pytest.skip(f"{names[0]} is not installed")
        assert path, f"CI needs {names[0]}"
        return path

    return find


@pytest.fixture(scope="session")
def awkward_report(tmp_path_factory):
    """A run folder with every kind of figure, failed models, and hostile names everywhere."""
    folder = tmp_path_factory.mktemp("awkward") / "run"
    run = synthetic_run(
        suite="<s>$u$ & ite",
        profile="smoke",
        models=NASTY,
        failed=["[red]", "a|b"],
        regimes={"plain": "", "<u>#2": "turned_by 45%"},
        classes=NASTY,
        image_shape=(3, 16, 28),
        conditions={
            "../<i>$y$": ([30, 90], ["accuracy"]),
            "posed": ([1], ["probe/first", "probe/$top_", "spread"]),
        },
        extras=True,
    )
    write_run(folder, run, "")
    write_report(folder, read_run(folder))
    return folder
