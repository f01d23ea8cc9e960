"""Choose the test images that a report shows, and set the models' predictions beside them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

import numpy as np

from bench.data.dataset import WHOLE, Dataset, Subset
from bench.data.options import CHUNK
from bench.data.perturbations.contract import Perturbed
from bench.data.prepare.attributes import usable
from bench.names import match
from bench.plan.trials import Arm
from bench.scoring.readings import Readings
from bench.scoring.training import is_trained
from bench.store import metrics
from bench.store.samples import Frame, Inspected, Picture, Prediction, SampleSet, Specimen
from bench.suite.suite import CLEAN
from bench.trial.evaluation import Arrays
from bench.trial.measure import png

MOST_SPECIMENS, MOST_DISPUTED, MOST_INSPECTED = 10, 8, 3
Setting = tuple[str, float]  # condition and level


def choose_samples(readings: Readings, arms: list[Arm]) -> SampleSet:
    """Choose the images to show, for arms that share a test set."""
    first = arms[0]
    settings = [(name, level) for name, level, measure in first.tests if measure == "answers"]
    trained = [arm for arm in arms if any(is_trained(arm, t) for t in readings.trials(arm))]
    answers = {
        setting: {
            arm: reading.details
            for arm in trained
            for reading in readings.of(arm, *setting, "answers")
            if not reading.not_applicable  # as a CNN under another routing
        }
        for setting in settings
    }

    def frames(setting: Setting, examples: list[int]) -> list[Frame]:
        test = first.tests[(*setting, "answers")]
        data = first.data.testing(test.subset)
        chunks = {index: test.view.chunk(data, index) for index in {n // CHUNK for n in examples}}
        return [_frame(setting, chunks[n // CHUNK], n, answers[setting]) for n in examples]

    labels = first.data.test.labels
    subsets = {setting: first.tests[(*setting, "answers")].subset for setting in settings}
    of_all = [answers[setting] for setting in settings if subsets[setting] == WHOLE]
    examples = _first_of_each_class(labels[:CHUNK], of_all)
    shown = {
        setting: frames(setting, [most_similar(first.data, subset, n) for n in examples])
        for setting, subset in subsets.items()
    }
    disputes = most_disputed(
        {setting: _disagreement(first.regime, answers[setting]) for setting in settings},
        {setting: _sources(first.data, subsets[setting]) for setting in settings},
    )
    exact = first.data.test.images.dtype == np.uint8 and first.data.info.image_shape[0] in (1, 3)
    return SampleSet(
        regimes=list(dict.fromkeys(arm.regime for arm in arms)),
        specimens=[
            Specimen(label=int(labels[example]), frames=[shown[setting][n] for setting in settings])
            for n, example in enumerate(examples)
        ],
        disputed=[frames(setting, [example])[0] for setting, example in disputes],
        showcase=[shown[setting][0] for setting in readings.plan.suite.showcase.items()],
        pictures=[picture for arm in arms for picture in _pictures(readings, arm)],
        inspections=[one for arm, one in _inspections(readings) if arm in arms],
        first=frames((CLEAN, 0), [0])[0] if exact else None,
    )


def _first_of_each_class(labels: np.ndarray, answers: list[dict[Arm, Arrays]]) -> list[int]:
    """Choose each class's first example that most conditions count, whatever the predictions."""
    counted = np.zeros(len(labels))
    for details in (next(iter(by_arm.values())) for by_arm in answers if by_arm):
        counted += details["valid"][: len(labels)]
    classes = np.unique(labels)[:MOST_SPECIMENS]
    return [int(np.where(labels == label, counted, -1).argmax()) for label in classes]


def most_similar(data: Dataset, subset: Subset, example: int) -> int:
    """Find an example in a subset, or else another view of the same object.

    An attribute with more values says more, so the same azimuth comes before the same lighting.
    """
    (source, rows), own = data.select(subset), usable(data.test.attributes)
    shared = {name: values for name, values in usable(source.attributes).items() if name in own}
    alike = {
        name: shared[name][rows].astype(str) == str(own[name][example])
        for name in sorted(shared, key=lambda name: len(np.unique(shared[name])))
    }
    group = alike.get(match(source.group, alike) or "", False) & np.ones(len(rows), bool)
    same_class = source.labels[rows] == data.test.labels[example]
    # The last key counts most.
    return int(np.lexsort([-rows, rows == example, *alike.values(), group, same_class])[-1])


