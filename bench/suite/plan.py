"""A suite laid out as trials and tests, each with the key under which it is stored."""

from dataclasses import dataclass
from functools import cached_property

import torch

from bench.data.dataset import Dataset
from bench.data.perturbed import Perturbed
from bench.data.views import Augmentation, View
from bench.refs.guard import Guard
from bench.store.records import digest
from bench.suite.document import Key
from bench.suite.loading import Loader
from bench.suite.suite import Condition, Regime, Suite
from bench.trial.job import Test, TrainingSpec
from bench.trial.measure import all_measures, all_metrics
from bench.trial.recipe import Resources


@dataclass(frozen=True, eq=False)
class Arm:
    """One model under one regime."""

    model: str
    regime: str
    spec: TrainingSpec
    resources: Resources
    data: Dataset
    tests: dict[tuple[str, float, str], Test]  # by condition, level and measure

    @cached_property
    def _identities(self) -> tuple[str, str | None]:
        return self.spec.identity(self.data), self.spec.identity_in_format_1(self.data)

    def key(self, seed: int) -> str:
        return digest(self._identities[0], seed)

    def key_in_format_1(self, seed: int) -> str | None:
        return self._identities[1] and digest(self._identities[1], seed)


@dataclass(eq=False)
class PendingTrial:
    """A trial that is not yet whole. Arms that differ only in name or test images share one."""

    key: str
    arms: list[Arm]
    seed: int
    tests: tuple[Test, ...]
    effort: float = 1.0  # relative to the others
    size: int = 0  # parameters, where they are known

    @property
    def arm(self) -> Arm:
        return self.arms[0]

    @property
    def datasets(self) -> list[Dataset]:
        return list({arm.data.digest: arm.data for arm in self.arms}.values())

    @property
    def label(self) -> str:
        return f"{self.arm.model}@{self.arm.regime} seed {self.seed}"


@dataclass(frozen=True)
class Plan:
    suite: Suite
    arms: dict[tuple[str, str], Arm]  # by model and regime

    def seeds(self, count: int) -> range:
        return range(self.suite.first_seed, self.suite.first_seed + count)

    def tests_for(self, arm: Arm, seed: int) -> list[Test]:
        first = seed == self.suite.first_seed
        return [test for test in arm.tests.values() if first or not test.first_seed_only]

    def by_test_set(self) -> list[list[Arm]]:
        groups: dict[str, list[Arm]] = {}
        for arm in self.arms.values():
            groups.setdefault(arm.data.test.digest, []).append(arm)
        return list(groups.values())


def make_plan(suite: Suite, loader: Loader) -> Plan:
    arms = {}
    for regime_name, regime in suite.regimes.items():
        data, twins = loader.for_regime(regime)
        with suite.document.blaming(("regimes", regime_name, "augment")):
            _try_augmentation(regime, data, loader.guard)
        tests = {}
        for name, condition in suite.conditions.items():
            views = [
                View(level, condition.perturbation, twins.get(name), condition.one_way)
                for level in condition.levels
            ]
            with suite.document.blaming(("conditions", name)):
                sample = _try_views(views, data, loader.guard)
                for measure in _measures(suite, name, condition, sample, data):
                    for view in views:
                        tests[name, view.level, measure] = Test.of(view, measure, data)
        suite.document.raise_problems()
        for name, recipe in regime.recipes.items():
            model = suite.models[name]
            spec = TrainingSpec(model.ref, recipe, regime.augment)
            arms[name, regime_name] = Arm(name, regime_name, spec, model.resources, data, tests)
    for claim in suite.claims:
        if len({arms[side.arm].data.test.digest for side in claim.sides}) > 1:
            suite.document.complain(
                ("claims", claim.id), "its sides have different test images. Use one dataset."
            )
    suite.document.raise_problems()
    return Plan(suite, arms)


def _try_augmentation(regime: Regime, data: Dataset, guard: Guard) -> None:
    clean = View().chunk(data, 0, data.train[:8])
    assert clean.targets is not None
    with guard.running(*(step.perturbation for step in regime.augment)):
        augment = Augmentation(regime.augment, data.train.background)
        augment(clean.images, clean.targets, torch.Generator())


def _try_views(views: list[View], data: Dataset, guard: Guard) -> Perturbed:
    """A sample of the last. A plug-in is tried at every level."""
    ref = views[-1].perturbation
    for view in views if ref and not ref.is_builtin else views[-1:]:
        with guard.running(*filter(None, [ref])):
            sample = view.sample(data)
    return sample


def _measures(
    suite: Suite, name: str, condition: Condition, sample: Perturbed, data: Dataset
) -> list[str]:
    """Those always taken where they fit, and those that the suite asks for."""
    unfit = {key: measure.unfit(sample, data.info) for key, measure in all_measures().items()}
    asked: list[tuple[Key, str]] = [(("conditions", name), m) for m in condition.measures]
    for claim in suite.claims:
        if any(side.condition == name for side in claim.sides):
            asked.append((("claims", claim.id, "metric"), all_metrics()[claim.metric][0]))
    asked += [
        (("rank",), all_metrics()[metric][0]) for under, metric in suite.rank if under == name
    ]
    fitting = [metric for metric, (measure, _) in all_metrics().items() if not unfit[measure]]
    for key, measure in asked:
        if unfit[measure]:
            suite.document.complain(
                key,
                f"{measure} can't be measured under '{name}': it needs {unfit[measure]}. "
                f"These metrics can: {', '.join(fitting)}.",
            )
    chosen = {measure for _, measure in asked}
    return [k for k, m in all_measures().items() if (m.always or k in chosen) and not unfit[k]]
