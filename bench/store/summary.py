"""What a run folder says about a run: the contents of `run.json`.

An arm is one model under one regime, and a trial is one seed of an arm.
"""

from typing import Any

from bench.store.answers import Ranking
from bench.store.facts import ConditionInfo, ModelInfo, RegimeInfo
from bench.store.facts import DatasetInfo as DatasetInfo
from bench.store.metrics import MetricInfo
from bench.store.stored import Stored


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


class Published(Stored):
    """A figure from the literature, to show beside ours."""

    label: str
    value: float
    source: str
    under: str = "clean"
    metric: str = "accuracy"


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
