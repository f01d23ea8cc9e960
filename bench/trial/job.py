"""What the driver asks of a worker, and what the worker tells it back."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from bench.data.dataset import Dataset
from bench.data.views import Step, View
from bench.refs import format_1
from bench.refs.ref import Ref
from bench.refs.revisions import TRAINING, revisions
from bench.store.records import Kind, Record, digest
from bench.trial.measure import all_measures
from bench.trial.recipe import Recipe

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
        """Splitting a batch leaves a built-in's weights alone, but not those of a plug-in that
        draws random numbers or keeps batch statistics."""
        builtin = all(ref.is_builtin for ref in self.refs())
        return self.recipe.model_dump(
            exclude_defaults=True, exclude={"workers"} if builtin else None
        )


@dataclass(frozen=True)
class Test:
    """One measure of one view of one test set."""

    view: View
    measure: str
    dataset: str  # its digest. Trials are shared by regimes that differ only in their test sets
    identity: str

    @staticmethod
    def of(view: View, measure: str, data: Dataset) -> "Test":
        classes = data.info.classes
        revised = revisions([f"measure/{measure}"], {}, len(classes), training=False)
        if view.perturbation:
            revised |= view.perturbation.revisions(len(classes), training=False)
        identity = digest(view.identity, measure, revised, data.test.digest, classes)
        return Test(view, measure, data.digest, identity)

    @property
    def first_seed_only(self) -> bool:
        return not all_measures()[self.measure].metrics

    def key(self, trial: str, weights: str) -> str:
        """It covers the weights, so a reading never outlives the model that it was taken from."""
        return digest(trial, weights, self.identity)


def by_view(tests: Iterable[Test]) -> list[list[Test]]:
    groups: dict[str, list[Test]] = {}
    for test in tests:
        groups.setdefault(digest(test.dataset, test.view.identity), []).append(test)
    return list(groups.values())


@dataclass(frozen=True)
class Job:
    key: str
    seed: int
    spec: TrainingSpec
    tests: tuple[Test, ...]
    trained: Record | None = None  # then only the tests are left to do
    checkpoint: Record | None = None

    def refs(self) -> Iterator[Ref]:
        yield from self.spec.refs()
        yield from (test.view.perturbation for test in self.tests if test.view.perturbation)


@dataclass(frozen=True)
class Progress:
    done: float  # of this job, from 0 to 1
    doing: str
    accuracy: float | None = None  # on the validation split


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


Event = Progress | Keep | Unmeasured | Failed | Finished
