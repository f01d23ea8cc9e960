"""The measures and metrics that a suite can name: the built-in ones, and its own plug-ins."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from bench.errors import unknown
from bench.names import match
from bench.refs.ref import Ref
from bench.store.metrics import MetricInfo
from bench.suite.document import Key
from bench.suite.grid import point_name
from bench.suite.resolve import Resolver
from bench.suite.schema import Using, check
from bench.trial.measure import Measure, all_measures, all_metrics
from bench.trial.metric import as_measure


@dataclass
class Metrics:
    """A plug-in is a measure with one metric, and both have its function's name."""

    measures: dict[str, Measure] = field(default_factory=lambda: dict(all_measures()))
    known: dict[str, tuple[str, MetricInfo]] = field(default_factory=lambda: dict(all_metrics()))
    plugins: dict[str, Ref] = field(default_factory=dict)
    in_conditions: set[str] = field(default_factory=set)

    def info(self, metric: str) -> MetricInfo:
        return self.known[metric.partition("/")[0]][1]

    def source(self, metric: str) -> str:
        """The name of the measure that gives it."""
        return self.known[metric.partition("/")[0]][0]

    def find(self, kind: str, value: Any, key: Key, resolver: Resolver) -> str | None:
        """The name of a "measure" or a "metric", or None after a complaint."""
        names: Iterable[str] = self.measures if kind == "measure" else self.known
        if isinstance(value, dict) or ":" in str(value):
            return self._plugin(value, key, resolver)
        if (name := match(value, names)) is None:
            problem = f"{unknown(kind, value, names)} Or name your own, as file.py:name."
            resolver.document.complain(key, problem)
        return name

    def _plugin(self, value: Any, key: Key, resolver: Resolver) -> str | None:
        """With no options, it is the function as a condition has set it, if one has."""
        entry = check(Using, value, key, resolver.document)
        bare = resolver.find("metric", entry.use, key) if entry else None
        if entry is None or bare is None:
            return None
        same = {n: r for n, r in self.plugins.items() if r.name == bare.name}
        foreign = any(ref.code.digest != bare.code.digest for ref in same.values())
        if foreign or match(bare.name, [*all_measures(), *all_metrics()]):
            problem = f"another metric is called {bare.name}. Rename the function."
            resolver.document.complain(key, problem)
            return None
        measured = [name for name in same if name in self.in_conditions]
        if measured and not entry.model_extra and key[0] != "conditions":
            return min(measured, key=lambda name: bool(same[name].changed))
        if (ref := resolver.resolve("metric", entry, key)) is None:
            return None
        if twin := next((n for n, r in same.items() if r.identity == ref.identity), None):
            return twin
        options = ref.changed or {"options": "default"}
        name = point_name(ref.name, options if same else {}).replace("/", "_")
        with resolver.document.blaming(key):
            self.measures[name] = as_measure(name, ref)
            self.known[name], self.plugins[name] = (name, self.measures[name].metrics[0]), ref
        self.in_conditions.update([name] * (key[0] == "conditions"))
        return name if name in self.plugins else None