def _frame(setting: Setting, shown: Perturbed, example: int, answers: dict[Arm, Arrays]) -> Frame:
    assert shown.targets is not None
    truth = shown.targets[example % CHUNK].nonzero()[:, 0].tolist()
    return Frame(
        condition=setting[0],
        level=setting[1],
        image=png(shown.images[example % CHUNK]),
        truth=truth,
        answers=[
            Prediction(
                model=arm.model,
                regime=arm.regime,
                labels=details["best"][example, : max(len(truth), 1)].tolist(),
                score=round(float(details["score"][example]), 3),
            )
            for arm, details in answers.items()
        ],
    )


def most_disputed(
    disagreements: Mapping[Setting, np.ndarray], sources: Mapping[Setting, np.ndarray]
) -> list[tuple[Setting, int]]:
    """Choose the most disputed examples: at most one for each setting, and for each source."""
    left = {setting: values.copy() for setting, values in disagreements.items() if values.any()}
    chosen: list[tuple[Setting, int]] = []
    while left and len(chosen) < MOST_DISPUTED:
        setting = max(left, key=lambda setting: left[setting].max())
        example = int(left.pop(setting).argmax())
        chosen.append((setting, example))
        for other, values in left.items():
            values[sources[other] == sources[setting][example]] = 0
        left = {other: values for other, values in left.items() if values.any()}
    return chosen


def _sources(data: Dataset, subset: Subset) -> np.ndarray:
    """Name what each example of a subset is a picture of: its group, or else its test image."""
    source, rows = data.select(subset)
    units = rows if source.groups is None else source.groups[rows]
    return np.char.add(f"{subset.source} ", units.astype(str))


def _disagreement(regime: str, answers: dict[Arm, Arrays]) -> np.ndarray:
    """Count the pairs of models that differ on each example, weighted by their scores."""
    rivals = [details for arm, details in answers.items() if arm.regime == regime]
    if len(rivals) < 2:
        return np.zeros(0)
    most = min(details["best"].shape[1] for details in rivals)  # a reference's may be forged
    named = np.array([np.sort(details["best"][:, :most], axis=1) for details in rivals])  # M, N, P
    sure = np.array([details["score"] for details in rivals])
    differ = (named[:, None] != named[None]).any(axis=3)
    weighted = differ * sure[:, None] * sure[None]
    return np.asarray(weighted.sum(axis=(0, 1)) * rivals[0]["valid"])


def _pictures(readings: Readings, arm: Arm) -> list[Picture]:
    """Gather what the measures drew. The levels of a condition become rows of one picture."""
    drawn: dict[tuple[str, str, int], dict[float, dict[str, Any]]] = defaultdict(dict)
    for condition, level, measure in arm.tests:
        for reading in readings.of(arm, condition, level, measure, seeds=1):
            if grid := reading.picture:
                drawn[condition, measure, len(grid["columns"])][level] = grid
    pictures = []
    for (condition, *_), grids in drawn.items():
        whole = next(iter(grids.values()))
        if len(grids) > 1 or not any(whole["rows"]):
            names = readings.plan.suite.conditions[condition].names
            shown = {level: names[int(level)] if names else metrics.level(level) for level in grids}
            labels = [(level, row) for level, grid in grids.items() for row in grid["rows"]]
            whole = whole | {
                "rows": [f"{shown[level]} {row}".strip() for level, row in labels],
                "images": [row for grid in grids.values() for row in grid["images"]],
            }
        pictures.append(Picture(model=arm.model, regime=arm.regime, condition=condition, **whole))
    return pictures


def _inspections(readings: Readings) -> Iterator[tuple[Arm, Inspected]]:
    """Choose a few inspections for each condition, since each fills a page.

    The arms that the claims compare come first. The level is the showcase's, or else the last.
    """
    suite, arms = readings.plan.suite, readings.plan.arms
    order = dict.fromkeys([*(side.arm for claim in suite.claims for side in claim.sides), *arms])
    for name, condition in suite.conditions.items():
        level = suite.showcase.get(name, condition.levels[-1])
        measure = "inspect" if "inspect" in condition.measures else "nudges"
        found = (
            (arm, reading.inspection)
            for arm in (arms[key] for key in order)
            if (name, level, measure) in arm.tests
            and any(is_trained(arm, trial) for trial in readings.trials(arm))
            for reading in readings.of(arm, name, level, measure)
            if reading.inspection
        )
        for arm, inspection in islice(found, MOST_INSPECTED):
            yield (
                arm,
                Inspected(
                    model=arm.model,
                    regime=arm.regime,
                    condition=name,
                    level=level,
                    inspection=inspection,
                ),
            )
