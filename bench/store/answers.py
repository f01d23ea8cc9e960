"""A run's answers, comparisons and rankings, as its run folder keeps them.

An answer holds every fact that the rule and the wording need, so both can be applied again
without the suite. It is filled in stages: first its facts, then its figures, then its words. A
field with a default is empty in the run folders of releases 0.1 and 0.2, unless their migration
fills it.
"""

from typing import Literal

from pydantic import Field

from bench.analysis.answers import Ruling as Ruling
from bench.analysis.answers import Word as Word
from bench.analysis.crossed import Estimate
from bench.store.metrics import MetricInfo
from bench.store.stored import OfArm, Stored

Role = Literal["rival", "gate", "control"]  # from a claim's `beats`, `gates` and `also`
Remedy = Literal["seeds", "too-many-seeds", "full-profile", "all-test-images", "too-few-images"]
RANKING_MARGIN = 0.01  # the default margin of a claim


class Rank(OfArm):
    """One arm's place in a ranking."""

    rank: int
    """1 is the best."""
    mean: float
    low: float | None
    """With `high`, the 95% interval of the mean. None with fewer than two seeds."""
    high: float | None
    verdicts: list[Ruling]
    """How it compares with rank 1, rank 2 and so on, up to the rank before its own."""


class Ranking(Stored):
    """The arms in the order of one metric, averaged over one condition's levels."""

    condition: str
    metric: str
    ranks: list[Rank]
    """The best comes first."""


class MaskingSign(OfArm):
    """The result of one test for masked gradients, of one arm under one attack."""

    condition: str
    kind: Literal["no-gradient", "large-epsilon", "weaker-attack"]
    found: bool
    level: float = 0
    """The attack's ε."""
    accuracy: float = 0
    """What the attack left at a large ε, or how much more it left than the weaker attack."""
    weaker: str = ""
    """The condition of the weaker attack."""


class Called(Stored):
    """The suite's own words for a side. Each is empty where the suite gives none."""

    model: str = ""
    regime: str = ""
    condition: str = ""
    by: str = ""
    """The attribute whose values are the condition's levels."""
    levels: list[str] = []
    """Those values, if they are text."""


class SideScore(OfArm):
    """One model under one regime and condition, as a claim measured it."""

    condition: str
    levels: list[float]
    """The levels that are averaged."""
    all_levels: bool = True
    """Whether those are all of its condition's levels, which a sentence need not name."""
    metric: str
    """With its layer, if it has one: `probe_r2_x/capsule`."""
    mean: float | None = None
    seeds: int
    """The number of trials that finished."""
    seeds_planned: int = 0
    seed_numbers: list[int] = []
    """The seeds of the trials that finished."""
    later_seed_numbers: list[int] = []
    """The further seeds that the run trained for other claims."""
    first_regime: bool = True
    """Whether its regime is the suite's first, which a sentence need not name."""
    fixed: bool = False
    """Whether it is one network from elsewhere, which has no variance over seeds."""
    trained: bool = False
    """Whether it was trained, here or elsewhere."""
    parameters: int = 0
    flops: int = 0
    """For one image."""
    at_chance: int = 0
    """The number of its trials that were trained and ended at chance."""
    warnings: dict[str, int] = {}
    """The number of its trials that have each warning."""
    blind: float | None = None
    """The score that a model can expect without looking at the images."""
    beats_blind: bool | None = None
    """Whether its interval is beyond `blind`. None if that can't be tested."""
    masking: list[MaskingSign] | None = None
    """The tests for masked gradients. None unless an attack follows this side's own gradient."""
    called: Called = Called()

    @property
    def label(self) -> str:
        """Its arm as a suite spells it: `cnn`, or `cnn@rotated` outside the first regime."""
        return self.model if self.first_regime else f"{self.model}@{self.regime}"

    @property
    def masked(self) -> list[MaskingSign]:
        """The signs of masked gradients that were found."""
        return [sign for sign in self.masking or [] if sign.found]


