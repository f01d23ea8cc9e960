import os
import shutil
from dataclasses import replace

import pytest

from bench.report.figures.chart import Chart
from bench.report.render.files import write_page
from bench.report.sections import report_page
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
def awkward_run():
    """A run with every kind of block, failed models, and hostile names everywhere."""
    return synthetic_run(
        suite="<s>$u$ & ite",
        profile="smoke",
        models=NASTY,
        failed=["[red]", "a|b"],
        regimes={"plain": "", "<u>#2": "rotated_by 45%"},
        classes=NASTY,
        image_shape=(3, 16, 28),
        conditions={
            "../<i>$y$": ([30, 90], ["accuracy"]),
            "posed": ([1], ["probe/first", "probe/$top_", "spread"]),
        },
        extras=True,
    )


@pytest.fixture(scope="session")
def awkward_report(awkward_run, tmp_path_factory):
    """Its run folder. Drawing is slow, so it has one figure of each kind of panel."""
    folder = tmp_path_factory.mktemp("awkward") / "run"
    write_run(folder, awkward_run, "")
    page = report_page(read_run(folder))
    kept = {type(b.panels[0]): b for b in reversed(page.blocks) if isinstance(b, Chart)}
    blocks = [b for b in page.blocks if not isinstance(b, Chart) or b in kept.values()]
    write_page(folder, replace(page, blocks=blocks))
    return folder
