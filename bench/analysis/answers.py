"""From a claim's comparisons to its one answer. The interval that decides is the one shown."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from bench.analysis.crossed import ALPHA, Comparison, compare, testable
from bench.analysis.words import Ruling, Word

POWER = 0.8
ENDLESS = 10**12  # seeds


@dataclass(frozen=True)
class Lead:
    """How far the model is ahead of one rival, with the interval that decides."""

    comparison: Comparison
    margin: float
    gate: bool = False

    @property
    def shown(self) -> bool:
        return self.comparison.low > 0

    @property
    def small(self) -> bool:
        return self.comparison.high < self.margin or self.comparison.high <= 0

    @property
    def verdict(self) -> Ruling:
        low, high = self.comparison.low, self.comparison.high
        if -self.margin < low and high < self.margin:
            return "equivalent"
        return "supported" if low > 0 else "refuted" if high < 0 else "inconclusive"

    def adjusted(self, p: float) -> float:
        """A two-sided p on the scale where 0.05 decides as the interval does."""
        return min(p * ALPHA / self.comparison.alpha, 1.0)


@dataclass(frozen=True)
class Decision:
    answer: Word
    leads: tuple[Lead | None, ...]  # None where too few seeds finished
    deciding: int  # the lead that the answer rests on


def alpha_for(rivals: int, looks: int) -> float:
    """Each tail gets 0.05 / (looks × rivals), with a lone rival counted as two."""
    return 2 * ALPHA / (looks * max(2, rivals))


def answer(
    model: ArrayLike,
    rivals: Sequence[ArrayLike],
    *,
    margin: float,
    looks: int = 1,
    groups: ArrayLike | None = None,
) -> Decision:
    """Does `model` beat all its rivals by a margin that matters? Each is `[seeds, examples]`.

    Higher is better. `looks` is how often, in all, the seeds so far may be put to this test.
    """
    ours, theirs = np.asarray(model, np.float64), [np.asarray(r, np.float64) for r in rivals]
    if not theirs or ours.ndim != 2 or any(r.shape[1:] != ours.shape[1:] for r in theirs):
        raise ValueError("need [seeds, examples] arrays of the same examples, and a rival or more")
    if looks < 1 or not margin >= 0:
        raise ValueError(f"need a look or more and a margin of 0 or more, got {looks} and {margin}")
    alpha = alpha_for(len(theirs), looks)
    found = [
        compare(ours, rival, groups=groups) if testable(ours, rival, groups=groups) else None
        for rival in theirs
    ]
    return decide([Lead(replace(c, alpha=alpha), margin) if c else None for c in found])


def decide(leads: Sequence[Lead | None]) -> Decision:
    tested = [lead for lead in leads if lead]
    if len(tested) < len(leads):
        return Decision("untested", tuple(leads), leads.index(None))
    unshown = [lead for lead in tested if not lead.shown]
    word: Word
    if small := [lead for lead in tested if lead.small]:
        word = "no" if unshown else "negligible"
        deciding = min(small, key=lambda lead: lead.comparison.high)
    else:
        word = "open" if unshown else "yes"
        deciding = min(unshown or tested, key=lambda lead: (lead.gate, lead.comparison.low))
    return Decision(word, tuple(leads), tested.index(deciding))


def seeds_to_settle(leads: Sequence[Lead], alpha: float) -> int | None:
    """Seeds a side for new trainings to settle a claim four times in five, on the same images.

    It takes the estimates and the variances as true. None means that no number would do.
    """

    def settles(seeds: int) -> bool:
        reach = [(lead, _reach(lead.comparison, seeds, alpha)) for lead in leads]
        return all(lead.comparison.estimate > r for lead, r in reach) or any(
            lead.margin - lead.comparison.estimate > r for lead, r in reach
        )

    return bisect_left(range(ENDLESS), True, lo=2, key=settles) if settles(ENDLESS) else None


def _reach(seen: Comparison, seeds: int, alpha: float) -> float:
    """How far from the truth an interval's end would fall at most, four times in five."""
    planned = replace(seen, seeds=(seeds,) * len(seen.seeds), alpha=alpha)
    by_seeds = replace(planned, image_variance=0.0)
    luck = float(special.stdtrit(by_seeds.freedom, POWER)) * by_seeds.error
    return planned.high - planned.estimate + luck
