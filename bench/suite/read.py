"""Check every entry of a suite file, and report all its faults together."""

from collections.abc import Mapping
from typing import Any, TypeVar

from bench.data.arrays import Form
from bench.data.cut import Cut
from bench.data.perturbed import levels_of
from bench.data.views import Step
from bench.names import fold, match
from bench.refs.ref import Ref
from bench.store.summary import Published
from bench.suite import schema
from bench.suite.choices import with_choices
from bench.suite.claims import Names, read_claims
from bench.suite.document import Key, folded
from bench.suite.file import SuiteFile
from bench.suite.merge import long_form, merge
from bench.suite.metrics import Metrics
from bench.suite.models import ModelReader
from bench.suite.resolve import Resolver
from bench.suite.schema import ConditionKeys, Map, changes_to, check
from bench.suite.suite import CLEAN, Condition, Data, Model, Regime, Suite
from bench.trial.recipe import Recipe, Resources

T = TypeVar("T")


def read_suite(file: SuiteFile, *, chosen: bool = True) -> Suite:
    """Without `chosen`, it is as if `bench tune` had saved nothing."""
    entry, document, reader = file.entry, file.document, _Reader(file)
    conditions = reader.conditions()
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
        document=document,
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
        return Data(ref, Cut(*sizes, more.resize, more.background, form))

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
        twins = {
            name: twin
            for name, condition in names.conditions.items()
            if data and condition and condition.twin
            if (twin := self.twin(dataset, (*key, "dataset"), name, condition.twin))
        }
        if data is None:
            return None
        return Regime(recipes, tuple(filter(None, steps)), data, twins, entry.called)

    def twin(self, dataset: Map, source: Key, condition: str, changes: Map) -> Data | None:
        key = ("conditions", condition, "twin")
        self.document.inherit(source, key, dataset)
        return self.data(merge(dataset, changes), key)

    def step(self, value: Any, key: Key) -> Step | None:
        entry = check(schema.StepEntry, value, key, self.document)
        ref = self.resolver.resolve("perturbation", entry, key)
        if entry is None or ref is None:
            return None
        level = levels_of(ref.target).in_training if entry.level is None else entry.level
        levels = self.levels(ref, None if level is None else [level], (*key, "level"))
        return Step(ref, levels[0]) if levels else None

    def levels(self, ref: Ref, given: list[float] | None, key: Key) -> tuple[float, ...]:
        rule = levels_of(ref.target)
        if {folded((*key[:-1], name)) for name in ("level", "levels")} & self.document.faulty:
            return ()
        if given is None and rule.default is None:
            self.document.complain(key, f"{ref.use} needs this key: {rule.label.lower()}.")
            return ()
        levels = sorted(set(given or [float(rule.default or 0)]))
        if levels[0] < 0 and not rule.signed:
            self.document.complain(key, f"{ref.use} starts at 0, not {levels[0]:g}.")
        if rule.most is not None and (most := max(map(abs, levels))) > rule.most:
            self.document.complain(key, f"{ref.use} goes up to {rule.most:g}, not {most:g}.")
        if rule.whole and any(level % 1 for level in levels):
            self.document.complain(key, f"{ref.use} takes whole numbers.")
        return tuple(levels)

    def conditions(self) -> dict[str, Condition | None]:
        found: dict[str, Condition | None] = {CLEAN: Condition()}
        for name, value in self.entry.conditions.items():
            clean = fold(name) == CLEAN
            found[CLEAN if clean else name] = self.condition(value, ("conditions", name), clean)
        return found

    def condition(self, value: Any, key: Key, clean: bool) -> Condition | None:
        entry = check(schema.ConditionEntry, value, key, self.document)
        if entry is None:
            return None
        named = [
            self.metrics.find("measure", item, (*key, "measure", n), self.resolver)
            for n, item in enumerate(entry.measure)
        ]
        measures = tuple(filter(None, named))
        if clean or entry.twin:
            allowed = {"measure", "called"} | (set() if clean else {"twin", "about"})
            for extra in entry.model_dump(exclude_unset=True).keys() - allowed:
                self.document.complain((*key, extra), f"only {sorted(allowed)} can stand here.")
            return Condition(
                (0.0 if clean else 1.0,),
                twin=entry.twin or None,
                measures=measures,
                about=entry.about,
                called=str((entry.model_extra or {}).get("called") or ""),
            )
        if not entry.use:
            self.document.complain(key, "name a perturbation with `use:`.")
            return None
        if entry.levels and entry.level is not None:
            self.document.complain((*key, "level"), "give `level` or `levels`, not both.")
        ref, more = self.resolver.resolve_beside(ConditionKeys, "perturbation", entry, key)
        given = entry.levels if entry.level is None else [entry.level]
        levels = self.levels(ref, given, (*key, "levels")) if ref else ()
        if ref is None or not levels:
            return None
        if more.transfer and not ref.sees_model:
            self.document.complain((*key, "transfer"), f"{ref.use} is no attack. Remove this key.")
        label = levels_of(ref.target).label
        return Condition(
            levels, label, ref, None, measures, entry.about, more.called, more.transfer
        )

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
