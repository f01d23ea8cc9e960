"""What a run's report says, and in what order. The shape of the results decides what appears."""

from collections.abc import Sequence

from bench.report import caveats, comparisons, definitions, method, overview, rankings
from bench.report.blocks import Code, Heading, Items, Links, Paragraph, Terms, page_url
from bench.report.figures import claims, costs, examples, inspection, scores, training
from bench.report.figures.answers import main_figures
from bench.report.index import Index
from bench.report.render.page import ALL_FORMATS, Block, Page
from bench.report.slider import slider
from bench.report.tables import answers, grids, models, published, results
from bench.store.run_folder import Run

_DATA_FILES = ["metrics.csv", "verdicts.json", "run.json", "suite.yaml"]


def report_page(
    run: Run,
    others: Sequence[tuple[str, str]] = (),
    formats: frozenset[str] = ALL_FORMATS,
    scoreboard: str = "",
) -> Page:
    """List the blocks of a report, section by section. An empty section is left out."""
    index, summary = Index(run), run.summary
    sections: dict[str, list[Block]] = {
        "The answers": _overview(index),
        "The comparisons": _comparisons(index),
        "The evidence": _evidence(index),
        "See for yourself": _images(index),
        "Method": _method(index),
        "Other reports": [Links([(name, page_url(url)) for name, url in others])] if others else [],
    }
    blocks: list[Block] = [Paragraph(index.summary.about)]
    if scoreboard:
        blocks.append(Links([("← All answers", page_url(scoreboard, "scoreboard"))]))
    for title, section in sections.items():
        blocks += _headed(title, section, level=2)
    return Page(
        "report",
        f"{summary.suite} ({summary.profile})",
        blocks,
        formats,
        label_prefix=summary.suite,
    )


def _headed(title: str, blocks: list[Block], level: int = 3) -> list[Block]:
    return [Heading(title, level), *blocks] if blocks else []


def _overview(index: Index) -> list[Block]:
    failed, finished = len(index.summary.failures), len(index.summary.trials)
    leaderboard = rankings.leader_table(index)
    gaps = (
        f"{failed} of {failed + finished} trials (trainings of one model from one seed) failed, "
        "so this report has gaps. The causes are under Method."
    )
    return [
        Paragraph(gaps if failed else "", "warning"),
        Paragraph(caveats.smoke_warning(index.summary), "warning"),
        *overview.answer_blocks(index, main_figures(index)),
        *overview.remarks(index),
        *([leaderboard] if leaderboard.rows else []),
        Paragraph(method.facts(index), "note"),
        *(chart for samples in index.run.samples for chart in examples.showcase(index, samples)),
    ]


def _comparisons(index: Index) -> list[Block]:
    blocks: list[Block] = []
    if index.claims:
        named = [
            (m.name, definitions.model(index, m) or m.definition) for m in index.summary.models
        ]
        blocks += [
            Terms(comparisons.terms(index)),
            Terms(named),
            Paragraph(method.notation(index), "note"),
            *claims.trend(index),
            *claims.forest(index),
            answers.verdict_table({"": index}),
        ]
    blocks += [grids.grid_table(index, *grid) for grid in grids.grids(index).items()]
    blocks += [
        scores.ranking(index, ranking) for ranking in index.summary.rankings if ranking.ranks
    ]
    if index.summary.published:
        blocks.append(published.published_table(index))
    return blocks


def _evidence(index: Index) -> list[Block]:
    by_level, by_layer, by_model = list[Block](), list[Block](), list[Block]()
    for condition, group in index.measurements.items():
        curved = [m for m in group if not m.layered and not m.single]
        by_level += [chart for measured in curved for chart in scores.curve(index, measured)]
        by_layer += scores.by_layer(index, condition)
        by_model += scores.by_model(index, condition)
    numbers = [answers.answer_table({"": index})] if index.answers else []
    return [
        models.model_table(index),
        *_headed("Level by level", by_level),
        *_headed("Inside the models", [*by_layer, *training.couplings(index)]),
        *_headed("Model by model", by_model),
        *_headed(
            "Training and its cost", [*training.validation(index), *costs.against_cost(index)]
        ),
        Items("Not applicable", caveats.not_applicable(index)),
        *_headed(
            "All the numbers", [*numbers, *results.result_tables(index), *models.class_table(index)]
        ),
    ]


def _images(index: Index) -> list[Block]:
    blocks: list[Block] = []
    for samples in index.run.samples:
        blocks += [slider(index, samples)] if samples.specimens else []
        blocks += examples.disputed(index, samples) + examples.conditions(index, samples)
    return [*blocks, *inspection.inspections(index), *examples.pictures(index)]


def _method(index: Index) -> list[Block]:
    tracebacks = {f.detail: f for f in reversed(index.summary.failures) if f.detail}
    return [
        *map(Paragraph, method.paragraphs(index)),
        models.setup_table(index),
        Items("Limits", caveats.limits(index)),
        Items("Failed trials", caveats.failures(index)),
        *(
            Code(t, f"Traceback of {index.label(f.arm)}, seed {f.seed}")
            for t, f in tracebacks.items()
        ),
        Items("Warnings", caveats.warnings(index)),
        Heading("Reproduce it"),
        Code(index.summary.command),
        *(Paragraph(line, "note") for line in method.provenance(index)),
        Links([(name, name) for name in _DATA_FILES]),
    ]
