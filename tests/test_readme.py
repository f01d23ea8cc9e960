from pathlib import Path

from bench.report.readme import CLAIMS, readme_with_scoreboard
from bench.store.run_folder import read_run

ROOT = Path(__file__).parents[1]
RUNS = {path.parent: read_run(path.parent) for path in ROOT.glob("results/reference/*/*/run.json")}


def test_the_scoreboard_is_the_one_that_the_reference_results_give():
    readme = ROOT / "README.md"
    assert readme.read_text(encoding="utf-8") == readme_with_scoreboard(readme, RUNS)


def test_every_claim_has_a_reference_verdict_with_an_interval():
    ids = [f"{v.id}-" for run in RUNS.values() for v in run.verdicts if v.low is not None]
    assert [claim for claim in CLAIMS if not any(i.startswith(f"{claim}-") for i in ids)] == []


def test_the_reference_results_are_small_and_hold_no_weights():
    files = [path for path in (ROOT / "results" / "reference").rglob("*") if path.is_file()]
    assert 0 < sum(path.stat().st_size for path in files) < 15_000_000
    assert not [path for path in files if path.suffix == ".safetensors"]
