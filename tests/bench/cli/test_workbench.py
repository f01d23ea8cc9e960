import re
import shlex
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

import bench
from bench.cli.app import app
from bench.report.figures.chart import Chart
from bench.report.sections import report_page

pytestmark = pytest.mark.slow

PAGE = (Path(__file__).parents[3] / "docs" / "workbench.md").read_text("utf-8")


def without_figures(*arguments):
    """Drawing takes longer than all the trials, and has tests of its own."""
    page = report_page(*arguments)
    return replace(page, blocks=[block for block in page.blocks if not isinstance(block, Chart)])


def test_the_page_runs_as_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("bench.report.build.report_page", without_figures)
    for kind, text in re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL):
        if named := re.match(r"# (\S+)\n", text):
            Path(named[1]).write_text(text, "utf-8")
        elif kind == "sh":
            for line in text.splitlines():
                done = CliRunner().invoke(app, shlex.split(line)[1:], catch_exceptions=False)
                assert done.exit_code == 0, done.output
        elif kind == "python":
            exec(text, {})
        else:
            table = Path(re.search(r"\\input{(.*)}", text)[1]).read_text("utf-8")
    result = bench.load("results/tempered/smoke")
    assert list(result.answers.id) == ["decided", "robust"]
    assert all(f"{a.id} & {a.answer}" in table for a in result.run.answers)
    assert all(model.tuned for model in result.run.summary.models)
    assert result.run.summary.masking
    placed = bench.load("results/place/smoke")
    assert "**tempered** (new)" in (placed.folder / "report.md").read_text("utf-8")
    assert {one.model for one in placed.run.summary.trials if not one.reference} == {"tempered"}
