import multiprocessing
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest
from markdown_it import MarkdownIt

from bench.report.blocks import AnswerCard, Heading, Items, Table
from bench.report.build import write_report
from bench.report.figures import batch, export
from bench.report.render import markdown
from bench.report.render.page import MARKDOWN_ONLY
from bench.report.sections import report_page
from bench.store.run_folder import read_run, write_run
from tests.bench.report.synthetic import NASTY, synthetic_run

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
    """One model, one seed, no claims, no images and only `clean`."""
    folder = tmp_path_factory.mktemp("lone")
    run = synthetic_run(models=["capsnet"], seeds=1, conditions={}, extras=True)
    write_run(folder, replace(run, samples=[]), "")
    write_report(folder, read_run(folder))
    return folder


@pytest.mark.slow
def test_a_copied_run_rebuilds_to_the_same_bytes_without_torch_or_ray(lone_report, tmp_path):
    copy = tmp_path / "copy"
    outputs = shutil.ignore_patterns("report.*", "figures", "tables")
    shutil.copytree(lone_report, copy, ignore=outputs)
    (tmp_path / "matplotlibrc").write_text("font.size: 20\nlines.solid_joinstyle: miter\n")
    elsewhere = {"PYTHONHASHSEED": "1", "MATPLOTLIBRC": str(tmp_path), "TZ": "Asia/Tokyo"}
    subprocess.run([sys.executable, "-c", REBUILD, copy], env=os.environ | elsewhere, check=True)
    assert contents(copy) == contents(lone_report)


@pytest.mark.slow
def test_markdown_only_leaves_the_data_the_markdown_and_its_figures(lone_report, tmp_path):
    copy = shutil.copytree(lone_report, tmp_path / "copy")
    assert write_report(copy, read_run(copy), formats=MARKDOWN_ONLY) == copy / "report.md"
    generated = re.compile(r".*\.(html|pdf)|tables/.*")
    assert set(contents(copy)) == {n for n in contents(lone_report) if not generated.fullmatch(n)}
    links = re.findall(r"\]\((.*?)\)", (copy / "report.md").read_text("utf-8"))
    assert links
    assert all((copy / link).is_file() for link in links)


@pytest.mark.slow
def test_figures_are_pdfs_with_embedded_truetype_fonts(lone_report):
    pdfs = list((lone_report / "figures").glob("*.pdf"))
    assert pdfs
    for pdf in pdfs:
        assert b"/FontFile2" in pdf.read_bytes()
        assert b"/Type3" not in pdf.read_bytes()


@pytest.mark.slow
def test_a_rebuild_drops_only_its_own_old_files(lone_report, tmp_path):
    folder = shutil.copytree(lone_report, tmp_path / "run")
    (folder / "figures/mine.png").write_text("the user's")
    write_report(folder, synthetic_run(failed=["capsnet", "cnn"]))
    assert [path.name for path in (folder / "figures").iterdir()] == ["mine.png"]
    assert not (folder / "tables/published.tex").exists()


@pytest.mark.slow
def test_the_markdown_links_every_export_and_no_file_strays(awkward_report):
    text = (awkward_report / "report.md").read_text("utf-8")
    exports = {name for name in contents(awkward_report) if "/" in name}
    assert set(re.findall(r"\]\(((?:figures|tables)/.*?)\)", text)) == exports
    assert list(awkward_report.parent.iterdir()) == [awkward_report]


@pytest.mark.slow
def test_the_csv_holds_numbers_and_no_formula(awkward_report, awkward_run):
    table = pd.read_csv(awkward_report / "tables/verdicts.csv")
    expected = [float("nan") if v.estimate is None else v.estimate for v in awkward_run.verdicts]
    assert list(table.estimate) == pytest.approx(expected, rel=1e-5, nan_ok=True)
    assert "'=1+1" in set(table.baseline)


def test_every_answer_comes_before_any_table(awkward_run):
    blocks = report_page(awkward_run).blocks
    opening = blocks[: [type(block) for block in blocks].index(Table)]
    cards = [(block.word, block.sentence) for block in opening if isinstance(block, AnswerCard)]
    assert cards == [(answer.answer, answer.sentence) for answer in awkward_run.answers]


def test_names_are_text_in_the_markdown_and_other_data_is_never_called_digits(awkward_run):
    text = markdown.render(report_page(awkward_run))
    inline = [t for t in MarkdownIt().enable("table").parse(text) if t.type == "inline"]
    children = [child for token in inline for child in token.children]
    tags = {child.content for child in children if child.type == "html_inline"}
    assert tags <= {"<wbr>", '<a id="claim-i-y">', '<a id="claim-posed">', "</a>"}
    assert set(NASTY) <= {child.content for child in children}
    assert "digit" not in text.lower()


def test_when_every_trial_fails_the_report_lists_the_causes_and_draws_nothing():
    page = report_page(synthetic_run(failed=["capsnet", "cnn"]))
    lists = {block.title: block.lines for block in page.blocks if isinstance(block, Items)}
    assert [line.split(": ")[1] for line in lists["Failed trials"]] == ["loss is NaN"] * 2
    assert not page.charts
    assert Heading("See for yourself", 2) not in page.blocks


def test_figures_drawn_side_by_side_are_those_drawn_in_turn(lone_report, monkeypatch):
    charts = list(report_page(read_run(lone_report)).charts)[:2]
    monkeypatch.setattr(batch, "usable_cores", lambda: 2)
    monkeypatch.setattr(batch, "active_count", lambda: 1)  # the test runner has threads
    drawn = batch.draw_all(charts, ["html"])
    assert len(drawn) == 2
    assert drawn == {chart: export.draw(chart, ["html"]) for chart in charts}
    monkeypatch.setattr(export, "draw", lambda *_: os.getpid())
    assert os.getpid() not in batch.draw_all(charts, ["html"]).values()
    with monkeypatch.context() as patch:
        patch.setattr(batch, "active_count", lambda: 2)
        assert set(batch.draw_all(charts, ["html"]).values()) == {os.getpid()}
    monkeypatch.setattr(export, "draw", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        batch.draw_all(charts, ["html"])
    assert not multiprocessing.active_children()
