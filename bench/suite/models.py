"""Check a suite's models. One with a grid becomes a model for each point."""

from dataclasses import dataclass
from pathlib import Path

from bench.names import match
from bench.refs.options import takes_arguments
from bench.suite.choices import by_family
from bench.suite.document import Document, Key, folded
from bench.suite.grid import RATE, Grid, Point, at_point, point_name, points, read_grid
from bench.suite.merge import long_form, merge, part
from bench.suite.resolve import Resolver
from bench.suite.schema import Map, ModelEntry, ModelKeys, changes_to, check
from bench.suite.suite import SEED, Model, Regime
from bench.trial.recipe import Resources


@dataclass(frozen=True)
class ModelReader:
    document: Document
    resolver: Resolver
    resources: Map  # the suite's own
    first_seed: int

    def read(self, entries: Map) -> dict[str, Model | None]:
        """None marks an entry that has been complained of."""
        models: dict[str, Model | None] = {}
        for name, value in entries.items():
            grid = self._grid(value, ("models", name))
            found = {
                point_name(name, point): self._model(name, at_point(value, point), point)
                for point in points(grid)
            }
            if len(found) < len(points(grid)) or (grid and found.keys() & entries.keys()):
                self.document.complain(("models", name, "grid"), "two models would share a name.")
            models |= found if all(found.values()) else {name: None}
        self._drop_declined()
        return models

    def _grid(self, value: object, key: Key) -> Grid:
        typed = match("grid", long_form(value))
        entry = check(ModelEntry, value, key, self.document) if typed else None
        ref = self.resolver.find("model", entry.use, (*key, "use")) if entry else None
        if not (typed and entry and ref and takes_arguments(ref.target, "model")):
            return {}
        given = self.resolver.yielded(ModelKeys, ref, entry, key).get(typed)
        grid = {} if given is None else read_grid(given, (*key, typed), self.document)
        if beaten := [dotted for dotted in grid if self._is_beaten(key, typed, dotted)]:
            grid = {dotted: values for dotted, values in grid.items() if dotted not in beaten}
            entries = part(self.document.value, "models")
            entries[str(key[1])] = merge(merge(value, {typed: None}), {typed: grid or None})
        for dotted in grid:  # so that a complaint about a value names the grid's line
            place = folded((*key, *dotted.split(".")))
            self.document.origins[place] = self.document.origin((*key, typed, dotted))
            self.document.optional.discard(place)
        return grid

    def _is_beaten(self, key: Key, grid: str, dotted: str) -> bool:
        """By a `--set` of the same key, unless the grid came by `--set` too."""
        names, document = tuple(dotted.split(".")), self.document
        fixed = document.is_set((*key, *names)) or (names[0] == "train" and document.is_set(names))
        return fixed and not any(document.is_set((*key, grid, *end)) for end in (names, [dotted]))

    def _model(self, name: str, value: object, point: Point) -> Model | None:
        key, document = ("models", name), self.document
        if (entry := check(ModelEntry, value, key, document)) is None:
            return None
        ref, more = self.resolver.resolve_beside(ModelKeys, "model", entry, key)
        train = entry.train  # each regime checks it, over its own
        own = changes_to(Resources, entry.resources, (*key, "resources"), document)
        if ref is None:
            return None
        called, weights = "" if point else more.called, None
        if more.weights:
            if (train and folded((*key, "train")) not in document.optional) or any(
                dotted.startswith("train.") for dotted in point
            ):
                document.complain(
                    (*key, "train"), "a model with `weights` is not trained. Remove one."
                )
            train = {"epochs": 0}
            first = more.weights.replace(SEED, str(self.first_seed))
            if not (found := self.resolver.existing(first, (*key, "weights"))):
                return None
            starts = self.resolver.starts((*key, "weights"))
            start = next(s for s in starts if (s / Path(first).expanduser()).resolve() == found)
            weights = start / Path(more.weights).expanduser()
        resources = Resources(**self.resources | own)
        return Model(ref, name, train, resources, entry.about, called, point, weights=weights)

    def _drop_declined(self) -> None:
        """Take a "*" option out of the models that don't take it. Refuse one that none takes."""
        models = part(self.document.value, "models")
        for _, name, option in self.resolver.declined:
            models[str(name)] = merge(models[str(name)], {option: None})
        for _, name, option in self.resolver.declined:
            if not any(match(option, long_form(entry)) for entry in models.values()):
                place = self.document.origin(("models", name, option))
                # A parent's option may just be of no use to this suite's models.
                if place.folder in (None, self.resolver.folders[0]):
                    self.document.complain(("models", "*", option), "no model takes this option.")

    def write_choices(
        self, before: dict[str, Model], after: dict[str, Model], regimes: dict[str, Regime]
    ) -> None:
        """Into the resolved suite, which then needs no file beside it."""
        entries = part(self.document.value, "models")
        for family, members in by_family(before).items():
            if family in after and after[family].chosen:
                entry = merge(entries[family], {} if family in members else {"grid": None})
                rates = {r.recipes[family].lr for r in regimes.values() if family in r.recipes}
                # A model's rate would win over a regime's own.
                chosen = {
                    k: v for k, v in after[family].chosen.items() if k != RATE or len(rates) == 1
                }
                entries[family] = at_point(entry, chosen)
