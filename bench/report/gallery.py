"""Test images with the models' answers, as cards and as the data behind the slider."""

from dataclasses import dataclass

from bench.report.figures.palette import Pen, pens
from bench.report.index import CLEAN, ArmKey, Index, arm_of
from bench.report.wording import distinct, listed
from bench.store.samples import Frame, Png, SampleSet, Specimen


@dataclass(frozen=True)
class Reply:
    arm: str
    pen: Pen
    label: str
    score: float
    right: bool | None  # None where the image has no true class


@dataclass(frozen=True)
class Card:
    image: Png
    title: str
    truth: str
    answers: list[Reply]


def scope(index: Index, regimes: list[str]) -> str:
    """To add to a title that covers only some of the run's regimes."""
    return f" (training: {listed(regimes, most=3)})" if set(index.regimes) - set(regimes) else ""


def favourite(sample_set: SampleSet) -> Specimen:
    """The one to show first: not the first, which among digits is a 0 and hides a rotation."""
    return sample_set.specimens[min(4, len(sample_set.specimens) - 1)]


def tracks(index: Index, frames: list[Frame]) -> dict[str, list[Frame]]:
    """A specimen's frames by condition, each from the clean one unless it has other examples."""
    clean = [frame for frame in frames if frame.condition == CLEAN]
    names = distinct(frame.condition for frame in frames if frame.condition != CLEAN)
    by_condition = {
        name: clean * (not index.condition(name).own_examples)
        + [frame for frame in frames if frame.condition == name]
        for name in names
    }
    return by_condition or {CLEAN: clean}


def level_name(index: Index, frame: Frame) -> str:
    """Empty for a condition whose one level is only a placeholder."""
    if frame.condition == CLEAN:
        return CLEAN
    return index.level(frame.condition, frame.level) if index.graded(frame.condition) else ""


def card(index: Index, sample_set: SampleSet, frame: Frame, *, first_regime: bool = False) -> Card:
    answers = [a for a in frame.answers if a.regime == sample_set.regimes[0] or not first_regime]
    one_regime = len({answer.regime for answer in answers}) == 1
    replies = [
        Reply(
            answer.model if one_regime else index.label(answer),
            pens(index.models)[answer.model],
            _classes(index, sample_set, answer.labels),
            answer.score,
            set(answer.labels) == set(frame.truth) if frame.truth else None,
        )
        for answer in answers
    ]
    level = "" if frame.condition == CLEAN else level_name(index, frame)
    truth = f"truth: {_classes(index, sample_set, frame.truth)}" if frame.truth else "no true class"
    return Card(frame.image, f"{frame.condition} {level}".strip(), truth, replies)


def slider_arms(index: Index, sample_set: SampleSet) -> list[ArmKey]:
    answered = {
        arm_of(a) for s in sample_set.specimens for frame in s.frames for a in frame.answers
    }
    return [arm for arm in index.arms if arm in answered]


def slider_data(index: Index, sample_set: SampleSet) -> list[dict[str, object]]:
    """For each specimen, its frames and the frames that make up each condition's track."""
    arms = slider_arms(index, sample_set)

    def frame_data(frame: Frame) -> dict[str, object]:
        shown = card(index, sample_set, frame)
        replies = dict(zip(map(arm_of, frame.answers), shown.answers, strict=True))
        label = index.condition(frame.condition).level_label
        level = "" if frame.condition == CLEAN else level_name(index, frame)
        return {
            "image": frame.image,
            "level": f"{label}: {level}" if label and level else shown.title,
            "tick": level or frame.condition,
            "truth": shown.truth,
            "answers": [
                (r.label, round(r.score, 2), r.right) if (r := replies.get(arm)) else None
                for arm in arms
            ],
        }

    names = list(tracks(index, sample_set.specimens[0].frames))
    return [
        {
            "frames": list(map(frame_data, specimen.frames)),
            "tracks": [
                list(map(specimen.frames.index, tracks(index, specimen.frames).get(name, [])))
                or [0]
                for name in names
            ],
        }
        for specimen in sample_set.specimens
    ]


def _classes(index: Index, sample_set: SampleSet, labels: list[int]) -> str:
    classes = index.regimes[sample_set.regimes[0]].dataset.classes
    return " + ".join(classes[label] for label in sorted(labels))
