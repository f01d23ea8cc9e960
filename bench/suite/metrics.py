"""The measures and metrics that a suite can name: the built-in ones, and its own plug-ins."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from bench.errors import unknown
from bench.names import match
from bench.refs.ref import Ref
from bench.suite.grid import point_name
from bench.suite.node import Node
from bench.suite.resolve import Resolver
from bench.suite.schema import NoKeys
from bench.suite.suite import Condition, Metrics
from bench.trial.measure import all_measures, all_metrics
from bench.trial.metric import as_measure


@dataclass(frozen=True)
class MetricReader:
    """Gives names to measures and metrics, and adds each plug-in that it meets to `metrics`."""

    resolver: Resolver
    metrics: Metrics = field(
        default_factory=lambda: Metrics({**all_measures()}, {**all_metrics()}, {})
    )

    def measure(self, node: Node) -> str:
        """Name one item of a condition's `measure`."""
        if _is_plugin(node):
            return self._plugin(node)
        return self._built_in("measure", node, self.metrics.measures)

    def metric(
        self, node: Node, under: Iterable[str], conditions: Mapping[str, Condition | None]
    ) -> str:
        """Name the metric of a claim, a check or a ranking that is taken `under` these conditions.

        A plug-in that is named without options has those that these conditions measure it with.
        If they don't measure it, it has those of any other condition that does.
        """
        if node.value is None:
            return "accuracy"
        if not _is_plugin(node):
            return self._built_in("metric", node, self.metrics.known)
        bare, plugins = self.resolver.find("metric", node), self.metrics.plugins

        def measured(names: Iterable[str]) -> list[str]:
            listed = {m for name in names if (one := conditions.get(name)) for m in one.measures}
            return [n for n, ref in plugins.items() if n in listed and _same_code(ref, bare)]

        found = measured(under) or measured(conditions)
        if node.without("use").entries or not found:
            return self._plugin(node)
        chosen = [name for name in found if len(found) == 1 or not plugins[name].changed]
        if not chosen:
            self.resolver.problems.refuse(
                node,
                f"the conditions measure {bare.name} with different options. Give the options "
                f"here, as in {{use: {bare.use}, ...}}.",
            )
        return chosen[0]

    def _built_in(self, kind: str, node: Node, known: Iterable[str]) -> str:
        typed, problems = node.at("use").value or node.plain(), self.resolver.problems
        if (name := match(typed, known)) is None:
            problems.refuse(
                node, f"{unknown(kind, typed, known)} Or name your own, as file.py:name."
            )
        for option in node.without("use").entries.values():
            if not option.origin.former_use:
                problems.add(option, f"a built-in {kind} has no options. Remove this key.")
            self.resolver.left_out.add(option.origin)
        return name

    def _plugin(self, node: Node) -> str:
        """Name a plug-in after its function. With other options again, the name lists them."""
        ref = self.resolver.resolve("metric", node, NoKeys)[0]
        metrics, problems = self.metrics, self.resolver.problems
        namesakes = {name: one for name, one in metrics.plugins.items() if one.name == ref.name}
        is_taken = any(not _same_code(other, ref) for other in namesakes.values())
        if is_taken or match(ref.name, {*all_measures(), *all_metrics()}):
            problems.refuse(node, f"another metric is called {ref.name}. Rename the function.")
        if twins := [name for name, other in namesakes.items() if other.identity == ref.identity]:
            return twins[0]
        options = ref.changed or {"options": "default"}
        name = point_name(ref.name, options if namesakes else {}).replace("/", "_")
        with problems.together(), problems.blaming(node):
            metrics.measures[name] = as_measure(name, ref)
        metrics.known[name] = name, metrics.measures[name].metrics[0]
        metrics.plugins[name] = ref
        return name


def _is_plugin(node: Node) -> bool:
    return ":" in str(node.at("use").value)


def _same_code(one: Ref, other: Ref) -> bool:
    return (one.name, one.code.digest) == (other.name, other.code.digest)