class Comparison(Stored):
    """A claim's model against one rival, gate or control.

    In a run of release 0.1, which has no answers, the interval is a plain 95% one. Its verdict
    and adjusted p-values come from Holm's correction over the whole suite.
    """

    id: str
    """The claim's id, with the baseline added if the claim has several."""
    claim: str
    says: str
    model: str
    """The model's side as the suite names it: `capsnet` or `cnn@rotated`."""
    baseline: str
    metric: str
    estimate: float | None = None
    """The model's mean minus the baseline's, whichever direction is better."""
    low: float | None = None
    """With `high`, the interval that decides."""
    high: float | None = None
    p: float | None = None
    p_adjusted: float | None = None
    """Below 0.05 exactly when the interval excludes zero."""
    p_equivalent: float | None = None
    """Below 0.05 exactly when the interval is inside ± the margin."""
    verdict: Ruling = "untested"
    margin: float
    higher_is_better: bool
    sides: tuple[SideScore, SideScore]
    """The model and the baseline."""
    examples: int = 0
    """The number of examples, or groups, behind the estimate."""
    seeds_needed: int | None = None
    """The new seeds that would decide an inconclusive comparison, if a run could train them."""
    caveats: list[str] = []
    """Whole sentences, written by `bench.report.sentences`."""
    role: Role = "rival"
    confidence: float = 0.95
    """The coverage of the interval."""
    paired: bool = False
    """Whether both sides come from the same trials."""
    components: Estimate | None = None
    """The variance components, from which any other interval can be computed."""
    examples_left_out: int = 0
    """The number of examples that only some trials have a value for."""
    estimate_all_seeds: float | None = None
    """The estimate with the later seeds too, if both sides have some."""


class CheckResult(Stored):
    """A model whose result is known beforehand, and whether its value lies from `min` to `max`."""

    side: SideScore
    minus: SideScore | None = None
    """A second model, whose mean is subtracted."""
    metric: MetricInfo
    min: float | None
    max: float | None
    value: float | None = None
    """None if it could not be measured."""
    passed: bool = False

    @property
    def sides(self) -> list[SideScore]:
        return [self.side, self.minus] if self.minus else [self.side]


class Cause(Stored):
    """One reason why an answer is invalid."""

    kind: Literal["check", "at-chance", "gate", "masked"]
    side: SideScore
    gate: SideScore | None = None
    """The gate that the side fails."""


class Answer(Stored):
    """A claim's answer, as it was at the look that decided it, or else at the last look."""

    id: str
    """The claim's key in the suite."""
    answer: Word | Literal[""] = "untested"
    """Never empty in a run folder. A report leaves it empty for a claim of release 0.1."""
    sentence: str = ""
    """Starts with the answer. Like `advice` and `caveats`, `bench.report.sentences` writes it."""
    seeds: int = 0
    """The finished seeds behind the deciding comparison, on the side that has fewer."""
    says: str
    deciding: str = ""
    """The id of the comparison that the answer rests on. Empty if the answer is invalid."""
    looks: list[int] = []
    """The seeds at each look that the suite declared."""
    advice: str = ""
    """For an open answer, what would decide it."""
    command: str = ""
    """The command that follows the advice, if there is one."""
    caveats: list[str] = []
    """Whole sentences to show with the answer."""
    setting: str = ""
    """The suite's words for the claim's data, for the "Data" column of a README's table."""
    look: int = 0
    """The seeds that each side was to have at this look."""
    tries: int = 1
    """The number of points of a grid for which the suite makes this claim."""
    metric: MetricInfo | None = None
    noun: str = "image"
    """What one test example is called."""
    group: str = ""
    """The attribute that puts test examples in groups."""
    small_data: str = ""
    """`smoke`, `quick` or `sample`, if the run had only a small part of the data."""
    limit: str = ""
    """The suite's own caveat."""
    shown_at: int | None = None
    """The smaller number of seeds at which an earlier run answered this claim."""
    fresh_seed: int = 0
    """A first seed past all that this suite could have trained."""
    remedy: Remedy | None = None
    """What would decide an open answer."""
    seeds_needed: int | None = None
    """The number of new seeds, if they are the remedy."""
    checks: list[CheckResult] = []
    rival_gates: list[Comparison] = []
    """Each trained rival against each gate."""
    causes: list[Cause] = []
    """Why the answer is invalid."""
    comparisons: list[Comparison] = Field(default=[], exclude=True)
    """Rivals, then gates, then controls. `verdicts.json` lists them apart, under `claims`."""

    @property
    def counted(self) -> list[Comparison]:
        """The comparisons that the answer depends on: those with rivals and gates."""
        return [comparison for comparison in self.comparisons if comparison.role != "control"]

    @property
    def deciding_comparison(self) -> Comparison | None:
        """The comparison that the answer rests on. An invalid answer has none."""
        return next((c for c in self.comparisons if c.id == self.deciding), None)
