"""Lay a suite out as trials and tests, each with the key under which it is stored."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import torch

from bench.data.dataset import WHOLE, Dataset, Subset
from bench.data.perturbations.contract import Perturbed
from bench.data.perturbations.normalize import normalize
from bench.data.views import Augmentation, View
from bench.errors import BadInput
from bench.plan.loading import Loader
from bench.plan.subsets import with_subsets
from bench.refs.guard import Guard
from bench.store.records import Record, digest, digest_arrays
from bench.suite.problems import Key, Problems
from bench.suite.suite import SEED, Condition, Regime, Suite
from bench.trial.fingerprint import matches
from bench.trial.job import Test, TrainingSpec
from bench.trial.normalised import statistics
from bench.trial.recipe import Recipe, Resources
from bench.trial.weights import WeightsFile, classes_of


@dataclass(frozen=True, eq=False)
class Arm:
    """One model under one regime."""

    model: str
    regime: str
    spec: TrainingSpec
    resources: Resources
    data: Dataset
    tests: dict[tuple[str, float, str], Test]  # by condition, level and measure
    weights: dict[int, WeightsFile] = field(default_factory=dict)  # by seed, if trained elsewhere
    fixed: bool = False  # it is one network, whatever the seeds
    # `match_store` sets these two.
    aliases: dict[str, str] = field(default_factory=dict)  # to the keys that release 0.1 used
    trusts_old_readings: Callable[[], bool] = lambda: False

    @cached_property
    def identity(self) -> str:
        return self.spec.identity(self.data)

    def key(self, seed: int) -> str:
        """Return the key under which this seed's trial is stored."""
        key = digest(self.identity, self.weights[seed].digest if self.weights else seed)
        return self.aliases.get(key, key)

    def accepts(self, test: Test, reading: Record) -> bool:
        """Say whether a stored reading is the one that the test would give now.

        Up to release 0.2, readings had no fingerprint, and a plug-in could change the model
        between two of them. Such a reading counts only where no plug-in is in sight.
        """
        if "fingerprint" in reading.info:
            return matches(reading.info["fingerprint"], test.fingerprint)
        return self.spec.is_stateless and self.trusts_old_readings()

    def label(self, seed: int) -> str:
        return f"{self.model}@{self.regime} seed {seed}"

    @property
    def labels_key(self) -> str:
        return digest("labels", self.data.test.whole_digest)

    def labels_key_of(self, subset: Subset) -> str:
        """Return the key of a subset's labels. It is empty for the whole test set."""
        if subset == WHOLE:
            return ""
        source, rows = self.data.select(subset)
        return digest("labels", source.whole_digest, digest_arrays({"rows": rows}))


@dataclass(eq=False)
class PendingTrial:
    """A trial that is not yet whole. Arms that differ only in name or test images share one."""

    key: str
    arms: list[Arm]
    seed: int
    tests: tuple[Test, ...]
    tests_left: tuple[Test, ...] = ()  # those of which the store holds no reading
    trained: bool = False  # whether the store holds its weights
    effort: float = 1.0  # relative to the others
    size: int = 0  # parameters, where they are known

    @property
    def arm(self) -> Arm:
        return self.arms[0]

    @property
    def must_train(self) -> bool:
        return not self.trained and not self.arm.weights

    @property
    def datasets(self) -> list[Dataset]:
        return list({arm.data.digest: arm.data for arm in self.arms}.values())

    @property
    def label(self) -> str:
        return self.arm.label(self.seed)


