"""What the driver asks of a worker, and what the worker tells it back."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from bench.data.dataset import WHOLE, Dataset, Subset
from bench.data.perturbations.normalize import normalize
from bench.data.views import Step, View
from bench.refs import format_1
from bench.refs.ref import Ref
from bench.refs.revisions import TRAINING, revisions
from bench.store.records import Kind, Record, digest, reading_key
from bench.store.summary import Epoch
from bench.trial.evaluation import Arrays
from bench.trial.measure import Measure, all_measures
from bench.trial.metric import as_measure
from bench.trial.recipe import Recipe
from bench_models.baselines.resnet import PooledResNet

_RECIPE_OF_FORMAT_1 = {
    "epochs",
    "batch_size",
    "lr",
    "weight_decay",
    "precision",
    "fraction",
    "stop_at",
}


@dataclass(frozen=True)
class TrainingSpec:
    """All that decides a trial's weights, but for the data and the seed."""

    model: Ref
    recipe: Recipe
    augment: tuple[Step, ...] = ()

    def refs(self) -> Iterator[Ref]:
        yield from self.model.walk()
        yield from (step.perturbation for step in self.augment)

    @property
    def normalisation(self) -> Ref | None:
        return next(
            (s.perturbation for s in self.augment if s.perturbation.target is normalize), None
        )

    def revisions(self, classes: int) -> dict[str, int]:
        found = revisions([TRAINING], self._changed, classes, training=True)
        for ref in [self.model, *(step.perturbation for step in self.augment)]:
            found |= ref.revisions(classes, training=True)
        return found

    def identity(self, data: Dataset) -> str:
        steps = [(step.perturbation.identity, step.level) for step in self.augment]
        revised = self.revisions(len(data.info.classes))
        return digest(data.training_digest, self.model.identity, self._changed, steps, revised)

    def identity_in_format_1(self, data: Dataset) -> str | None:
        """None unless a model stored in that format would be the one that this trains."""
        recipe = self.recipe.model_dump(include=_RECIPE_OF_FORMAT_1)
        unrecorded = self._changed.keys() - recipe or any(ref.files for ref in self.refs())
        if unrecorded or self.revisions(len(data.info.classes)):
            return None
        steps = [(format_1.identity(step.perturbation), step.level) for step in self.augment]
        return digest(1, data.training_digest, (format_1.identity(self.model), recipe, steps))

    @property
    def _changed(self) -> dict[str, Any]:
        """Splitting a batch leaves a built-in's weights alone, but not those of a backbone or a
        plug-in, which may keep batch statistics or draw random numbers."""
        alike = self.model.target is not PooledResNet and all(
            ref.is_builtin and ref.kind != "backbone" for ref in self.refs()
        )
        return self.recipe.model_dump(exclude_defaults=True, exclude={"workers"} if alike else None)


@dataclass(frozen=True)
class Test:
    """One measure of one view of one test set."""

    view: View
    measure: str
    dataset: str  # its digest. Trials are shared by regimes that differ only in their test sets
    identity: str
    plugin: Ref | None = None  # the user's metric, where that is the measure
    subset: Subset = WHOLE

    @staticmethod
    def of(
        view: View, measure: str, data: Dataset, plugin: Ref | None = None, within: str = ""
    ) -> "Test":
        """`within` is the digest of the whole dataset, if `data` is tested on a subset."""
        classes = data.info.classes
        revised = revisions([f"measure/{measure}"], {}, len(classes), training=False)
        for ref in filter(None, [view.perturbation, plugin]):
            revised |= ref.revisions(len(classes), training=False)
        what: object = (measure, plugin.identity) if plugin else measure
        if not plugin and all_measures()[measure].attributes:
            what = measure, data.train.whole_digest, data.test.whole_digest
        identity = digest(view.identity, what, revised, data.test.digest, classes)
        return Test(view, measure, within or data.digest, identity, plugin)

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
    groups: dict[str, list[Test]] = {}
    for test in tests:
        groups.setdefault(digest(test.dataset, test.view.identity, test.subset), []).append(test)
    return list(groups.values())


def passes(tests: Iterable[Test]) -> int:
    """About how often they take a model through a test set."""
    return len({digest(test.dataset, test.view.identity, test.subset.source) for test in tests})


@dataclass(frozen=True)
class Job:
    key: str
    seed: int
    spec: TrainingSpec
    tests: tuple[Test, ...]
    trained: Record | None = None  # then only the tests are left to do
    checkpoint: Record | None = None
    given: Arrays | None = None  # weights that were trained elsewhere
    imported: bool = False  # whether the trial's weights were, be they given or stored

    def refs(self) -> Iterator[Ref]:
        yield from self.spec.refs()
        for test in self.tests:
            yield from filter(None, [test.view.perturbation, test.plugin])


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
    """Of something doubtful in the model, before it trains."""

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
    # All but a fault may be tried again. "worker" asks for a fresh process.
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
