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


def fewer_seeds():
    return [t for t in synthetic_run().summary.trials if t.model != "cnn" or t.seed == 0]


def other_data():
    (regime,) = synthetic_run().summary.regimes
    data = regime.dataset.model_copy(update={"train": 55_000})
    return [regime.model_copy(update={"dataset": data})]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({}, None),
        ({"profile": "full"}, "Profiles differ: quick in toy (quick); full in b (full)."),
        ({"trials": fewer_seeds()}, "seeds differ: 3 seeds in toy (quick); 1 to 3 seeds in b"),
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


def test_the_readme_has_a_row_for_each_claim_and_a_column_for_each_setting(readme):
    def run(name, setting="", **changes):
        one = verdict("refuted", (0.6, 0.7), id=name, claim=name, **changes)
        return with_claims([one], [answer(one, id=name, setting=setting)])

    runs = {
        "my run": run("rotation"),
        "b": run("rotation", "Large|r", higher_is_better=False),
        "c": run("rotation-far", "Photos: far"),
        "d": run("rotation-unlisted"),
        "e": run("noise"),
    }
    text = readme_with_scoreboard(readme, {readme.parent / k: run for k, run in runs.items()})
    rows = {line.split("`")[1]: line.split(" | ")[1:] for line in text.splitlines() if "`" in line}
    assert r"| Claim | Photos | Large\|r |" in text
    assert len(rows) == 12
    assert rows["rotation"] == [
        "[**No**][r4] −10.0 pt<br>far: [**No**][r2] −10.0 pt",
        "[**No**][r1] +10.0 pt |",
    ]
    assert "|\n\n[r1]: b/report.md\n[r2]: c/report.md\n" in text
    assert "\n[r4]: my%20run/report.md\n\n" in text
    assert rows["length"] == ["–", "– |"]


def test_rewriting_the_readme_touches_only_the_block_and_ignores_the_order_of_runs(readme):
    run = with_claims([verdict()], [answer(verdict())])
    runs = {readme.parent / name: with_summary(run, suite=name) for name in "ab"}
    text = readme_with_scoreboard(readme, runs)
    assert text.startswith("Above\n<!-- scoreboard -->\n")
    assert text.endswith("<!-- /scoreboard -->\nBelow\n")
    assert "\nold\n" not in text
    readme.write_text(text, "utf-8")
    assert readme_with_scoreboard(readme, dict(reversed(runs.items()))) == text
