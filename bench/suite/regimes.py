"""Validate a suite's regimes: the data and augmentation of each, and its recipe for each model."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from bench.data.options import KEYS_OF_ANY_TEST_SET, DatasetKeys, LoadOptions
from bench.data.perturbations.contract import levels_of
from bench.data.views import Step
from bench.data.where import EVERYWHERE, Where
from bench.names import fold
from bench.suite.conditions import read_levels
from bench.suite.lookup import Lookup
from bench.suite.merge import RECIPE_PARTS, overlay
from bench.suite.node import Node
from bench.suite.problems import attempt
from bench.suite.recipes import for_fine_tuning, is_fine_tuned, train_of
from bench.suite.resolve import Resolver
from bench.suite.schema import RegimeEntry, StepKeys, check
from bench.suite.suite import Data, Regime
from bench.trial.recipe import Recipe


@dataclass(frozen=True)
class RegimeReader:
    """Reads the regimes of a suite."""

    suite: Node
    entries: Mapping[str, Node]  # of the models
    lookup: Lookup
    resolver: Resolver
    # The `train` keys that hold for each trained model, by model and then by regime.
    trains: dict[str, dict[str, Node]] = field(default_factory=dict)

    def read(self) -> dict[str, Regime | None]:
        general, regimes = self.suite.at("train"), self.suite.at("regimes").entries
        for train in [general, *(entry.at("train") for entry in self.entries.values())]:
            check(
                Recipe,
                Node(train.without(*RECIPE_PARTS).entries, train.origin),
                self.lookup.problems,
            )
        found = {name: attempt(self._regime, name, node) for name, node in regimes.items()}
        # A file's own `train` holds defaults, but a profile or `--set` asks for a change.
        changes = [
            n for n, x in general.entries.items() if x.origin.in_profile or x.origin.rank > 0
        ]
        self._require_effect(general.only(changes), regimes)
        return found

    def _regime(self, name: str, node: Node) -> Regime:
        entry = check(RegimeEntry, node, self.lookup.problems)
        steps = tuple(filter(None, (attempt(self._step, x) for x in node.at("augment").items)))
        recipes = self._recipes(name, node, entry.models)
        self._require_effect(node.at("train"), [name])
        dataset = self.suite.at("dataset")
        dataset = overlay(dataset, node.at("dataset"), "dataset") if entry.dataset else dataset
        data = self._data(dataset, entry.where)
        twins, others = self._test_sets(dataset, "twin"), self._test_sets(dataset, "dataset")
        return Regime(recipes, steps, data, twins, entry.called, others)

    def _recipes(self, regime: str, node: Node, listed: list[str] | None) -> dict[str, Recipe]:
        models, members, problems = self.lookup.models, self.lookup.members, self.lookup.problems
        if listed is None:  # given weights are tested in the first regime, and where listed
            is_first = regime == next(iter(self.suite.at("regimes").entries))
            chosen = {name for name, m in models.items() if is_first or not (m and m.weights)}
        else:
            chosen = {name for typed in listed for name in members(typed, node.at("models"))}
        if not (chosen or listed):
            problems.add(node.at("models"), "list a model, or remove the regime.")
        pairs = {m: x for typed, x in node.at("recipes").entries.items() for m in members(typed, x)}
        trained = [m for name, m in models.items() if name in chosen and m and not m.weights]
        alone, recipes = all(is_fine_tuned(model.ref) for model in trained), {}
        for name, model in models.items():
            if name in chosen and model and not model.weights:
                train = train_of(self.suite, node, self.entries[name], pairs.get(name))
                if is_fine_tuned(model.ref):
                    train = for_fine_tuning(train, self.entries[name], pairs.get(name), alone=alone)
                recipes[name] = check(Recipe, train, problems)
                if recipes[name].epochs:
                    self.trains.setdefault(name, {})[regime] = train
                continue
            if name in chosen:
                recipes[name] = Recipe(epochs=0)
            if model and name in pairs:
                problems.add(pairs[name], f"this regime doesn't train '{name}'. Remove the recipe.")
        return recipes

    def _require_effect(self, train: Node, regimes: Collection[str]) -> None:
        """Refuse a key that the user's own file overrides for every model of these regimes."""
        trains = [own[name] for own in self.trains.values() for name in own if name in regimes]
        for name, key in train.entries.items():
            if key.value is None or key.origin.rank < 0 or key.origin.starred or key.entries:
                continue
            winners = [node.at(name) for node in trains]
            if winners and all(
                winner.origin.rank == key.origin.rank and winner.value != key.value
                for winner in winners
            ):
                winner = winners[0].origin
                self.lookup.problems.add(
                    key,
                    "this has no effect, because a more specific key wins for every model, such "
                    f"as {'.'.join(map(str, winner.key))} at {winner.place}. Remove one of them.",
                )

    def _step(self, node: Node) -> Step:
        ref, keys = self.resolver.resolve("perturbation", node, StepKeys)
        level = levels_of(ref.target).in_training if keys.level is None else keys.level
        given = None if level is None else [level]
        return Step(ref, read_levels(ref, given, node.at("level"), self.lookup.problems)[0])

    def _data(self, node: Node, where: Where = EVERYWHERE) -> Data:
        ref, keys = self.resolver.resolve("dataset", node, DatasetKeys)
        return Data(ref, LoadOptions(**dict(keys), where=where))

    def _test_sets(self, dataset: Node, key: str) -> dict[str, Data]:
        """Lay each condition's `twin` or `dataset` over the regime's dataset."""
        found = {}
        for name, condition in self.lookup.conditions.items():
            if getattr(condition, key, None):
                changes = self.suite.at("conditions", name, key)
                use = changes.at("use").value or dataset.at("use").value
                is_other = key == "dataset" and fold(use) != fold(dataset.at("use").value)
                base = dataset.only(KEYS_OF_ANY_TEST_SET) if is_other else dataset
                found[name] = attempt(self._data, overlay(base, changes))
        return {name: data for name, data in found.items() if data}
