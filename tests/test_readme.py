import re
import runpy
from pathlib import Path

import pytest

from bench.store.run_folder import read_run
from bench.suite.file import open_suite
from bench.suite.read import read_suite

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text(encoding="utf-8")
REFERENCE = ROOT / "results" / "reference"


@pytest.mark.slow
def test_the_readme_and_the_index_have_what_the_reference_results_give():
    page = runpy.run_path(ROOT / "results/front_page.py")
    assert page["readme_text"]() == README
    assert page["finding"]() in (REFERENCE / "scoreboard.md").read_text("utf-8")


def test_the_index_has_every_reference_run():
    index = (REFERENCE / "scoreboard.md").read_text("utf-8")
    runs = {run.parent.relative_to(REFERENCE).as_posix() for run in REFERENCE.glob("*/*/run.json")}
    assert set(re.findall(r"\[The report\]\((.*)/report.md\)", index)) == runs


def test_the_readme_is_short_and_has_no_result_outside_its_generated_blocks():
    prose = re.sub(r"<!-- (\w+) -->.*<!-- /\1 -->", "", README, flags=re.DOTALL)
    assert len(prose.encode()) < 7000
    assert re.findall(r"\d+\.\d+|\d ?%", prose) == ["3.11", "3.14", "3.12"]


def anchors(page):
    text = page.read_text("utf-8")
    titles = re.findall(r"^#+ (.*)", text, re.M)
    slugs = [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
    return slugs + re.findall(r'^<a id="(.*?)">', text, re.M)


def test_every_link_of_the_manual_leads_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *REFERENCE.rglob("*.md")]
    for page in pages:
        inline = re.sub(r"(?m)^\[\w+\]: (\S+)$", r"](\1)", page.read_text("utf-8"))
        for path, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", inline):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            assert not anchor or anchor in anchors(target), (page.name, path, anchor)


@pytest.mark.slow
def test_a_reference_run_with_provenance_has_its_suites_present_claims_and_learning_rates():
    runs = [read_run(path.parent) for path in REFERENCE.glob("*/*/run.json")]
    for run in (run for run in runs if run.summary.provenance):
        suite = read_suite(open_suite(run.summary.suite, run.summary.profile))
        margins = {v.claim: v.margin for v in run.verdicts if v.role == "rival"}
        assert margins == {claim.id: claim.margin for claim in suite.claims}
        for trial in run.summary.trials:
            assert trial.recipe["lr"] == suite.regimes[trial.regime].recipes[trial.model].lr


def test_the_reference_results_are_small_and_hold_no_generated_page_but_markdown():
    files = [path for path in REFERENCE.rglob("*") if path.is_file()]
    assert 0 < sum(path.stat().st_size for path in files) < 20_000_000
    assert not [path for path in files if path.suffix in (".html", ".pdf", ".svg", ".tex")]
    assert {path.name for path in files if path.suffix == ".csv"} == {"metrics.csv"}
