"""The figures that stand beside a run's main answers."""

from bench.report import captions, comparisons
from bench.report.figures import scores
from bench.report.figures.chart import Chart
from bench.report.figures.dots import DotPlot, Row, dot_chart
from bench.report.figures.lines import MOST_LINES, line_chart
from bench.report.index import Index, layer_of
from bench.report.wording import axis_label, distinct, meanings
from bench.store.answers import Answer, SideScore
from bench.store.stored import ArmKey

MOST_FIGURES = 4  # more would push the later answers out of sight


def main_figures(index: Index) -> dict[str, Chart]:
    """Draw the first claim about each condition and metric, by its id. Later ones refine it."""
    firsts: dict[tuple[str, str], Answer] = {}
    for answer in index.answers:
        model = answer.comparisons[0].sides[0]
        if answer.answer != "invalid" and model.mean is not None:
            firsts.setdefault((model.condition, model.metric), answer)
    main = [*firsts.values()][:MOST_FIGURES]
    return {answer.id: _curves(index, answer) or _dots(index, answer) for answer in main}


def _curves(index: Index, answer: Answer) -> Chart | None:
    """Plot a claim's models and checks by level, if they have one condition with levels."""
    sides = [side for comparison in answer.comparisons for side in comparison.sides]
    test = condition, metric = sides[0].condition, sides[0].metric
    if layer_of(metric) or any((side.condition, side.metric) != test for side in sides):
        return None
    checks = [c.side for c in answer.checks if (c.side.condition, c.side.metric) == test]
    found = [m for m in index.measurements.get(condition, []) if m.metric.name == metric]
    if not found or found[0].single:
        return None
    arms = [arm for arm in distinct(s.arm for s in sides + checks) if arm in found[0].cells]
    if not 0 < len(arms) <= MOST_LINES:
        return None
    plot = scores.level_plot(index, found[0], arms)
    controls = [index.label(arm) for arm in arms if all(arm != side.arm for side in sides)]
    caption = captions.joined(
        captions.tested(index, condition),
        _other_training(index, arms),
        *(f"{name} checks that the experiment works, and is no rival." for name in controls),
        meanings([found[0].metric]),
    )
    title = scores.curve_title(index, found[0])
    return line_chart(f"answer {answer.id}", title, caption, [plot])[0]


def _dots(index: Index, answer: Answer) -> Chart:
    """Plot the mean of each of a claim's models, with the seeds that the answer rests on."""
    sides: dict[str, SideScore] = {}
    for comparison in answer.comparisons:
        sides |= zip(comparisons.names(index, answer, comparison), comparison.sides, strict=True)
    metric = index.metric(answer.comparisons[0].metric)
    rows = [_row(index, name, side) for name, side in sides.items() if side.mean is not None]
    caption = captions.joined(
        *distinct(captions.tested(index, side.condition) for side in sides.values()),
        _other_training(index, [side.arm for side in sides.values()]),
        meanings([metric]),
    )
    plots = [DotPlot([], axis_label(metric), metric, rows)]
    title, model = metric.label, answer.comparisons[0].sides[0]
    if len({(side.condition, *side.levels) for side in sides.values()}) == 1:
        title += f" {index.under(model.condition, model.levels)}"
    return dot_chart(f"answer {answer.id}", title, caption, plots, "")


def _row(index: Index, name: str, side: SideScore) -> Row:
    cells = [index.cell(side.arm, side.condition, level, side.metric) for level in side.levels]
    seeds = index.seeds(*filter(None, cells))
    counted = [value for seed, value in seeds.items() if seed not in side.later_seed_numbers]
    return Row(name, index.pens[side.model], side.mean, seeds=counted)


def _other_training(index: Index, arms: list[ArmKey]) -> str:
    """Describe the regimes that the figure's labels name."""
    return captions.trained(index, (arm.regime for arm in arms if index.label(arm) != arm.model))
