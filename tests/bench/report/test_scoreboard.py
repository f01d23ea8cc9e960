import pandas as pd
import pytest

from bench.cli.report import report
from bench.errors import BadInput
from bench.report.readme import readme_with_scoreboard
from bench.report.scoreboard import write_scoreboard
from bench.store.run_folder import write_run
from tests.bench.report.synthetic import answer, synthetic_run, verdict, with_claims, with_summary

BLANK = "Above\n<!-- scoreboard -->\nold\n<!-- /scoreboard -->\nBelow\n"


@pytest.fixture
def readme(tmp_path):
    (tmp_path / "README.md").write_text(BLANK)
    return tmp_path / "README.md"


def stored(folder, **changes):
    """A run whose report is quick to build, as it has no figures."""
    write_run(folder, with_summary(synthetic_run(failed=["capsnet", "cnn"]), **changes), "")
    return folder


def other_data():
    (regime,) = synthetic_run().summary.regimes
    data = regime.dataset.model_copy(update={"train": 55_000})
    return [regime.model_copy(update={"dataset": data})]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({}, None),
        ({"profile": "full"}, "Profiles differ: quick in toy (quick); full in b (full)."),
        ({"seeds": 5}, "Numbers of seeds differ: 3 in toy (quick); 5 in b (quick)."),
        ({"versions": {"torch": "2.12"}}, "Versions of torch differ: 2.11 in toy (quick); 2.12"),
        ({"regimes": other_data()}, "bugs (55,000 training, 500 test) in b (quick)"),
    ],
)
def test_a_scoreboard_says_when_runs_are_not_comparable(tmp_path, changes, reason):
    run = synthetic_run()
    write_scoreboard(
        tmp_path, {tmp_path / "a": run, tmp_path / "b": with_summary(run, suite="b", **changes)}
    )
    for suffix in ("html", "md", "tex"):
        text = (tmp_path / f"scoreboard.{suffix}").read_text("utf-8")
        assert ("not directly comparable" in text) == bool(reason)
        assert reason is None or reason in text


def test_the_command_rebuilds_each_run_and_gathers_them(tmp_path, readme, capsys):
    first, second = stored(tmp_path / "a"), stored(tmp_path / "b", seeds=5)
    report([first, second, first], out=tmp_path / "board", readme=readme)
    assert (first / "report.html").is_file()
    assert 'href="../a/report.html"' in (second / "report.html").read_text("utf-8")
    board = pd.read_csv(tmp_path / "board/scoreboard.csv")
    assert list(board.run) == ["toy (quick), run 1", "toy (quick), run 2"]
    assert list(pd.read_csv(tmp_path / "board/scoreboard-answers.csv").id) == ["rotated"] * 2
    assert "Numbers of seeds differ" in capsys.readouterr().out
    assert "| Claim |" in readme.read_text("utf-8")


def test_one_run_makes_no_scoreboard(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    report([stored(tmp_path / "a")])
    assert [path.name for path in tmp_path.iterdir()] == ["a"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (lambda at: {"run_dirs": [at / "a", at / "nowhere"]}, "nowhere: not a run folder"),
        (lambda at: {"readme": at / "absent.md"}, "absent.md: can't be read"),
        (lambda at: {"readme": at / "a/run.json"}, "Add the lines <!-- scoreboard -->"),
        (lambda at: {"out": at / "a/run.json"}, "is a file"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(tmp_path, arguments, message):
    with pytest.raises(BadInput, match=message):
        report(**{"run_dirs": [stored(tmp_path / "a")]} | arguments(tmp_path))
    assert not (tmp_path / "a/report.html").exists()


def test_the_readme_gives_a_claim_its_answer_or_else_a_tally(readme):
    rotation = verdict("refuted", (0.6, 0.7), baseline="a|b")
    new = with_claims([rotation], [answer(rotation, caveats=["Small data."])])
    ids = ["rotation-cnn", "routing", "routing-turned-cnn", "lengthy"]
    old = with_claims([verdict(id=name, claim=name) for name in ids], suite="old")
    text = readme_with_scoreboard(readme, {readme.parent / "my run": new, readme.parent / "o": old})
    rows = {line.split("`")[1]: line.split(" | ")[1:] for line in text.splitlines() if "`" in line}
    assert len(rows) == 11
    assert rows["rotation"] == [
        "**No**",
        answer(rotation).sentence.replace("|", r"\|") + " *Small data.*",
        "[toy (quick)](my%20run/report.md) |",
    ]
    assert rows["routing"][1:] == [
        "No answer yet. Its comparisons: 2 supported.",
        "[old (quick)](o/report.md) |",
    ]
    assert "Not tested" in rows["length"][1]


def test_rewriting_the_readme_touches_only_the_block_and_ignores_the_order_of_runs(readme):
    run = with_claims([verdict()], [answer(verdict())])
    runs = {readme.parent / name: with_summary(run, suite=name) for name in "ab"}
    text = readme_with_scoreboard(readme, runs)
    assert text.startswith("Above\n<!-- scoreboard -->\n")
    assert text.endswith("<!-- /scoreboard -->\nBelow\n")
    assert "\nold\n" not in text
    readme.write_text(text, "utf-8")
    assert readme_with_scoreboard(readme, dict(reversed(runs.items()))) == text
