"""The figures of test images: what the models saw, what they predicted, and what they drew."""

from collections import defaultdict

from bench.report import captions, slider
from bench.report.figures.chart import LINE, Chart, Tile
from bench.report.figures.fonts import inches, short
from bench.report.figures.images import AnsweredImage, ImageGrid, Reply
from bench.report.index import CLEAN, Index
from bench.store.samples import Frame, Picture, SampleSet

_MOST_VIEWS = 9  # in a row, of the values of an attribute
_MOST_DISPUTED = 6
_SCORES = "Under each image is the prediction of each model's first seed, with its score."
_TICKS = {True: " ✓", False: " ✗", None: ""}


def conditions(index: Index, samples: SampleSet) -> list[Chart]:
    """Show one test example at every level of every condition."""
    frames = samples.specimens[slider.favourite(samples)].frames if samples.specimens else []
    tracks = slider.tracks(index, frames)
    if CLEAN in tracks:
        return []
    rows = {}
    for name in filter(index.graded, tracks):
        step = -(-len(tracks[name]) // _MOST_VIEWS) if index.conditions[name].own_examples else 1
        rows[name] = [(f.image, slider.level_name(index, f)) for f in tracks[name][::step]]
    # Conditions with no levels to tell apart share one row, after the clean image.
    if rest := {f.condition: f.image for name in tracks if name not in rows for f in tracks[name]}:
        rows[""] = [(image, name) for name, image in rest.items()]
    images = [[image for image, _ in row] for row in rows.values()]
    grid = ImageGrid(images, [*rows], under=[[text for _, text in row] for row in rows.values()])
    title = f"What the models were tested on{slider.scope(index, samples.regimes)}"
    caption = f"One test {index.noun} under each condition, with the level or the name below it."
    return [Chart("conditions", title, caption, [grid], [grid.tile], footnote=caption)]


def pictures(index: Index) -> list[Chart]:
    """Show what the measures drew. An untrained network draws only noise, and is left out."""
    kinds: dict[tuple[str, ...], list[Picture]] = defaultdict(list)
    for p in (picture for samples in index.run.samples for picture in samples.pictures):
        has_weights = any(trial.training.parameters for trial in index.trials[p.arm])
        if any(p.images) and (index.trained(p.arm) or not has_weights):
            kinds[p.title, p.caption, p.regime, p.condition, *p.rows, *p.columns].append(p)
    charts = []
    for (title, caption, regime, condition, *_), alike in kinds.items():
        grids = [ImageGrid(p.images, p.rows, p.columns, title=p.model) for p in alike]
        name, tiles = f"picture {condition} {regime}", [grids[0].tile] * len(grids)
        scoped = f"{title}: {condition}{slider.scope(index, [regime])}"
        whole = captions.joined(caption, captions.tested(index, condition, levels=True))
        charts.append(Chart(name, scoped, whole, grids, tiles, footnote=whole))
    return charts


def showcase(index: Index, samples: SampleSet) -> list[Chart]:
    """Show the images that the suite asks for, with every model's prediction."""
    panels = [_answered(index, samples, frame, samples.regimes) for frame in samples.showcase]
    title = f"What each model predicts{slider.scope(index, samples.regimes)}"
    return _answers_chart("showcase", title, _SCORES, panels)


def disputed(index: Index, samples: SampleSet) -> list[Chart]:
    """Show the images on which the models of the first regime disagree most."""
    regimes, frames = samples.regimes[:1], samples.disputed[:_MOST_DISPUTED]
    panels = [_answered(index, samples, frame, regimes) for frame in frames]
    title = f"Where the models disagree most{slider.scope(index, regimes)}"
    caption = f"These {index.nouns} were picked for disagreement and are not typical. {_SCORES}"
    return _answers_chart("disputed", title, caption, panels)


def _answered(index: Index, samples: SampleSet, frame: Frame, regimes: list[str]) -> AnsweredImage:
    replies = [
        Reply(
            short(index.label(prediction.arm) if len(regimes) > 1 else prediction.model, 24),
            index.pens[prediction.model],
            short(slider.classes(index, samples, prediction.labels), 20)
            + _TICKS[slider.is_right(frame, prediction)],
            prediction.score,
        )
        for prediction in frame.answers
        if prediction.regime in regimes
    ]
    level = "" if frame.condition == CLEAN else slider.level_name(index, frame)
    title = f"{frame.condition} {level}".strip()
    return AnsweredImage(frame.image, title, slider.truth(index, samples, frame), replies)


def _answers_chart(name: str, title: str, caption: str, panels: list[AnsweredImage]) -> list[Chart]:
    if not panels:
        return []
    replies = [reply for panel in panels for reply in panel.replies]
    width = inches(r.model for r in replies) + inches(r.text for r in replies) + 0.8
    below = LINE * max(len(panel.replies) for panel in panels) + 0.12
    tile = Tile(max(width, 1.8), 1.1 + 0.38 + below, 0.08, 0.15, top=0.38, bottom=below)
    return [Chart(name, title, caption, panels, [tile] * len(panels), footnote=caption)]
