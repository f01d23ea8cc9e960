import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

import bench
from bench.cli.app import app

pytestmark = pytest.mark.slow

PAGE = (Path(__file__).parents[3] / "docs" / "workbench.md").read_text("utf-8")


def test_the_page_runs_as_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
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
