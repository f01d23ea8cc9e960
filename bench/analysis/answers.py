"""The rule that gives each comparison a verdict and each claim an answer.

Every estimate here is a lead: a value above zero favours the claim.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bench.analysis.crossed import ALPHA, Estimate, compare, testable

Word = Literal["yes", "negligible", "no", "open", "invalid", "untested"]
Ruling = Literal[
    "supported", "refuted", "not-better", "equivalent", "inconclusive", "invalid", "untested"
]
POWER = 0.8
FEW_SEEDS = 4
ENDLESS_SEEDS = 10**12


class Outcome(NamedTuple):
    """What the rule says about a model's leads over its rivals."""

    answer: Word
    deciding: int
    """The index of the lead that the answer rests on."""
    leads: list[Estimate | None]
    """The leads, with the intervals that decide. None where there were too few seeds."""
    alpha: float


def verdict(estimate: float, low: float, high: float, margin: float) -> Ruling:
    """Return the verdict on a lead and its interval."""
    if -margin < low and high < margin:
        return "equivalent"
    if low > 0 and estimate >= margin:
        return "supported"
    if high < 0:
        return "refuted"
    return "not-better" if high < margin or high == 0 else "inconclusive"


def alpha_for(rivals: int, looks: int, seeds: int) -> float:
    """Return the probability in both tails of each of a claim's intervals.

    Each tail gets 0.05 / (looks × rivals), and one rival counts as two. Welch's interval is too
    short far out in the tails when the seeds are few, so many rivals then get less still.
    """
    alpha = 2 * ALPHA / (looks * max(2, rivals))
    return alpha * (1 - 1 / max(seeds, 2)) if rivals > 2 and seeds <= FEW_SEEDS else alpha


def decide(leads: Sequence[Estimate | None], margins: Sequence[float], looks: int) -> Outcome:
    """Answer a claim from its leads over its rivals and gates. A gate has a margin of zero."""
    tested = [lead for lead in leads if lead]
    varying = [n for e in tested for v, n in zip(e.seed_variances, e.seeds, strict=True) if v]
    alpha = alpha_for(len(leads), looks, min(varying, default=ENDLESS_SEEDS))
    adjusted = [replace(lead, alpha=alpha) if lead else None for lead in leads]
    if len(tested) < len(leads):
        return Outcome("untested", adjusted.index(None), adjusted, alpha)
    ends = [(lead.estimate, lead.low, lead.high) for lead in adjusted if lead]
    _, lows, highs = zip(*ends, strict=True)
    verdicts = [verdict(*own, margin) for own, margin in zip(ends, margins, strict=True)]
    unproven = [i for i, ruling in enumerate(verdicts) if ruling != "supported"]
    word: Word
    if ruled_out := [i for i in unproven if verdicts[i] != "inconclusive"]:
        word = "negligible" if min(lows) > 0 else "no"
        deciding = min(ruled_out, key=lambda i: highs[i])
    else:
        word = "open" if unproven else "yes"
        deciding = min(unproven or range(len(leads)), key=lambda i: (-margins[i], lows[i]))
    return Outcome(word, deciding, adjusted, alpha)


def answer(
    model: ArrayLike,
    rivals: Sequence[ArrayLike],
    *,
    margin: float,
    looks: int = 1,
    groups: ArrayLike | None = None,
) -> Outcome:
    """Tell whether `model` beats all its rivals by the margin. Each is `[seeds, examples]`.

    Higher is better. `looks` is how often, in all, this question may be asked as seeds are added.
    """
    ours, theirs = np.asarray(model, np.float64), [np.asarray(r, np.float64) for r in rivals]
    if not theirs or ours.ndim != 2 or any(r.shape[1:] != ours.shape[1:] for r in theirs):
        raise ValueError("need [seeds, examples] arrays of the same examples, and a rival or more")
    if looks < 1 or not margin >= 0:
        raise ValueError(f"need a look or more and a margin of 0 or more, got {looks} and {margin}")
    leads = [
        compare(ours, rival, groups=groups) if testable(ours, rival, groups=groups) else None
        for rival in theirs
    ]
    return decide(leads, [margin] * len(leads), looks)


def seeds_to_settle(
    leads: Sequence[Estimate], margins: Sequence[float], alpha: float
) -> int | None:
    """Return how many new seeds a side would decide a claim four times in five.

    It assumes that the estimates and variances are true, and that the test images stay the same.
    None means that no number of seeds would do.
    """

    def settles(seeds: int) -> bool:
        better, ruled_out = [], []
        for lead, margin in zip(leads, margins, strict=True):
            planned = replace(lead, seeds=(seeds,) * len(lead.seeds))
            luck = replace(planned, image_variance=0.0).half_width(1 - POWER)
            width = planned.half_width(alpha / 2)
            better.append(lead.estimate - luck > max(width, margin))
            ruled_out.append(lead.estimate + luck + width < margin)
        return all(better) or any(ruled_out)

    if not settles(ENDLESS_SEEDS):
        return None
    return bisect_left(range(ENDLESS_SEEDS), True, lo=2, key=settles)
