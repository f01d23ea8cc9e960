"""A run's comparisons, answers and rankings, as its run folder keeps them."""

from typing import Literal

from pydantic import Field

from bench.analysis.words import Ruling as Ruling
from bench.analysis.words import Word as Word
from bench.store.stored import Stored

Role = Literal["rival", "gate", "control"]  # from a claim's `beats`, `gates` and `also`


class Rank(Stored):
    model: str
    regime: str
    rank: int
    mean: float
    low: float | None
    high: float | None
    tied_with: list[int]  # the ranks that the data can't tell from this one, after Holm


class Ranking(Stored):
    condition: str  # averaged over its levels
    metric: str
    ranks: list[Rank]  # best first


class SideScore(Stored):
    model: str
    regime: str
    condition: str
    levels: list[float]
    metric: str
    mean: float | None
    seeds: int


class Verdict(Stored):
    """One comparison of a claim.

    In a run that has no answers, which is one of format 1, the interval is a plain 95% one, and
    the verdict and the adjusted p-values come from Holm's correction over the whole suite.
    """

    id: str
    claim: str  # the suite's key; `id` adds the baseline when the claim lists several
    says: str
    model: str  # each side as the suite names it: "capsnet", "cnn@rotated"
    baseline: str
    metric: str
    estimate: float | None  # model minus baseline, whichever direction is better
    low: float | None  # the interval that decides
    high: float | None
    p: float | None
    p_adjusted: float | None  # below 0.05 just where the interval excludes zero
    p_equivalent: float | None  # below 0.05 just where it is inside ± the margin
    verdict: Ruling
    margin: float
    higher_is_better: bool
    sides: tuple[SideScore, SideScore]
    examples: int
    seeds_needed: int | None = None  # for new trainings to show a lead, or rule one out
    caveats: list[str] = []  # whole sentences: "Both sides are at chance."
    role: Role = "rival"
    confidence: float = 0.95  # of the interval


class Answer(Stored):
    """A claim's one answer, as it stood at the look that settled it, or at the last."""

    id: str  # the suite's key, and the `claim` of its verdicts
    answer: Word
    sentence: str  # it starts with the word: "No. On turned digits the CapsNet scores..."
    seeds: int
    says: str
    deciding: str  # the id of the verdict whose figures the sentence gives
    looks: list[int]  # the seeds at each look that was declared
    advice: str = ""  # if open: what would settle it, in words that lead up to `command`
    command: str = ""  # if open, and a command can settle it
    caveats: list[str] = []  # whole sentences, to be shown with it
    setting: str = ""  # its column in a table of answers, and after a colon, a note in its cell
    look: int = 0  # the seeds that each side was to have when it was answered
    comparisons: list[Verdict] = Field([], exclude=True)  # stored beside it, under `claims`
