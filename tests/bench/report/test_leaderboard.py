from io import StringIO

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from bench.report import caveats, rankings
from bench.report.index import Index
from bench.report.terminal import show_verdicts
from bench.store.answers import Rank, Ranking
from bench.store.provenance import Provenance, ReferenceInfo
from tests.bench.report.synthetic import synthetic_run, with_summary

MODELS = ["capsnet-equivariant", "cnn", "mine"]


def ranking(condition, order, metric="accuracy", regime="plain"):
    ranks = [
        Rank(
            **{"model": MODELS[model], "regime": regime, "rank": n + 1},
            **{"mean": 0.9 - n / 10, "low": 0.89 - n / 10, "high": 0.91 - n / 10},
            verdicts=["refuted"] * n,
        )
        for n, model in enumerate(order)
    ]
    return Ranking(condition=condition, metric=metric, ranks=ranks)


def field(*ranked, plugins=("mine",), in_reference=None, **shape):
    run = synthetic_run(models=MODELS, **shape)
    models = [m.updated(source="abc" if m.name in plugins else "") for m in run.summary.models]
    references = [ReferenceInfo.model_construct(models=in_reference)] if in_reference else []
    provenance = Provenance.model_construct(references=references)
    return with_summary(run, rankings=list(ranked), models=models, provenance=provenance)


def printed(run, terminal):
    console = Console(file=StringIO(), width=80, force_terminal=terminal)
    show_verdicts(console, run)
    return Text.from_ansi(console.file.getvalue()).plain.splitlines()


def test_one_table_has_every_model_with_its_scores_intervals_and_cost():
    run = field(ranking("clean", [1, 2, 0]), ranking("rotated", [2, 1, 0]))
    lines = [" ".join(line.split()) for line in printed(run, terminal=False)]
    start = lines.index("1 cnn 90.0 (89.0 to 91.0) 80.0 (79.0 to 81.0) 200k 2M")
    assert lines[start + 1 : start + 3] == [
        "1 mine (new) 80.0 (79.0 to 81.0) 90.0 (89.0 to 91.0) 200k 3M",
        "3 capsnet-equivariant 70.0 (69.0 to 71.0) 70.0 (69.0 to 71.0) 200k 1M",
    ]
    assert "Leaderboard: cnn and mine share the best mean place in 2 rankings." in lines
    assert "mine: It is new, and has place 1 of 3." in lines


def test_models_with_equal_scores_have_the_same_place():
    first, second, third = (ranked := ranking("clean", [0, 1, 2])).ranks
    tied = ranked.updated(ranks=[first, second, third.updated(mean=second.mean)])
    assert [cells[0] for _, cells in rankings.leader_table(Index(field(tied))).rows] == [*"122"]


def test_four_scores_fit_a_terminal_of_eighty_columns():
    ranked = [ranking(name, [0, 1, 2]) for name in ("clean", "rotated", "shifted")]
    lines = printed(field(*ranked, ranking("swapped", [0, 1, 2], "swap_auroc")), terminal=True)
    assert max(map(cell_len, lines)) <= 80
    assert ["new", *["69.0–71.0"] * 3, "0.690–0.710"] in [line.split() for line in lines]


def test_a_model_is_new_if_the_references_lack_it_or_else_if_it_is_a_plug_in():
    assert rankings.newcomers(Index(field())) == {"mine"}
    assert rankings.newcomers(Index(field(plugins=MODELS))) == set()
    assert rankings.newcomers(Index(field(in_reference=["mine", MODELS[0]]))) == {"cnn"}
    assert rankings.newcomers(Index(field(in_reference=MODELS))) == set()


def test_variants_are_a_choice_on_test_data_unless_all_come_from_a_reference():
    def warned(in_reference):
        run = field(ranking("clean", [0, 1, 2]), in_reference=in_reference)
        uses = ["capsnet", "cnn", "cnn"]
        models = [
            model.updated(reference={"use": use})
            for model, use in zip(run.summary.models, uses, strict=True)
        ]
        return caveats.selection_warning(Index(with_summary(run, models=models)))

    assert "(cnn and mine)" in warned(None)[0]
    assert "(cnn and mine)" in warned(MODELS[:2])[0]
    assert warned(MODELS[1:]) == []


def test_only_other_test_images_split_the_table():
    ranked = ranking("clean", [0, 1]), ranking("clean", [1, 0], regime="large")
    table = rankings.leader_table(Index(field(*ranked, regimes={"plain": "", "large": ""})))
    assert [(title, [row[1].text for row in rows]) for title, rows in table.groups] == [
        ("Test images of plain", [MODELS[0], "cnn"]),
        ("Test images of large", ["cnn@large", f"{MODELS[0]}@large"]),
    ]
