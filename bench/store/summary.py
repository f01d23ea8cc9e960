"""What a run folder says about a run: the contents of `run.json`.

An arm is one model under one regime, and a trial is one seed of an arm.
"""

from typing import Any

from bench.store.answers import MaskingSign, Ranking
from bench.store.facts import ConditionInfo, ModelInfo, RegimeInfo
from bench.store.metrics import MetricInfo
from bench.store.provenance import Provenance
from bench.store.stored import OfArm, Stored


class Epoch(Stored):
    """One validation during a training."""

    epoch: float
    """The epochs done. It is a fraction if the trial validates more often than once an epoch."""
    loss: float
    """The mean training loss since the last validation."""
    validation_accuracy: float
    """The accuracy on the validation images."""
    coupling_entropy: float | None = None
    """The entropy of the couplings on validation images, where 1 is uniform routing."""


class Training(Stored):
    """How one trial's training went."""

    history: list[Epoch]
    """The validations in order. It is empty for a model that needs no training."""
    validation_accuracy: float
    """The accuracy of the stored weights on the validation images."""
    parameters: int
    """The number of parameters, without the decoder's."""
    decoder_parameters: int
    """The number of the decoder's parameters."""
    flops: int
    """The FLOPs of the matrix products and convolutions in one image's forward pass."""
    training_flops: int
    """The same count over the whole training, with the backward passes."""
    examples: int
    """The number of distinct training images."""
    seconds: float
    """Processor time for a trial on one thread, and otherwise time on the clock."""
    device: str
    """The make of the CPU or GPU."""
    gpus: list[str]
    """The GPUs that the scheduler assigned."""
    host: str
    """The machine. The store keeps its name, and a run folder says "node 1", "node 2"..."""
    torch: str
    """The version of torch."""
    own_loss: bool | None = None
    """Whether the model's own loss was used in place of cross-entropy. None if not recorded."""
    pretrained: bool = False
    """Whether its backbone started from pretrained weights."""
    warnings: list[str] = []
    """What was doubtful about the training, as phrases that follow the model's name."""

    @property
    def epochs(self) -> float:
        return self.history[-1].epoch if self.history else 0


class TrialInfo(OfArm):
    """A trial that finished."""

    seed: int
    """The seed of its initial weights, its batches and its augmentation."""
    key: str
    """Its key in the store."""
    plain_key: str = ""
    """The key that it would have in an empty store, if that is another."""
    reference: str = ""
    """The name of the reference that it came from. It is empty if it came from the run's store."""
    recipe: dict[str, Any]
    """The suite's `train` keys as they applied to this trial."""
    training: Training
    """How its training went."""
    warnings: list[str] = []
    """What makes it doubtful, as phrases that follow its name: "ended at chance"."""
    revisions: dict[str, int] = {}
    """The revisions of the built-ins that it uses, where they are above 1."""
    weights: str = ""
    """The digest of its weights. It is empty in format 1."""
    normalised: bool = False
    """Whether its model standardises the pixels first."""


class Failure(OfArm):
    """A trial that failed, or one of its tests."""

    seed: int
    """The trial's seed."""
    cause: str
    """The cause, in one line."""
    detail: str = ""
    """The traceback, if there is one."""


class NotApplicable(Stored):
    """A measure that could not be taken, because a model does not give what it needs."""

    measure: str
    """The measure's name."""
    need: str
    """What the model lacks, such as `votes`."""
    model: str
    """The model's name in the suite."""
    at_some_seeds: bool
    """Whether other seeds of the model did give it."""


class Cell(OfArm):
    """One arm's mean at one level, with a 95% interval over both seeds and test images."""

    condition: str
    """The condition's name in the suite."""
    level: float
    """The condition's level."""
    metric: str
    """The metric's name, as `name/layer` if it is taken from a layer."""
    mean: float
    """The mean over the seeds of each seed's mean over the examples."""
    low: float | None
    """The interval's lower end. None if there are too few seeds or examples."""
    high: float | None
    """The interval's upper end."""
    chance: float | None
    """The value of random guessing, if the metric has one."""
    by_class: list[float | None] | None = None
    """The mean for each class. Only the primary metric under `clean` has it."""
    seeds: int | None = None
    """The number of seeds. None in format 1, where it is every finished trial of the arm."""


class Published(Stored):
    """A result from the literature, to show beside ours."""

    label: str
    """The name of the model."""
    value: float
    """Its score."""
    source: str
    """Where the score was published."""
    under: str = "clean"
    """The condition that it is shown under."""
    metric: str = "accuracy"
    """The metric that it is a value of."""


class Summary(Stored):
    """The contents of `run.json`."""

    suite: str
    """The suite's name."""
    profile: str
    """The profile that ran."""
    about: str
    """The suite's own description."""
    provenance: Provenance | None = None
    """Where the run came from. None before format 3."""
    seeds: int
    """The seeds of every arm. The arms of a claim with further looks may have more."""
    first_seed: int = 0
    """The number of the first seed."""
    command: str
    """The command that repeats the run."""
    versions: dict[str, str]
    """The versions of Python and of the main packages."""
    metrics: list[MetricInfo]
    """The metrics that the run has values of."""
    models: list[ModelInfo]
    """The suite's models."""
    regimes: list[RegimeInfo]
    """The suite's regimes, with their data."""
    conditions: list[ConditionInfo]
    """The suite's conditions."""
    trials: list[TrialInfo]
    """The trials that finished."""
    failures: list[Failure]
    """The trials and tests that failed."""
    cells: list[Cell]
    """The mean of each arm under each condition, level and metric."""
    not_applicable: list[NotApplicable]
    """The measures that a model could not give."""
    rankings: list[Ranking]
    """The rankings that the suite asks for."""
    published: list[Published]
    """The results from the literature that the suite lists."""
    masking: list[MaskingSign] = []
    """The result of each test for masked gradients."""
    checks: list[str] = []
    """The same as sentences, which is how release 0.2 stored it. Empty in later runs."""
