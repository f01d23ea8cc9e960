import os
import re
import shutil
import subprocess
import sys
from html import escape

import pandas as pd
import pytest
from markdown_it import MarkdownIt

from bench.report.build import write_report
from bench.store.run_folder import read_run, write_run
from tests.bench.report.synthetic import synthetic_run

REBUILD = """
import sys
from pathlib import Path
from bench.cli.report import report
report([Path(sys.argv[1])])
assert not {"torch", "ray", "bench_models"} & set(sys.modules)
"""


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture(scope="module")
def lone_report(tmp_path_factory):
    """One model, one seed, no claims and only `clean`."""
    folder = tmp_path_factory.mktemp("lone")
    write_run(folder, synthetic_run(models=["capsnet"], seeds=1, conditions={}, extras=True), "")
    write_report(folder, read_run(folder))
    return folder


def test_a_copied_run_rebuilds_to_the_same_bytes_without_torch_or_ray(lone_report, tmp_path):
    copy = tmp_path / "copy"
    outputs = shutil.ignore_patterns("report.*", "figures", "tables")
    shutil.copytree(lone_report, copy, ignore=outputs)
    (tmp_path / "matplotlibrc").write_text("font.size: 20\nlines.solid_joinstyle: miter\n")
    elsewhere = {"PYTHONHASHSEED": "1", "MATPLOTLIBRC": str(tmp_path), "TZ": "Asia/Tokyo"}
    subprocess.run([sys.executable, "-c", REBUILD, copy], env=os.environ | elsewhere, check=True)
    assert contents(copy) == contents(lone_report)


def test_without_pdfs_the_report_loses_them_and_their_links_and_nothing_else(lone_report, tmp_path):
    copy = shutil.copytree(lone_report, tmp_path / "copy")
    write_report(copy, read_run(copy), pdf=False)
    link = rb' \[PDF\]\(.*?\)|<a href="[^"]*">PDF</a> \xc2\xb7 '
    before = contents(lone_report)
    assert any(name.endswith(".pdf") for name in before)
    assert contents(copy) == {
        name: re.sub(link, b"", data) for name, data in before.items() if not name.endswith(".pdf")
    }


def test_one_seed_is_shown_with_no_interval_beside_the_published_error(lone_report):
    text = (lone_report / "report.md").read_text("utf-8")
    assert "| Theirs | 99.75% | 0.25% | A paper |" in text
    assert "Published: other data, sizes or training" in text
    assert "one seed has no interval" in text
    assert "±" not in text


def test_the_markdown_links_every_export_and_no_file_strays(awkward_report):
    text = (awkward_report / "report.md").read_text("utf-8")
    exports = {name for name in contents(awkward_report) if "/" in name}
    assert set(re.findall(r"\]\(((?:figures|tables)/.*?)\)", text)) == exports
    assert list(awkward_report.parent.iterdir()) == [awkward_report]


def test_figures_are_pdfs_with_embedded_truetype_fonts(lone_report):
    pdfs = list((lone_report / "figures").glob("*.pdf"))
    assert pdfs
    for pdf in pdfs:
        assert b"/FontFile2" in pdf.read_bytes()
        assert b"/Type3" not in pdf.read_bytes()


def test_the_csv_holds_numbers_and_no_formula(awkward_report):
    run = read_run(awkward_report)
    table = pd.read_csv(awkward_report / "tables/verdicts.csv")
    expected = [float("nan") if v.estimate is None else v.estimate for v in run.verdicts]
    assert list(table.estimate) == pytest.approx(expected, rel=1e-5, nan_ok=True)
    assert "'=1+1" in set(table.baseline)
    answers = pd.read_csv(awkward_report / "tables/answers.csv")
    assert list(answers.id) == [answer.id for answer in run.answers]


def test_the_markdown_opens_with_the_answers(awkward_report):
    text = MarkdownIt().enable("table").render((awkward_report / "report.md").read_text("utf-8"))
    opening = text.partition("The comparisons")[0]
    assert all(escape(a.sentence) in opening for a in read_run(awkward_report).answers)
    assert "<table>" not in opening


def test_other_data_is_never_called_digits(awkward_report):
    for name, content in contents(awkward_report).items():
        if name.endswith((".html", ".md", ".tex", ".csv")):
            assert b"digit" not in content.lower(), name


def test_when_every_trial_fails_the_report_says_why_and_drops_only_its_own_old_files(
    lone_report, tmp_path
):
    folder = shutil.copytree(lone_report, tmp_path / "run")
    (folder / "figures/mine.png").write_text("the user's")
    page = write_report(folder, synthetic_run(failed=["capsnet", "cnn"])).read_text("utf-8")
    assert "No trial finished" in page
    assert "cnn, seeds 0, 1 and 2: loss is NaN" in page
    assert [path.name for path in (folder / "figures").iterdir()] == ["mine.png"]
    assert not (folder / "tables/published.tex").exists()
