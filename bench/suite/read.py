"""Check every entry of a suite file, and report all its faults together."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

from bench.data.options import LoadOptions
from bench.data.perturbations.contract import levels_of
from bench.data.prepare.pixels import Form
from bench.data.views import Step
from bench.names import match
from bench.store.summary import Published
from bench.suite import schema
from bench.suite.choices import with_choices
from bench.suite.claims import Names, read_claims
from bench.suite.conditions import ConditionReader, read_levels
from bench.suite.document import Key
from bench.suite.file import SuiteFile
from bench.suite.merge import long_form, merge, use_of
from bench.suite.metrics import Metrics
from bench.suite.models import ModelReader
from bench.suite.problems import Origins
from bench.suite.resolve import Resolver
from bench.suite.schema import Map, changes_to, check
from bench.suite.suite import Data, Model, Regime, Suite
from bench.trial.recipe import Recipe, Resources

T = TypeVar("T")
_OF_ANY_TEST_SET = ("canvas", "resize", "test_size", "background", "group")


def read_suite(file: SuiteFile, *, chosen: bool = True) -> Suite:
    """Without `chosen`, it is as if `bench tune` had saved nothing."""
    entry, document, reader = file.entry, file.document, _Reader(file)
    conditions = ConditionReader(document, reader.resolver, reader.metrics).read(entry.conditions)
    model_reader = ModelReader(document, reader.resolver, reader.resources, entry.first_seed)
    models = model_reader.read(entry.models)
    names = Names(document, models, {}, conditions)
    regimes = {
        name: reader.regime(value, ("regimes", name), names)
        for name, value in (entry.regimes or {"plain": {}}).items()
    }
    if chosen and not document.problems:
        after = with_choices(_sound(models), _sound(regimes), file)
        model_reader.write_choices(_sound(models), *after)
        models, regimes = {**after[0]}, {**after[1]}
    names = Names(document, models, regimes, conditions)
    for section in ("models", "regimes", "conditions", "claims"):
        for name in getattr(entry, section):
            if not name.strip() or not name.isprintable():
                document.complain((section, repr(name)), "a name must be printable text.")
    suite = Suite(
        name=file.name,
        profile=file.profile,
        profiles=file.profiles,
        command=file.command,
        about=entry.about,
        seeds=entry.seeds[0],
        first_seed=entry.first_seed,
        models=_sound(models),
        regimes=_sound(regimes),
        conditions=_sound(conditions),
        claims=read_claims(entry.claims, names, entry.seeds, reader.metrics, reader.resolver),
        rank=[(e.under, e.metric) for e in reader.scored(schema.RankEntry, "rank", names)],
        published=[
            Published(**e.model_dump())
            for e in reader.scored(schema.PublishedEntry, "published", names)
        ],
        showcase=reader.showcase(names),
        metrics=reader.metrics,
        notes=list(dict.fromkeys(reader.resolver.notes)),
        origins=Origins(document.source, document.origins),
        resolved={"name": file.name, **document.value},
    )
    document.raise_problems()
    return suite


def _sound(entries: Mapping[str, T | None]) -> dict[str, T]:
    return {name: entry for name, entry in entries.items() if entry}


class _Reader:
    """Each method complains of what is wrong, and returns None if it can't go on."""

    def __init__(self, file: SuiteFile) -> None:
        self.entry, self.document = file.entry, file.document
        self.resolver, self.metrics = Resolver(file.document, file.folders), Metrics()
        self.train = self.recipe({}, self.entry.train, ("train",))
        self.resources = changes_to(Resources, self.entry.resources, ("resources",), self.document)
        self.default_data = self.data(self.entry.dataset, ("dataset",))

    def recipe(self, base: Map, changes: Map, key: Key) -> Map:
        """An optimizer or a schedule with no `use` changes the options of the one before."""
        before, whole = Recipe(**base).model_dump(include={"optimizer", "schedule"}), dict(changes)
        for typed, change in changes.items():
            if (
                (name := match(typed, before))
                and isinstance(change, dict)
                and not match("use", change)
            ):
                whole[typed] = merge(before[name], change)
        return base | changes_to(Recipe, whole, key, self.document)

    def recipe_of(self, model: Model, base: Map) -> Recipe:
        unset = {dotted for dotted, value in model.point.items() if value is None}
        base = {name: value for name, value in base.items() if f"train.{name}" not in unset}
        return Recipe(**self.recipe(base, model.train, ("models", model.family, "train")))

    def data(self, value: Any, key: Key) -> Data | None:
        entry = check(schema.DatasetEntry, value, key, self.document)
        ref, more = self.resolver.resolve_beside(schema.Preparation, "dataset", entry, key)
        if entry is None or ref is None:
            return None
        sizes = entry.canvas, entry.validation, entry.train_size, entry.test_size
        form = Form(more.channels, more.shape, more.range)
        return Data(ref, LoadOptions(*sizes, more.resize, more.background, form, more.group))

    def regime(self, value: Any, key: Key, names: Names) -> Regime | None:
        entry = check(schema.RegimeEntry, value, key, self.document)
        if entry is None:
            return None
        train = self.recipe(self.train, entry.train, (*key, "train"))
        first = key[1] == next(iter(self.entry.regimes), key[1])  # where given weights are tested
        every = [name for name, m in names.models.items() if first or not (m and m.weights)]
        listed = every if entry.models is None else entry.models
        chosen = {name for typed in listed for name in names.members(typed, (*key, "models"))}
        if not listed:
            self.document.complain((*key, "models"), "list a model, or remove the regime.")
        recipes = {
            name: self.recipe_of(model, train) if model else Recipe()
            for name, model in names.models.items()
            if name in chosen
        }
        steps = [self.step(item, (*key, "augment", n)) for n, item in enumerate(entry.augment)]
        if self.default_data is None:
            return None
        dataset = merge(self.entry.dataset, entry.dataset)
        self.document.inherit(("dataset",), (*key, "dataset"), long_form(self.entry.dataset))
        data = self.data(dataset, (*key, "dataset")) if entry.dataset else self.default_data
        if data is None:
            return None

        def changed(field: str) -> dict[str, Data]:
            found = {
                name: self.variant(dataset, (*key, "dataset"), ("conditions", name, field), changes)
                for name, condition in names.conditions.items()
                if (changes := getattr(condition, field, None))
            }
            return _sound(found)

        data, augment = replace(data, cut=replace(data.cut, where=entry.where)), filter(None, steps)
        return Regime(
            recipes, tuple(augment), data, changed("twin"), entry.called, changed("dataset")
        )

    def variant(self, dataset: Map, source: Key, key: Key, changes: Map) -> Data | None:
        """One dataset's options mean nothing to another."""
        if key[-1] == "dataset" and use_of(changes) not in (None, use_of(dataset)):
            dataset = {name: x for name, x in dataset.items() if match(name, _OF_ANY_TEST_SET)}
        self.document.inherit(source, key, dataset)
        return self.data(merge(dataset, changes), key)

    def step(self, value: Any, key: Key) -> Step | None:
        entry = check(schema.StepEntry, value, key, self.document)
        ref = self.resolver.resolve("perturbation", entry, key)
        if entry is None or ref is None:
            return None
        level = levels_of(ref.target).in_training if entry.level is None else entry.level
        levels = read_levels(
            ref, None if level is None else [level], (*key, "level"), self.document
        )
        return Step(ref, levels[0]) if levels else None

    def scored(self, kind: type[schema.R], section: str, names: Names) -> list[schema.R]:
        """The entries of a list that each name a condition and a metric."""
        entries, known = [], self.metrics
        for n, value in enumerate(getattr(self.entry, section)):
            if entry := check(kind, value, (section, n), self.document):
                under = names.find(
                    "condition", entry.under, names.conditions, (section, n, "under")
                )
                metric = known.find("metric", entry.metric, (section, n, "metric"), self.resolver)
                if section == "rank" and metric and known.measures[known.source(metric)].layers:
                    self.document.complain(
                        (section, n), f"{metric} has layers. Use a claim for it."
                    )
                if isinstance(entry, schema.PublishedEntry) and metric:
                    self.check_range(entry.value, metric, (section, n, "value"))
                entries.append(
                    entry.model_copy(update={"under": under or "", "metric": metric or ""})
                )
        return entries

    def check_range(self, value: float, metric: str, key: Key) -> None:
        if self.metrics.info(metric).clip(value) != value:
            self.document.complain(key, f"{metric} can't be {value:g}. For a percentage, add %.")

    def showcase(self, names: Names) -> dict[str, float]:
        shown = {}
        for typed, level in self.entry.showcase.items():
            if name := names.find("condition", typed, names.conditions, ("showcase", typed)):
                names.levels(name, [level], ("showcase", typed))
                shown[name] = level
                if (entry := names.conditions[name]) and entry.view(level).sees_model:
                    self.document.complain(
                        ("showcase", typed), "an attack gives each model other images. Remove it."
                    )
        return shown
