import re
from pathlib import Path

from bench.report.readme import CLAIMS, END, START, readme_with_scoreboard
from bench.store.run_folder import read_run
from bench.suite.file import open_suite
from bench.suite.read import read_suite

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text(encoding="utf-8")
RUNS = {path.parent: read_run(path.parent) for path in ROOT.glob("results/reference/*/*/run.json")}


def test_the_table_is_the_one_that_the_reference_results_give():
    assert readme_with_scoreboard(ROOT / "README.md", RUNS) == README


def test_every_claim_has_a_reference_verdict_with_an_interval():
    ids = [f"{v.id}-" for run in RUNS.values() for v in run.verdicts if v.low is not None]
    assert [claim for claim in CLAIMS if not any(i.startswith(f"{claim}-") for i in ids)] == []


def test_the_readme_is_short_and_has_no_result_outside_its_table():
    prose = re.sub(f"{START}.*{END}", "", README, flags=re.DOTALL)
    assert len(README.encode()) < 9000
    assert re.findall(r"\d+\.\d+|\d ?%", prose) == ["3.11"]


def test_every_link_of_the_manual_leads_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "results/reference/scoreboard.md"]
    for page in pages:
        inline = re.sub(r"(?m)^\[\w+\]: (\S+)$", r"](\1)", page.read_text("utf-8"))
        for path, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", inline):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M) if anchor else [""]
            slugs = [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
            assert anchor in slugs, (page.name, path, anchor)


def test_a_reference_answer_is_of_its_suites_claims_and_rates_as_they_stand():
    for run in (run for run in RUNS.values() if run.answers):
        suite = read_suite(open_suite(run.summary.suite, run.summary.profile))
        margins = {v.claim: v.margin for v in run.verdicts if v.role == "rival"}
        assert margins == {claim.id: claim.margin for claim in suite.claims}
        for trial in run.summary.trials:
            assert trial.recipe["lr"] == suite.regimes[trial.regime].recipes[trial.model].lr


def test_the_reference_results_are_small_and_hold_no_weights():
    files = [path for path in (ROOT / "results" / "reference").rglob("*") if path.is_file()]
    assert 0 < sum(path.stat().st_size for path in files) < 20_000_000
    assert not [path for path in files if path.suffix == ".safetensors"]
