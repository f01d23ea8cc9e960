import json
from pathlib import Path

import pytest

from bench.store.migrations.answers import migrate
from bench.store.run_folder import read_run

FIXTURES = Path(__file__).parents[1] / "runner"
EMPTY = {"format": 2, "trials": [], "rankings": [], "not_applicable": []}


def migrated(answer, verdict, points, role="rival", higher=True):
    estimate, low, high = (x / 100 for x in points)
    comparison = {"claim": "c", "role": role, "verdict": verdict, "margin": 0.01, "sides": []}
    comparison |= {"estimate": estimate, "low": low, "high": high, "higher_is_better": higher}
    verdicts = {"claims": [comparison]}
    if answer:
        verdicts["answers"] = [{"id": "c", "answer": answer}]
    migrate(EMPTY | {"format": 2 if answer else 1}, verdicts)
    return comparison["verdict"]


@pytest.mark.parametrize(
    ("stored", "now"),
    [
        (("no", "inconclusive", (-2, -4.5, 0.5)), "not-better"),
        (("no", "inconclusive", (2, -0.5, 4.5), "rival", False), "not-better"),
        (("open", "supported", (0.9, 0.1, 1.7)), "inconclusive"),
        (("yes", "supported", (0.9, 0.1, 1.7), "control"), "inconclusive"),
        (("yes", "supported", (0.9, 0.1, 1.7)), "supported"),
        ((None, "inconclusive", (3, 1, 5)), "inconclusive"),  # Holm's correction decided this
    ],
)
def test_an_old_comparison_gets_the_verdict_of_its_interval_unless_its_answer_forbids(stored, now):
    assert migrated(*stored) == now


def test_old_ties_become_verdicts():
    ranks = [
        {"rank": 1, "low": 0.7, "tied_with": [2, 4]},
        {"rank": 2, "low": 0.2, "tied_with": [1, 3, 4]},
        {"rank": 3, "low": 0.2, "tied_with": [2, 4]},
        {"rank": 4, "low": None, "tied_with": [1, 2, 3]},
    ]
    migrate(EMPTY | {"rankings": [{"ranks": ranks}]}, {"claims": []})
    assert [rank["verdicts"] for rank in ranks] == [
        [],
        ["inconclusive"],
        ["refuted", "inconclusive"],
        ["untested"] * 3,
    ]


def test_an_old_sentence_about_a_missing_measure_becomes_data():
    text = "The votes measure needs votes, and gets none from a at some seeds, b."
    migrate(run := EMPTY | {"not_applicable": [text]}, {"claims": []})
    assert run["not_applicable"] == [
        {"measure": "votes", "need": "votes", "model": "a", "at_some_seeds": True},
        {"measure": "votes", "need": "votes", "model": "b", "at_some_seeds": False},
    ]


def test_the_run_folders_of_release_0_2_keep_their_answers_and_intervals():
    files = list((FIXTURES / "release-0.2").rglob("verdicts.json"))
    assert files
    for path in files:
        stored, run = json.loads(path.read_text()), read_run(path.parent)
        assert [(a.answer, a.sentence) for a in run.answers] == [
            (a["answer"], a["sentence"]) for a in stored["answers"]
        ]
        assert [(c.low, c.high) for c in run.verdicts] == [
            (c["low"], c["high"]) for c in stored["claims"]
        ]
