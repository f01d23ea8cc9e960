import re
from pathlib import Path

import pytest

import bench
from bench.tools.plugins.check import check, find

pytestmark = pytest.mark.slow

PAGE = Path(__file__).parents[4] / "docs" / "plugins.md"
FILES = dict(re.findall(r"```(?:python|yaml)\n# (\S+)\n(.*?)```", PAGE.read_text("utf-8"), re.S))


@pytest.fixture
def folder(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path


def test_the_page_has_a_working_example_of_each_kind(folder):
    refs = [find(f"{folder}/{use}") for use in re.findall(r'"(\w+\.py:\w+)"', FILES["all.yaml"])]
    assert {ref.kind for ref in refs} == {"dataset", "routing", "model", "perturbation", "metric"}
    assert {finding.status for ref in refs for finding in check(ref)} == {"ok"}


def test_the_pages_suite_runs_and_its_models_learn(folder):
    result = bench.run(folder / "all.yaml", out=folder / "results", inline=True)
    assert result.metrics.query("condition == 'clean'").value.min() > 0.9
    assert result.verdicts.verdict.item() != "untested"
    assert "digit" not in (result.folder / "report.md").read_text("utf-8").lower()
    assert result.model("top-two").capsules[-1].routing.keep == 2