@dataclass(frozen=True)
class Plan:
    suite: Suite
    arms: dict[tuple[str, str], Arm]  # by model and regime

    def seeds(self, arm: Arm, count: int) -> range:
        """Return the first `count` seeds, or as many of them as the arm may have."""
        most = 1 if arm.fixed else self.suite.models[arm.model].most_seeds or count
        return range(self.suite.first_seed, self.suite.first_seed + min(count, most))

    def possible_seeds(self, arm: Arm) -> range:
        """Return every seed that any look at a claim could ask of the arm."""
        return _possible_seeds(self.suite, (arm.model, arm.regime))

    def tests_of(
        self, arm: Arm, condition: str, levels: Sequence[float], metric: str
    ) -> list[Test]:
        return [arm.tests[condition, level, self.suite.metrics.source(metric)] for level in levels]

    def tests_for(self, arm: Arm, seed: int) -> list[Test]:
        first = seed == self.suite.first_seed
        return [test for test in arm.tests.values() if first or not test.first_seed_only]

    def by_test_set(self) -> list[list[Arm]]:
        groups: dict[str, list[Arm]] = {}
        for arm in self.arms.values():
            groups.setdefault(arm.data.test.digest, []).append(arm)
        return list(groups.values())


def make_plan(suite: Suite, loader: Loader) -> Plan:
    """Load the data, try the perturbations, and list the arms with their tests."""
    loaded = loader.for_suite(suite, _classes_of_weights(suite, loader))
    suite, arms = with_subsets(suite, loaded, loader), {}
    problems = Problems(suite.origins)
    for regime_name, regime in suite.regimes.items():
        data, keys = loaded[regime_name]
        with problems.blaming(("regimes", regime_name, "augment")):
            _try_augmentation(regime, data, loader.guard)
        tests: dict[tuple[str, float, str], Test] = {}
        for name in suite.conditions:
            with problems.blaming(("conditions", name)):
                tests |= _tests(suite, name, data, keys.get(name), loader.guard, problems)
        problems.raise_if_any()
        for name, recipe in regime.recipes.items():
            if name not in suite.running:
                continue
            model = suite.models[name]
            spec, files = TrainingSpec(model.ref, recipe, regime.augment), {}
            if model.weights:
                # Of a regime's steps, only `normalize` is part of the model itself.
                steps = tuple(s for s in regime.augment if s.perturbation.target is normalize)
                spec = TrainingSpec(model.ref, Recipe(epochs=0), steps)
                with problems.blaming(("models", model.family, "weights")):
                    files = _weights(suite, model.weights, (name, regime_name))
            fixed = bool(files) and SEED not in str(model.weights)
            arms[name, regime_name] = Arm(
                name, regime_name, spec, model.resources, data, tests, files, fixed
            )
    for claim in suite.claims:
        if len({arms[side.arm].data.test.digest for side in claim.sides}) > 1:
            problems.add(
                ("claims", claim.id), "its sides have different test images. Use one dataset."
            )
    problems.raise_if_any()
    return Plan(suite, arms)


def _classes_of_weights(suite: Suite, loader: Loader) -> int:
    """Count the classes that outside weights have. Return 0 if the suite has none that load."""
    for regime_name, regime in suite.regimes.items():
        for name in regime.recipes:
            if pattern := (model := suite.models[name]).weights:
                # Further test sets can be matched only once the classes are known.
                alone = replace(suite, regimes={regime_name: replace(regime, others={}, twins={})})
                info = loader.for_suite(alone)[regime_name][0].info
                # Later checks report any failure, with its place in the suite.
                with suppress(BadInput), loader.guard.running(model.ref):
                    file = WeightsFile.at(Path(str(pattern).replace(SEED, str(suite.first_seed))))
                    return classes_of(file, model.ref, info)
    return 0


def _possible_seeds(suite: Suite, arm: tuple[str, str]) -> range:
    last = [claim.looks[-1] for claim in suite.claims if arm in claim.deciding_arms]
    return range(suite.first_seed, suite.first_seed + max([suite.first_seeds(arm), *last]))


