"""What the driver asks of a worker, and what the worker tells it back."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from bench.data.dataset import Dataset
from bench.data.views import Step, View
from bench.refs.ref import Ref
from bench.store.records import Kind, Record, digest
from bench.suite.schema import Recipe
from bench.trial.measure import all_measures, source_digest


@dataclass(frozen=True)
class TrainingSpec:
    """All that decides a trial's weights, but for the data and the seed."""

    model: Ref
    recipe: Recipe
    augment: tuple[Step, ...] = ()

    @property
    def identity(self) -> object:
        steps = [(step.perturbation.identity, step.level) for step in self.augment]
        return self.model.identity, self.recipe.model_dump(exclude={"workers"}), steps


@dataclass(frozen=True)
class Test:
    """One measure of one view."""

    view: View
    measure: str
    identity: str

    @staticmethod
    def of(view: View, measure: str, data: Dataset) -> "Test":
        parts = view.identity, measure, source_digest(measure), data.test.digest, data.info.classes
        return Test(view, measure, digest(parts))

    @property
    def first_seed_only(self) -> bool:
        return not all_measures()[self.measure].metrics

    def key(self, trial: str, weights: str) -> str:
        """It covers the weights, so a reading never outlives the model that it was taken from."""
        return digest(trial, weights, self.identity)


def by_view(tests: Iterable[Test]) -> list[list[Test]]:
    groups: dict[str, list[Test]] = {}
    for test in tests:
        groups.setdefault(digest(test.view.identity), []).append(test)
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
        yield from self.spec.model.walk()
        yield from (step.perturbation for step in self.spec.augment)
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
    kind: Literal["fault", "memory", "peer"] = "fault"  # the last two may be tried again


@dataclass(frozen=True)
class Finished:
    pass


Event = Progress | Keep | Failed | Finished
