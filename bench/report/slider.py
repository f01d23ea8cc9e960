"""The slider of the HTML page: test images at every level, with each model's prediction."""

from dataclasses import dataclass

from bench.report.figures.palette import Pen
from bench.report.index import CLEAN, Index
from bench.report.wording import distinct, listed
from bench.store.samples import Frame, Prediction, SampleSet
from bench.store.stored import ArmKey


@dataclass(frozen=True)
class Slider:
    """A block that only the HTML page shows."""

    title: str
    caption: str
    conditions: list[str]
    arms: dict[ArmKey, Pen]
    specimens: list[dict[str, object]]  # what the page's script reads
    first: int  # the specimen that it opens on
    first_track: int  # the condition that it opens on: the first that has several stops


def slider(index: Index, samples: SampleSet) -> Slider:
    """Gather each specimen's frames, and which of them make up each condition's track."""
    answered = {a.arm for s in samples.specimens for frame in s.frames for a in frame.answers}
    arms = {arm: index.pens[arm.model] for arm in index.arms if arm in answered}

    def frame_data(frame: Frame) -> dict[str, object]:
        level, label = level_name(index, frame), index.conditions[frame.condition].level_label
        answers = {
            a.arm: (classes(index, samples, a.labels), round(a.score, 2), is_right(frame, a))
            for a in frame.answers
        }
        return {
            "image": frame.image,
            "level": f"{label}: {level}" if index.graded(frame.condition) else frame.condition,
            "tick": level or frame.condition,
            "truth": truth(index, samples, frame),
            "answers": [answers.get(arm) for arm in arms],
        }

    specimens: list[dict[str, object]] = [
        {
            "name": classes(index, samples, [s.label]),
            "frames": [frame_data(frame) for frame in s.frames],
            "tracks": [[*map(s.frames.index, own)] for own in tracks(index, s.frames).values()],
        }
        for s in samples.specimens
    ]
    offered = tracks(index, samples.specimens[0].frames)
    return Slider(
        f"Test {index.nouns} and each model's prediction{scope(index, samples.regimes)}",
        f"These are the first test {index.nouns} of their classes, and were not chosen for their "
        "results. The bar is the model's score for its prediction, from its first seed.",
        [*offered],
        arms,
        specimens,
        favourite(samples),
        next((place for place, frames in enumerate(offered.values()) if len(frames) > 1), 0),
    )


def scope(index: Index, regimes: list[str]) -> str:
    """Return the words to add to a title that covers only some of the run's regimes."""
    return f" (training: {listed(regimes, most=3)})" if set(index.regimes) - set(regimes) else ""


def favourite(samples: SampleSet) -> int:
    """Choose the specimen to show first. Among digits the first is a 0, which hides a rotation."""
    return min(4, len(samples.specimens) - 1)


def tracks(index: Index, frames: list[Frame]) -> dict[str, list[Frame]]:
    """Group frames by condition. A track starts from the clean image, if it changes that image."""
    clean = [frame for frame in frames if frame.condition == CLEAN]
    found = {}
    for name in distinct(frame.condition for frame in frames if frame.condition != CLEAN):
        start = [] if index.conditions[name].own_examples else clean
        found[name] = start + [frame for frame in frames if frame.condition == name]
    return found or {CLEAN: clean}


def level_name(index: Index, frame: Frame) -> str:
    """Print a frame's level, or nothing for a condition whose one level says nothing."""
    if frame.condition == CLEAN:
        return CLEAN
    return index.level(frame.condition, frame.level) if index.graded(frame.condition) else ""


def classes(index: Index, samples: SampleSet, labels: list[int]) -> str:
    """Name the classes behind some labels."""
    names = index.regimes[samples.regimes[0]].dataset.classes
    return " + ".join(names[label] for label in sorted(labels))


def truth(index: Index, samples: SampleSet, frame: Frame) -> str:
    """Say what an image really shows."""
    return f"truth: {classes(index, samples, frame.truth)}" if frame.truth else "no true class"


def is_right(frame: Frame, prediction: Prediction) -> bool | None:
    """Return whether a prediction is right, or None if the image has no true class."""
    return set(prediction.labels) == set(frame.truth) if frame.truth else None