def _weights(suite: Suite, pattern: Path, arm: tuple[str, str]) -> dict[int, WeightsFile]:
    """Find the file of weights for every seed that any look could ask for."""
    seeds = _possible_seeds(suite, arm) if SEED in str(pattern) else [suite.first_seed]
    files = {seed: WeightsFile.at(Path(str(pattern).replace(SEED, str(seed)))) for seed in seeds}
    firsts: dict[str, Path] = {}
    for file in files.values():
        if (first := firsts.setdefault(file.digest, file.path)) != file.path:
            raise BadInput(
                f"{first} and {file.path} are the same, and one network is not two seeds. Name "
                f"one file, with no {SEED}."
            )
    return files


def _try_augmentation(regime: Regime, data: Dataset, guard: Guard) -> None:
    """Apply the regime's steps to a few images, so that a fault shows before any training."""
    clean = View().chunk(data, 0, (data.train or data.test)[:8])
    assert clean.targets is not None
    steps = [step.perturbation for step in regime.augment if step.perturbation.target is normalize]
    if len(steps) > 1:
        raise BadInput("normalize is listed twice. Remove one.")
    for step in steps:
        statistics(step, data.train[:8])
    with guard.running(*(step.perturbation for step in regime.augment)):
        augment = Augmentation(regime.augment, data.train.background)
        augment(clean.images, clean.targets, torch.Generator())


def _tests(
    suite: Suite, name: str, data: Dataset, key: str | None, guard: Guard, problems: Problems
) -> dict[tuple[str, float, str], Test]:
    """List one condition's tests. A plug-in is tried at every level, a built-in at the last."""
    condition, ref = suite.conditions[name], suite.conditions[name].perturbation
    tests: dict[tuple[str, float, str], Test] = {}
    measures: list[str] = []
    for level in reversed(condition.levels):
        view = condition.view(level, key if condition.twin else None)
        subset = condition.subset(level, key if condition.dataset else None)
        shown = data.testing(subset)
        if not tests or (ref and not ref.is_builtin):
            with guard.running(*filter(None, [ref])):
                sample = view.sample(shown)
            measures = measures or _measures(suite, name, condition, sample, shown, problems)
        for measure in measures:
            test = Test.of(view, measure, shown, suite.metrics.plugins.get(measure), data.digest)
            tests[name, level, measure] = replace(test, subset=subset)
    return {(name, x, m): tests[name, x, m] for m in measures for x in condition.levels}


def _measures(
    suite: Suite,
    name: str,
    condition: Condition,
    sample: Perturbed,
    data: Dataset,
    problems: Problems,
) -> list[str]:
    """List the measures that are always taken where they fit, and those that are asked for."""
    known = suite.metrics
    unfit = {key: measure.need(sample, data) for key, measure in known.measures.items()}
    if condition.view(0).sees_model:
        drawing = (k for k, m in known.measures.items() if m.shown and not m.needs_attack)
        unfit |= dict.fromkeys(drawing, "the same images for every model")
    else:
        unfit |= {k: "an attack" for k, m in known.measures.items() if m.needs_attack}
    if not condition.routing:
        comparing = (k for k, m in known.measures.items() if m.compares_routings)
        unfit |= dict.fromkeys(comparing, "a condition with `routing`")
    asked: list[tuple[Key, str]] = [(("conditions", name), m) for m in condition.measures]
    for claim in suite.all_claims:
        metrics = [metric for side, metric in claim.measured if side.condition == name]
        asked += [(("claims", claim.id, "metric"), known.source(metric)) for metric in metrics]
    asked += [(("rank",), known.source(metric)) for under, metric in suite.rank if under == name]
    fitting = [metric for metric, (measure, _) in known.known.items() if not unfit[measure]]
    for key, measure in asked:
        if unfit[measure]:
            problems.add(
                key,
                f"{measure} can't be measured under '{name}': it needs {unfit[measure]}. "
                f"These metrics can: {', '.join(fitting)}.",
            )
    chosen = {measure for _, measure in asked}
    return [k for k, m in known.measures.items() if (m.always or k in chosen) and not unfit[k]]
