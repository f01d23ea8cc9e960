"""Validate a merged suite and expand it into a `Suite`. All its faults are reported together."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from bench.store.summary import Published
from bench.suite.choices import apply_choices
from bench.suite.claims import ClaimReader
from bench.suite.conditions import read_conditions
from bench.suite.file import SuiteFile
from bench.suite.lookup import Lookup
from bench.suite.matches import with_targets
from bench.suite.metrics import MetricReader
from bench.suite.models import read_models
from bench.suite.node import Node
from bench.suite.problems import Problems, attempt
from bench.suite.regimes import RegimeReader
from bench.suite.resolve import Resolver
from bench.suite.schema import PublishedEntry, RankEntry, check
from bench.suite.shipped import shipped_suites
from bench.suite.spelling import SECTIONS
from bench.suite.suite import Suite

T = TypeVar("T")


def read_suite(file: SuiteFile, *, chosen: bool = True) -> Suite:
    """Validate a suite and resolve its references. With `chosen`, apply its saved choices too."""
    tree = file.tree
    problems = Problems(tree, list(file.faults), len(file.faults))
    resolver = Resolver(problems)
    metrics = MetricReader(resolver)
    for section in SECTIONS:
        for name in tree.at(section).entries:
            if not name.strip() or not name.isprintable():
                problems.add((section, repr(name)), "a name must be printable text.")

    conditions = read_conditions(tree.at("conditions"), metrics)
    models, entries = read_models(file, resolver)
    lookup = Lookup(problems, models, {}, conditions)
    regimes = RegimeReader(tree, entries, lookup, resolver)
    lookup = replace(lookup, regimes=regimes.read())
    if chosen and not problems.count:
        after = apply_choices(file, _sound(models), _sound(lookup.regimes), regimes.trains)
        lookup = Lookup(problems, *after, conditions)
    lookup = replace(lookup, models=with_targets(lookup, entries))

    # The checks of a shipped suite are inherited too, when `--set` changes it.
    is_shipped = file.files[-1] in (path.resolve() for path in shipped_suites().values())
    inherited_below = min(file.changed_at, 1 if is_shipped else 0)
    claims = ClaimReader(lookup, metrics, file.looks, inherited_below).read(tree.at("claims"))
    running = _read_only(file, lookup)
    kept = [claim for claim in claims if all(model in running for model, _ in claim.arms)]
    rank = [attempt(_read_rank, x, lookup, metrics) for x in tree.at("rank").items]
    published = [attempt(_read_published, x, lookup, metrics) for x in tree.at("published").items]
    shown = [attempt(_read_showcase, name, level, lookup) for name, level in file.showcase.items()]
    problems.raise_if_any()
    return Suite(
        name=file.name,
        profile=file.profile,
        profiles=file.profiles,
        command=file.command,
        about=file.about,
        seeds=file.looks[0],
        first_seed=file.first_seed,
        models=_sound(lookup.models),
        running=running,
        regimes=_sound(lookup.regimes),
        conditions=_sound(conditions),
        claims=tuple(kept),
        unanswered=tuple(claim for claim in claims if claim not in kept),
        rank=tuple(filter(None, rank)),
        published=tuple(filter(None, published)),
        showcase=dict(filter(None, shown)),
        metrics=metrics.metrics,
        notes=tuple(dict.fromkeys(resolver.notes)),
        origins=tree,
        starts=resolver.starts,
        left_out=frozenset(resolver.left_out),
    )


def _sound(entries: Mapping[str, T | None]) -> dict[str, T]:
    return {name: entry for name, entry in entries.items() if entry}


def _read_only(file: SuiteFile, lookup: Lookup) -> frozenset[str]:
    """Return the models that `only` names, or all if it names none."""
    trained = {model for regime in _sound(lookup.regimes).values() for model in regime.recipes}
    running: set[str] = set()
    for typed, item in zip(file.only, file.tree.at("only").items, strict=False):
        if members := attempt(lookup.members, typed, item):
            if not lookup.problems.count and trained.isdisjoint(members):
                problem = f"no regime trains '{typed}'. Add it to a regime's models."
                lookup.problems.add(item, problem)
            running.update(members)
    return frozenset(running if file.only else lookup.models)


def _scored(entry: RankEntry, node: Node, lookup: Lookup, metrics: MetricReader) -> tuple[str, str]:
    """Return the condition and the metric that an entry names."""
    under = lookup.find("condition", entry.under, lookup.conditions, node.at("under"))
    return under, metrics.metric(node.at("metric"), [under], lookup.conditions)


def _read_rank(node: Node, lookup: Lookup, metrics: MetricReader) -> tuple[str, str]:
    under, metric = _scored(check(RankEntry, node, lookup.problems), node, lookup, metrics)
    if metrics.metrics.measures[metrics.metrics.source(metric)].layers:
        lookup.problems.add(node, f"{metric} has layers. Use a claim for it.")
    return under, metric


def _read_published(node: Node, lookup: Lookup, metrics: MetricReader) -> Published:
    entry = check(PublishedEntry, node, lookup.problems)
    under, metric = _scored(entry, node, lookup, metrics)
    if metrics.metrics.info(metric).clip(entry.value) != entry.value:
        problem = f"{metric} can't be {entry.value:g}. For a percentage, add %."
        lookup.problems.add(node.at("value"), problem)
    return Published.model_validate(entry.model_dump() | {"under": under, "metric": metric})


def _read_showcase(typed: str, level: float, lookup: Lookup) -> tuple[str, float]:
    node = lookup.problems.tree.at("showcase", typed)
    name = lookup.find("condition", typed, lookup.conditions, node)
    lookup.levels(name, [level], node)
    if (condition := lookup.conditions[name]) and condition.view(level).sees_model:
        lookup.problems.add(node, "an attack gives each model other images. Remove it.")
    return name, level
