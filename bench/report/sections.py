"""What a run's report says, and in what order. The shape of the results decides what appears."""

from dataclasses import replace

from bench.report import caveats, comparisons, definitions, method, rankings
from bench.report.blocks import Code, Heading, Items, Links, Paragraph, Table, Terms
from bench.report.figures import claims, examples, scores, training
from bench.report.index import Index
from bench.report.render.page import Block
from bench.report.slider import slider
from bench.report.tables import answers, grids, models, published, results
from bench.store.answers import Answer

_DATA_FILES = ["metrics.csv", "verdicts.json", "run.json", "suite.yaml"]


def report_blocks(index: Index) -> list[Block]:
    """List the blocks of a report, section by section. An empty section is left out."""
    sections = {
        "The answers": _overview(index),
        "The comparisons": _comparisons(index),
        "The evidence": _evidence(index),
        "See for yourself": _images(index),
        "Method": _method(index),
    }
    blocks: list[Block] = [Paragraph(index.summary.about)]
    for title, section in sections.items():
        blocks += _headed(title, section, level=2)
    return blocks


def _headed(title: str, blocks: list[Block], level: int = 3) -> list[Block]:
    return [Heading(title, level), *blocks] if blocks else []


def _overview(index: Index) -> list[Block]:
    failed, finished = len(index.summary.failures), len(index.summary.trials)
    gaps = (
        f"{failed} of {failed + finished} trials (trainings of one model from one seed) failed, "
        "so this report has gaps. The causes are under Method."
    )
    warnings = comparisons.masking(index) + caveats.selection_warning(index)
    return [
        Paragraph(gaps if failed else "", "warning"),
        Paragraph(caveats.smoke_warning(index.summary), "warning"),
        *comparisons.answer_blocks(index),
        Terms(rankings.leaders(index)),
        *(Paragraph(text, "warning") for text in warnings),
        Paragraph(method.facts(index), "note"),
        *(chart for samples in index.run.samples for chart in examples.showcase(index, samples)),
    ]


def _comparisons(index: Index) -> list[Block]:
    tested, blocks = comparisons.claims(index), list[Block]()
    if tested:
        named = [
            (m.name, definitions.model(index, m) or m.definition) for m in index.summary.models
        ]
        blocks += [Terms(comparisons.terms(index, tested)), Terms(named)]
        blocks += [Paragraph(method.notation(index), "note")]
        blocks += [_claim_table(index, claim) for claim in tested]
        blocks += claims.trend(index) + claims.forest(index)
    blocks += [grids.grid_table(index, *grid) for grid in grids.grids(index).items()]
    if ranked := [ranking for ranking in index.summary.rankings if ranking.ranks]:
        blocks += [rankings.leader_table(index), *(scores.ranking(index, r) for r in ranked)]
    if index.summary.published:
        blocks.append(published.published_table(index))
    return blocks


def _claim_table(index: Index, claim: Answer) -> Table:
    table = answers.claim_table(index, claim)
    word = f" {claim.answer.capitalize()}." if claim.answer else ""
    terms = f"{comparisons.measure(index, claim)}. {comparisons.direction(index, claim)}"
    title = f"{claim.id}: “{comparisons.title(claim)}”{word}"
    return replace(table, title=title, caption=f"{terms} {table.caption}".strip())


def _evidence(index: Index) -> list[Block]:
    by_level, by_layer, by_model = list[Block](), list[Block](), list[Block]()
    for condition, group in index.measurements.items():
        curved = [m for m in group if not m.layered and not m.single]
        by_level += [chart for measured in curved for chart in scores.curve(index, measured)]
        by_layer += scores.by_layer(index, condition)
        by_model += scores.by_model(index, condition)
    tables = [answers.answer_table([("", index)]), answers.verdict_table([("", index)])]
    numbers: list[Block] = [replace(table, folded=True) for table in tables if table.records]
    return [
        models.model_table(index),
        *_headed("Level by level", by_level),
        *_headed("Inside the models", [*by_layer, *training.couplings(index)]),
        *_headed("Model by model", by_model),
        *_headed("Training and its cost", [*training.validation(index), *training.costs(index)]),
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
    return [*blocks, *examples.pictures(index)]


def _method(index: Index) -> list[Block]:
    tracebacks = {f.detail: f for f in reversed(index.summary.failures) if f.detail}
    return [
        *map(Paragraph, method.paragraphs(index)),
        models.setup_table(index),
        Items("Limits", caveats.limits(index)),
        Items("Failed trials", caveats.failures(index)),
        *(Code(t, f"Traceback of {index.label(f)}, seed {f.seed}") for t, f in tracebacks.items()),
        Items("Warnings", caveats.warnings(index)),
        Heading("Reproduce it"),
        Code(index.summary.command),
        *(Paragraph(line, "note") for line in method.provenance(index)),
        Links([(name, name) for name in _DATA_FILES]),
    ]
