"""Pick the best of one model's candidates, and the learning rate to try next. It is all pure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from bench.suite.grid import RATE, Point


@dataclass(frozen=True)
class Score:
    """How one candidate did on validation images. Each figure is a mean over its seeds."""

    point: Point  # of the model's grid
    lr: float | None  # None where the point gives the learning rate
    accuracy: float | None  # at most `stop_at`; None if a trial failed
    epochs: float = 0  # until it reached `stop_at`, if there is one
    learned: bool = True  # False if most of its seeds ended at chance
    values: tuple[float | None, ...] = ()  # of each goal; None where it gave none

    @property
    def settings(self) -> Point:
        """The point together with the learning rate."""
        return self.point if self.lr is None else self.point | {RATE: self.lr}


def best_of(scores: Sequence[Score], units: Sequence[float] = ()) -> list[Score]:
    """Return the best candidate and any that tie with it, in the order given.

    `units` has each goal's margin, negated where lower is better. A candidate's *shortfall* in a
    goal is how many margins it lies behind the best candidate in that goal. The smallest worst
    shortfall wins, so no goal can collapse for the sake of another. Ties go to the higher accuracy,
    and then to the fewer epochs. A candidate at chance can win only if all are at chance.
    """
    finished = [score for score in scores if score.accuracy is not None]
    eligible = [score for score in finished if score.learned] or finished
    if not eligible:
        return []
    shortfalls = [0.0] * len(eligible)
    for goal, unit in enumerate(units):
        scaled = [-math.inf if (x := s.values[goal]) is None else x / unit for s in eligible]
        if (top := max(scaled)) > -math.inf:  # otherwise the goal does not apply to this model
            shortfalls = [max(worst, top - x) for worst, x in zip(shortfalls, scaled, strict=True)]
    merits = [
        (-round(shortfall, 9), score.accuracy, -score.epochs)
        for shortfall, score in zip(shortfalls, eligible, strict=True)
    ]
    best = max(merits)
    return [score for score, merit in zip(eligible, merits, strict=True) if merit == best]


def next_lr(scores: Sequence[Score], best: Sequence[Score]) -> float | None:
    """Return one more learning rate, if the best lies at an edge and no other ties with it."""
    tried, leading = sorted({s.lr for s in scores if s.lr}), {score.lr for score in best}
    if len(tried) < 2 or leading not in ({tried[0]}, {tried[-1]}):
        return None
    outward = tried if leading == {tried[-1]} else tried[::-1]
    inner, outer = outward[-3:][:2]  # their ratio continues a ladder such as 1, 3, 10
    return float(f"{outward[-1] * outer / inner:.3g}")
