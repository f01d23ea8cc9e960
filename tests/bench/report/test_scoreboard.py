import errno
import os

import pandas as pd
import pytest

from bench.cli.report import report
from bench.errors import BadInput
from bench.report.readme import readme_with_scoreboard
from bench.report.render.page import MARKDOWN_ONLY
from bench.report.scoreboard import differences, write_scoreboard
from bench.store.provenance import Provenance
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


def other_data(**changes):
    (regime,) = synthetic_run().summary.regimes
    return [regime.model_copy(update={"dataset": regime.dataset.model_copy(update=changes)})]


def provenance(train="a", test="b"):
    return Provenance(
        started="2026-01-02T03:04:05+00:00",
        code={"version": "1", "commit": "c0ffee", "modified": True},
        suite={},
        data={"plain": {"train": train, "test": test}},
        processor={"name": "A processor", "features": ["avx2"]},
    )


@pytest.mark.parametrize(
    ("changes", "aspect"),
    [
        ({}, None),
        ({"provenance": None}, None),
        ({"profile": "full"}, "Profiles"),
        ({"trials": fewer_seeds()}, "seeds"),
        ({"versions": {"torch": "2.12"}}, "torch"),
        ({"regimes": other_data(train=55_000)}, "Datasets"),
        ({"regimes": other_data(called="Insects")}, None),
        ({"provenance": provenance(train="other")}, "content"),
        ({"provenance": provenance(test="other")}, "content"),
    ],
)
def test_each_way_in_which_two_runs_differ_is_named(tmp_path, changes, aspect):
    run = with_summary(synthetic_run(), provenance=provenance())
    found = differences({tmp_path / "a": run, tmp_path / "b": with_summary(run, **changes)})
    assert [aspect in line for line in found] == ([True] if aspect else [])


@pytest.mark.parametrize("same", [True, False])
def test_a_test_set_is_recognised_across_releases(tmp_path, same):
    """Both values are those that the two releases stored for MNIST on a 40×40 canvas."""
    run, key = synthetic_run(), "a0df2bc7f69308330d859a8def24449d" if same else "other"
    regimes = [regime.model_copy(update={"labels": key}) for regime in run.summary.regimes]
    old = with_summary(run, regimes=regimes, provenance=None)
    new = with_summary(run, provenance=provenance(test="382b2a7fdc5f7b3595a5c32084e5c983"))
    assert bool(differences({tmp_path / "old": old, tmp_path / "new": new})) != same


def test_a_report_gives_its_provenance(tmp_path):
    report([stored(tmp_path / "a", provenance=provenance("f00d", "beef"))])
    text = (tmp_path / "a/report.md").read_text("utf-8").replace("<wbr>", "")
    assert all(fact in text for fact in ("2026-01-02T03:04:05", "c0ffee", "avx2", "f00d", "beef"))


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


def test_the_scoreboard_opens_with_the_given_text_and_keeps_the_order_of_runs(tmp_path):
    (tmp_path / "about.txt").write_bytes("\ufeffWe *found*\r\nthis.\r\n\r\nAnd that.\r\n".encode())
    runs = [stored(tmp_path / name, suite=name) for name in ("second", "first")]
    report(runs, out=tmp_path, about=tmp_path / "about.txt")
    text = (tmp_path / "scoreboard.md").read_text("utf-8")
    assert text.split("\n\n")[1:4] == [r"We \*found\* this.", "And that.", "## second (quick)"]
    assert "(../scoreboard.md)" in (runs[0] / "report.md").read_text("utf-8")


def test_an_answer_in_a_scoreboard_has_both_scores_and_a_link_to_its_claim(tmp_path):
    run = with_claims([verdict()], [answer(verdict(), "yes")])
    text = write_scoreboard(tmp_path, {tmp_path / "a": run}, MARKDOWN_ONLY).read_text("utf-8")
    link = "[“Capsules cope with turns.”](a/report.md#claim-rotation)"
    assert f"- **Yes** · {link} accuracy: capsnet 75.0%, cnn 70.0%\n" in text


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
        (lambda at: {"about": at / "absent.txt"}, "absent.txt: can't be read"),
        (lambda at: {"out": at / "a/run.json"}, "is a file"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(tmp_path, arguments, message):
    with pytest.raises(BadInput, match=message):
        report(**{"run_dirs": [stored(tmp_path / "a")]} | arguments(tmp_path))
    assert not (tmp_path / "a/report.html").exists()


def rows_of(text):
    return [line.strip("| ").split(" | ") for line in text.splitlines() if line.startswith("|")][2:]


def test_the_readme_gives_each_claim_in_its_own_words_with_all_that_qualifies_it(readme):
    def run(says, word, **changes):
        one = verdict(says=says)
        return with_claims([one], [answer(one, word, sentence="Because.", **changes)])

    runs = {
        readme.parent / "my run": run("One perceptron beats another.", "yes", caveats=["Masked."]),
        readme.parent / "b": run("A *claim*.", "invalid", setting="Large|r"),
    }
    assert rows_of(readme_with_scoreboard(readme, runs)) == [
        [
            r"A \*claim\*. (rotation)",
            r"Large\|r",
            "[**Invalid**](b/report.md#claim-rotation)",
            "Because.",
        ],
        [
            "One perceptron beats another. (rotation)",
            "Photos",
            "[**Yes**](my%20run/report.md#claim-rotation)",
            "Because. *Masked.*",
        ],
    ]


def test_a_full_disk_leaves_the_readme_as_it_was(tmp_path, readme, monkeypatch):
    def fill_up(descriptor):
        if list(tmp_path.glob(".*.draft")):  # a file beside the README, and not of the report
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    folder = stored(tmp_path / "a")
    monkeypatch.setattr(os, "fsync", fill_up)
    with pytest.raises(BadInput, match=r"README\.md: can't be written"):
        report([folder], readme=readme)
    assert readme.read_text() == BLANK
    assert sorted(path.name for path in tmp_path.iterdir()) == ["README.md", "a"]


def test_rewriting_the_readme_touches_only_the_block_and_ignores_the_order_of_runs(readme):
    run = with_claims([verdict()], [answer(verdict())])
    runs = {readme.parent / name: with_summary(run, suite=name) for name in "ab"}
    text = readme_with_scoreboard(readme, runs)
    assert text.startswith("Above\n<!-- scoreboard -->\n")
    assert text.endswith("<!-- /scoreboard -->\nBelow\n")
    assert "\nold\n" not in text
    readme.write_text(text, "utf-8")
    assert readme_with_scoreboard(readme, dict(reversed(runs.items()))) == text
