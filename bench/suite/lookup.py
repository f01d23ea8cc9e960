"""Find the models, regimes and conditions that other entries of a suite refer to by name."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from bench.errors import unknown
from bench.names import match
from bench.suite.node import Node
from bench.suite.problems import Problems
from bench.suite.suite import Condition, Model, Regime


@dataclass(frozen=True)
class Lookup:
    """What a suite defines. None marks an entry whose problem is already recorded."""

    problems: Problems
    models: Mapping[str, Model | None]
    regimes: Mapping[str, Regime | None]
    conditions: Mapping[str, Condition | None]

    def find(self, kind: str, typed: str, known: Iterable[str], node: Node) -> str:
        return match(typed, known) or self.problems.refuse(node, unknown(kind, typed, known))

    def levels(self, condition: str, wanted: Sequence[float], node: Node) -> tuple[float, ...]:
        """Return the wanted levels of a condition, or all if none is wanted."""
        with self.problems.blaming(node):
            if entry := self.conditions[condition]:
                return entry.levels_among(wanted)
        return ()

    def members(self, typed: str, node: Node) -> list[str]:
        """Return the model of that name, or every point of its grid."""
        if name := match(typed, self.models):
            return [name]
        if (tuned := self.models.get(typed.partition("[")[0])) and tuned.chosen:
            problem = f"a saved choice has left only '{tuned.family}'. Name that, or delete it."
            self.problems.refuse(node, problem)
        families = {name: model.family if model else name for name, model in self.models.items()}
        family = self.find("model", typed, dict.fromkeys(families.values()), node)
        return [name for name in self.models if families[name] == family]

    def arms(self, typed: str, node: Node) -> list[tuple[str, str]]:
        """Resolve `model@regime`, or a model alone, which stands in the first regime."""
        model_name, regime_name = typed, next(iter(self.regimes), "")
        if "@" in typed and not match(typed, self.models):
            model_name, _, regime_name = typed.rpartition("@")
        models = self.members(model_name, node)
        name = self.find("regime", regime_name, self.regimes, node)
        if (regime := self.regimes[name]) and (left := sorted({*models} - {*regime.recipes})):
            problem = f"regime '{name}' doesn't train '{left[0]}'. Add it to that regime's models."
            self.problems.add(node, problem)
        return [(model, name) for model in models]
