"""The jobs that the driver sends to a worker, and the events that the worker sends back."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from bench.data.dataset import WHOLE, Dataset, Subset
from bench.data.perturbations.normalize import normalize
from bench.data.views import Step, View
from bench.refs.ref import Ref
from bench.refs.revisions import TRAINING, revisions
from bench.store.records import Kind, Record, digest, reading_key
from bench.store.summary import Epoch
from bench.trial.evaluation import Arrays
from bench.trial.fingerprint import Fingerprint
from bench.trial.measure import Measure, all_measures
from bench.trial.metric import as_measure
from bench.trial.recipe import Recipe
from bench_models.baselines.resnet import PooledResNet
from bench_models.baselines.timm_classifier import TimmClassifier
from bench_models.efficient_capsnet import EfficientCapsNet

_STATEFUL = (PooledResNet, EfficientCapsNet, TimmClassifier)


@dataclass(frozen=True)
class TrainingSpec:
    """Everything that decides a trial's weights, apart from the data and the seed."""

    model: Ref
    recipe: Recipe
    augment: tuple[Step, ...] = ()
    fingerprint: Fingerprint | None = None  # what its plug-ins compute; None if it has none
    variant: int = 0  # tells apart the fingerprints that the same source has had in one store

    def refs(self) -> Iterator[Ref]:
        yield from self.model.walk()
        yield from (step.perturbation for step in self.augment)

    @property
    def normalisation(self) -> Ref | None:
        """The regime's `normalize` step, if it has one."""
        return next(
            (s.perturbation for s in self.augment if s.perturbation.target is normalize), None
        )

    def revisions(self, classes: int) -> dict[str, int]:
        """Return the revisions of the built-ins that training uses, where they are above 1."""
        found = revisions([TRAINING], self.recipe_changes, classes, training=True)
        for ref in [self.model, *(step.perturbation for step in self.augment)]:
            found |= ref.revisions(classes, training=True)
        return found

    def identity(self, data: Dataset) -> str:
        """Return the digest that, together with a seed, gives a trial's key."""
        steps = [
            (step.perturbation.identity, step.level, *step.fill_key(data.train.background))
            for step in self.augment
        ]
        revised = self.revisions(len(data.info.classes))
        key = digest(data.training_digest, self.model.identity, self.recipe_changes, steps, revised)
        return digest(key, "variant", self.variant) if self.variant else key

    @property
    def is_stateless(self) -> bool:
        """Whether it surely keeps no batch statistics and draws no random numbers.

        That holds for most built-ins without a backbone.
        """
        return self.model.target not in _STATEFUL and all(
            ref.is_builtin and ref.kind != "backbone" for ref in self.refs()
        )

    @property
    def recipe_changes(self) -> dict[str, Any]:
        """The keys of the recipe that differ from their defaults and can change the weights."""
        harmless = {"workers"} if self.is_stateless else None
        return self.recipe.model_dump(exclude_defaults=True, exclude=harmless)


@dataclass(frozen=True)
class Test:
    """One measure of one view of one test set."""

    view: View
    measure: str
    dataset: str  # its digest. Trials are shared by regimes that differ only in their test sets
    identity: str
    plugin: Ref | None = None  # the user's metric, where that is the measure
    subset: Subset = WHOLE
    fingerprint: Fingerprint = field(default_factory=dict)  # what its plug-ins compute

    @staticmethod
    def of(
        view: View, measure: str, data: Dataset, plugin: Ref | None = None, within: str = ""
    ) -> "Test":
        """Make a test. `within` is the digest of the whole dataset, if `data` is a subset."""
        classes = data.info.classes
        revised = revisions([f"measure/{measure}"], {}, len(classes), training=False)
        for ref in filter(None, [view.perturbation, view.routing, plugin]):
            revised |= ref.revisions(len(classes), training=False)
        what: object = (measure, plugin.identity) if plugin else measure
        if not plugin and all_measures()[measure].attributes:
            what = measure, data.train.whole_digest, data.test.whole_digest
        fill = view.fill_key(data.test.background)
        identity = digest(view.identity, what, revised, data.test.digest, classes, *fill)
        return Test(view, measure, within or data.digest, identity, plugin)

    def refs(self) -> list[Ref]:
        return [ref for ref in (self.view.perturbation, self.view.routing, self.plugin) if ref]

    @property
    def has_plugin(self) -> bool:
        return any(ref.has_plugin for ref in self.refs())

    @property
    def taker(self) -> Measure:
        return (
            as_measure(self.measure, self.plugin) if self.plugin else all_measures()[self.measure]
        )

    @property
    def first_seed_only(self) -> bool:
        return self.plugin is None and self.taker.shown

    def key(self, trial: str, weights: str) -> str:
        return reading_key(trial, weights, self.identity)


def by_view(tests: Iterable[Test]) -> list[list[Test]]:
    """Group the tests that show a model the same images."""
    groups: dict[str, list[Test]] = {}
    for test in tests:
        groups.setdefault(digest(test.dataset, test.view.identity, test.subset), []).append(test)
    return list(groups.values())


def passes(tests: Iterable[Test]) -> int:
    """Estimate how many passes over a test set these tests take."""
    return len({digest(test.dataset, test.view.identity, test.subset.source) for test in tests})


@dataclass(frozen=True)
class Job:
    """What is left to do of one trial, with whatever is stored to start from."""

    key: str
    seed: int
    spec: TrainingSpec
    tests: tuple[Test, ...]
    trained: Record | None = None  # then only the tests are left to do
    checkpoint: Record | None = None
    given: Arrays | None = None  # weights that were trained elsewhere
    imported: bool = False  # the weights came from a file, in this job or an earlier one
    folder: Path = field(default_factory=Path.cwd)  # the driver's, where a plug-in's paths start

    def refs(self) -> Iterator[Ref]:
        yield from self.spec.refs()
        for test in self.tests:
            yield from test.refs()


@dataclass(frozen=True)
class Progress:
    done: float  # of this job, from 0 to 1
    doing: str
    accuracy: float | None = None  # on the validation split


@dataclass(frozen=True)
class Checked:
    """The model was validated, as after each epoch."""

    history: tuple[Epoch, ...]


@dataclass(frozen=True)
class Warned:
    """The model has something doubtful about it. This comes before it trains."""

    text: str  # it follows the model's name


@dataclass(frozen=True)
class Keep:
    """Records for the driver to store."""

    kind: Kind
    records: dict[str, Record]


@dataclass(frozen=True)
class Failed:
    cause: str
    detail: str = ""
    # Every kind except "fault" may be retried. "worker" asks for a fresh process.
    kind: Literal["fault", "memory", "peer", "worker"] = "fault"


@dataclass(frozen=True)
class Unmeasured:
    """One test has failed. The trial goes on to the others."""

    test: str  # its identity
    failed: Failed


@dataclass(frozen=True)
class Finished:
    pass


Event = Progress | Checked | Warned | Keep | Unmeasured | Failed | Finished
