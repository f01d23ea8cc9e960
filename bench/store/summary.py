"""What a run folder says about a run: the contents of `run.json` and `verdicts.json`.

An arm is one model under one regime, and a trial is one seed of an arm.
"""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from bench.analysis.words import Ruling as Ruling
from bench.analysis.words import Word as Word
from bench.store.metrics import MetricInfo

Role = Literal["rival", "gate", "control"]  # from a claim's `beats`, `gates` and `also`


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True)


class Placement(Stored):
    """How an image came onto the canvas."""

    size: tuple[int, int]  # its height and width there
    resized: bool  # whether images were stretched to that, or had it
    background: tuple[float, ...]
    ranges: dict[str, tuple[float, float]] = {}  # black and white, by the depth of an image file
    edge: float  # the mean shade at the edges of training images


class DatasetInfo(Stored):
    name: str
    noun: str  # what one example is called: "digit", "image"
    classes: list[str]
    image_shape: tuple[int, int, int]  # channels, height, width, on the canvas
    train: int
    validation: int
    test: int
    credit: str = ""
    notes: list[str] = []  # what its reader left out, or took for what
    preparation: Placement | None = None
    attributes: list[str] = []  # that its test examples have
    where: str = ""  # what its training images were chosen by: "azimuth from 300 to 40"
    group: str = ""  # the attribute whose values the intervals count
    test_groups: int = 0


class ModelInfo(Stored):
    name: str
    description: str  # the reference with the options that the suite gave
    tuned: bool  # on validation data. With nothing `chosen`, on the suite's word alone
    reference: dict[str, Any]  # enough to build it again; plug-in paths are relative to the run
    source: str  # digest of its plug-ins' code; empty for a built-in
    folders: list[str] = []  # where its plug-ins' imports start, relative to the run
    called: str = ""  # in a sentence: "the CapsNet"; empty where the name must serve
    chosen: dict[str, Any] = {}  # by `bench tune`; unless `tuned`, in another setting
    family: str = ""  # for a point of a grid, the model's name in the suite
    point: dict[str, Any] = {}
    weights: str = ""  # the name of its file or files, if it was trained elsewhere


class TestInfo(Stored):
    condition: str
    level: float
    identity: str  # with a trial's key and weights, it gives the key of a reading in the store
    metrics: list[str] = []  # that such a reading can hold
    labels: str = ""  # in place of its regime's, where it has other examples


class RegimeInfo(Stored):
    name: str
    augmentation: str  # "rotate up to 180, shift up to 2", or empty
    dataset: DatasetInfo
    seen: dict[str, float]  # condition -> the largest level of it that training showed
    tests: list[TestInfo] = []  # none in a run that doesn't say where its readings are
    labels: str = ""  # the key, among the readings, of its test images' classes
    trained_on: dict[str, list[float]] = {}  # condition with `by` -> the levels that training held


class ConditionInfo(Stored):
    name: str
    description: str
    level_label: str  # for an axis: "Angle (degrees)"
    levels: list[float]  # `clean` has the one level 0, and is level 0 of a perturbation too
    called: str = ""  # its images in a sentence: "turned digits"; may be empty
    attack: bool = False
    own_examples: bool = False  # it takes a subset of the test images, or another set
    names: list[str] = []  # of its levels 0, 1..., where those stand for an attribute's names


class Epoch(Stored):
    epoch: float  # epochs done; fractional when a trial is checked more often than once an epoch
    loss: float
    validation_accuracy: float
    coupling_entropy: float | None = None  # on validation images; 1 is uniform


class Training(Stored):
    """How one trial's training went."""

    history: list[Epoch]  # empty for a model that needs no training
    validation_accuracy: float
    parameters: int  # decoder aside
    decoder_parameters: int
    flops: int  # of the matrix products and convolutions in one image's forward pass
    training_flops: int  # likewise, over the whole training, backward passes included
    examples: int  # distinct training images
    seconds: float  # processor time for a one-thread trial, else time on the clock
    device: str  # the make of the processor or card
    gpus: list[str]  # the cards that the scheduler assigned
    host: str  # in a run folder "node 1", "node 2"...; the store keeps the real name
    torch: str
    own_loss: bool | None = None  # else cross-entropy; None if it wasn't recorded
    warnings: list[str] = []

    @property
    def epochs(self) -> float:
        return self.history[-1].epoch if self.history else 0


class TrialInfo(Stored):
    model: str
    regime: str
    seed: int
    key: str  # of its weights in the store
    recipe: dict[str, Any]  # the suite's `train` keys as they applied to this trial
    training: Training
    warnings: list[str] = []  # "ended at chance"...
    revisions: dict[str, int] = {}  # of the built-ins behind it that are past their first
    weights: str = ""  # their digest
    normalised: bool = False  # whether its model standardises the pixels first


class Failure(Stored):
    model: str
    regime: str
    seed: int
    cause: str  # one line
    detail: str = ""  # the traceback, where there is one


class Cell(Stored):
    """One arm's mean at one level, with a 95% interval over both seeds and test images."""

    model: str
    regime: str
    condition: str
    level: float
    metric: str
    mean: float
    low: float | None  # None with fewer than two seeds
    high: float | None
    chance: float | None
    by_class: list[float | None] | None = None  # for `accuracy` on `clean`
    seeds: int | None = None  # None in format 1, where it is every finished trial of the arm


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


class Published(Stored):
    """A figure from the literature, to show beside ours."""

    label: str
    value: float
    source: str
    under: str = "clean"
    metric: str = "accuracy"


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


class Summary(Stored):
    suite: str
    profile: str
    about: str
    seeds: int  # of every arm; the arms of a claim with further looks may have more
    first_seed: int = 0
    command: str  # reproduces the run
    versions: dict[str, str]
    metrics: list[MetricInfo]
    models: list[ModelInfo]
    regimes: list[RegimeInfo]
    conditions: list[ConditionInfo]
    trials: list[TrialInfo]
    failures: list[Failure]
    cells: list[Cell]
    not_applicable: list[str]  # whole sentences: measurements that a model could not give
    rankings: list[Ranking]
    published: list[Published]
    checks: list[str] = []  # whole sentences: what the checks for masked gradients found
