import pytest

from bench.report import comparisons, overview, rankings
from bench.report.index import Index
from bench.report.tables.answers import answer_table, verdict_table
from bench.store.answers import Rank, Ranking
from tests.bench.report.synthetic import answer, synthetic_run, verdict, with_claims, with_summary
from tests.bench.scoring.made_up import answered, run_of, table


def claim_of(*verdicts, has_answer=True):
    index = Index(with_claims(list(verdicts), [answer(verdicts[-1])] if has_answer else []))
    (claim,) = index.claims
    return index, claim


def test_rivals_gates_and_controls_are_listed_apart_in_one_vocabulary():
    control = verdict(id="c", baseline="uniform", role="control")
    gate = verdict(id="g", baseline="untrained", role="gate", margin=0, confidence=0.9875)
    rival = verdict("refuted", (0.6, 0.7), confidence=0.9875)
    index, _ = claim_of(control, gate, rival)
    ((heading, rows),) = verdict_table({"": index}).groups
    assert heading.endswith("Claimed: higher. Margin: 1 point")
    assert [
        (row[1].text, row[5].text, row[6].text, row[-1].text, row[-1].bold) for row in rows
    ] == [
        ("rival", "98.75%", "3", "worse", True),
        ("gate", "98.75%", "3", "better", False),
        ("control", "95%", "3", "better", False),
    ]


@pytest.mark.parametrize(
    ("low", "high", "printed"),
    [
        (-0.0118, -0.0004, "−1.18 to −0.04"),
        (-0.005, 0.00996, "−0.500 to +0.996"),
        (0.03, 0.07, "+3.0 to +7.0"),
    ],
)
def test_rounding_never_takes_an_interval_onto_zero_or_the_margin(low, high, printed):
    index, claim = claim_of(verdict(low=low, high=high))
    assert comparisons.printed(index, claim, claim.comparisons[0])["Interval"] == printed


@pytest.mark.parametrize(
    ("has_answer", "low", "remark"),
    [
        (True, 0.001, "the estimate is under the margin"),
        (False, 0.001, "after Holm's correction"),
        (True, -0.03, ""),
    ],
)
def test_inconclusive_beside_an_interval_above_zero_is_explained(has_answer, low, remark):
    _, claim = claim_of(verdict("inconclusive", (0.709, 0.7), low=low), has_answer=has_answer)
    assert comparisons.remark(claim, claim.comparisons[0]) == remark


@pytest.mark.parametrize(
    ("first", "second", "names"),
    [
        ({}, {"condition": "clean"}, ("capsnet (rotated)", "capsnet (clean)")),
        ({"levels": [30]}, {"levels": [90]}, ("capsnet (level 30)", "capsnet (level 90)")),
        ({}, {"regime": "rotations"}, ("capsnet", "capsnet@rotations")),
        (
            {"metric": "probe/3"},
            {"metric": "probe/1"},
            ("capsnet (layer 3)", "capsnet (layer 1)"),
        ),
        (
            {"metric": "coupling_entropy/3"},
            {"metric": "coupling_entropy/1"},
            ("capsnet (iteration 3)", "capsnet (iteration 1)"),
        ),
    ],
)
def test_a_model_compared_with_itself_is_named_by_what_differs(first, second, names):
    same = verdict(baseline="capsnet")
    same = same.updated(sides=(same.sides[0].updated(**first), same.sides[1].updated(**second)))
    assert comparisons.names(*claim_of(same), same) == names


def test_the_verdict_table_footnotes_caveats_and_gives_the_p_that_decided():
    index, _ = claim_of(verdict(), verdict("equivalent", caveats=["Both sides are at chance."]))
    found = verdict_table({"": index})
    ends = [[entry.text for entry in row[-2:]] for row in found.groups[0][1]]
    assert ends == [["0.004", "better"], ["0.030", "equivalent (1)"]]
    assert found.notes == ["(1) Both sides are at chance."]


def test_checks_and_unequal_sizes_are_in_every_form_of_an_answer():
    claim = answered(
        {"caps": table(0.9), "cnn": table(0.7), "bag": table(0.503)},
        facts={"caps": {"flops": 1100}, "cnn": {"flops": 100}},
        checks=[("bag", 0.45, 0.55)],
    )
    index = Index(run_of(claim))
    (_, card), answers = overview.answer_blocks(index), answer_table({"": index})
    (row,), (record,) = answers.groups[0][1], answers.records
    for text in (card.notes[0], record["checks"]):
        assert "is 50.3%, and must be from 45 to 55%" in text
    for text in (card.sentence, row[1].note, record["sentence"]):
        assert "11 times the FLOPs of cnn" in text


def test_a_ranking_compares_each_model_with_the_first_in_the_same_vocabulary():
    def ranking(condition, **verdicts):
        fields = {"regime": "plain", "low": 0, "high": 1}
        ranks = [
            Rank(model=model, rank=place, mean=1 / place, verdicts=own, **fields)
            for place, (model, own) in enumerate(verdicts.items(), 1)
        ]
        return Ranking(condition=condition, metric="accuracy", ranks=ranks)

    run = synthetic_run(models=["a", "b", "c"])
    clean = ranking("clean", a=[], b=["inconclusive"], c=["refuted", "equivalent"])
    rotated = ranking("rotated", a=[], c=["equivalent"], b=["not-better", "refuted"])
    one, both = (Index(with_summary(run, rankings=r)) for r in ([clean], [clean, rotated]))
    assert [text for _, text in rankings.leaders(one) + rankings.leaders(both)] == [
        "a is first. Inconclusive: b. Worse: c.",
        "a has the best mean place in 2 rankings, and is first in 2.",
    ]
    assert [(r["model"], r["standing"]) for r in rankings.leader_table(both).records] == [
        *[("a", "first"), ("a", "first")],
        *[("b", "inconclusive"), ("b", "not better")],
        *[("c", "worse"), ("c", "equivalent")],
    ]
    # Being left out of a ranking, as a model with masked gradients is, gives no better place.
    attacked = ranking("rotated", b=[], c=["refuted"])
    rows = rankings.leader_table(Index(with_summary(run, rankings=[clean, attacked]))).rows
    assert [cells[1].text for _, cells in rows] == ["b", "a", "c"]


def test_an_old_interval_is_shown_within_what_its_metric_can_be():
    index, claim = claim_of(verdict("inconclusive", low=-1.9, high=2.3), has_answer=False)
    assert comparisons.printed(index, claim, claim.comparisons[0])["Interval"] == "−100.0 to +100.0"
