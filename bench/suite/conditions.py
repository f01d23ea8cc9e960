"""Check a suite's conditions, and the levels of a perturbation."""

from dataclasses import dataclass, replace
from typing import Any

from bench.data.perturbations.contract import levels_of
from bench.data.perturbations.normalize import normalize
from bench.names import fold
from bench.refs.ref import Ref
from bench.suite.document import Document, Key, folded
from bench.suite.metrics import Metrics
from bench.suite.resolve import Resolver
from bench.suite.schema import ConditionEntry, ConditionKeys, Map, check
from bench.suite.suite import CLEAN, Condition

_OF_CLEAN = {"measure", "called"}
_OF_A_TWIN = _OF_CLEAN | {"twin", "about", "where", "by"}


def read_levels(
    ref: Ref, given: list[float] | None, key: Key, document: Document
) -> tuple[float, ...]:
    rule = levels_of(ref.target)
    if {folded((*key[:-1], name)) for name in ("level", "levels")} & document.faulty:
        return ()
    if given is None and rule.default is None:
        document.complain(key, f"{ref.use} needs this key: {rule.label.lower()}.")
        return ()
    levels = sorted(set(given or [float(rule.default or 0)]))
    if levels[0] < 0 and not rule.signed:
        document.complain(key, f"{ref.use} starts at 0, not {levels[0]:g}.")
    if rule.most is not None and (most := max(map(abs, levels))) > rule.most:
        document.complain(key, f"{ref.use} goes up to {rule.most:g}, not {most:g}.")
    if rule.whole and any(level % 1 for level in levels):
        document.complain(key, f"{ref.use} takes whole numbers.")
    return tuple(levels)


@dataclass(frozen=True)
class ConditionReader:
    document: Document
    resolver: Resolver
    metrics: Metrics

    def read(self, entries: Map) -> dict[str, Condition | None]:
        """None marks an entry that has been complained of."""
        found: dict[str, Condition | None] = {CLEAN: Condition()}
        for name, value in entries.items():
            clean = fold(name) == CLEAN
            found[CLEAN if clean else name] = self._condition(value, ("conditions", name), clean)
        return found

    def _condition(self, value: Any, key: Key, clean: bool) -> Condition | None:
        entry, complain = check(ConditionEntry, value, key, self.document), self.document.complain
        if entry is None:
            return None
        named = [
            self.metrics.find("measure", item, (*key, "measure", n), self.resolver)
            for n, item in enumerate(entry.measure)
        ]
        if entry.levels and entry.level is not None:
            complain((*key, "level"), "give `level` or `levels`, not both.")
        given = entry.levels if entry.level is None else [entry.level]
        ref, more = self._use(
            entry, key, _OF_CLEAN if clean else _OF_A_TWIN if entry.twin else None
        )
        condition = Condition(
            levels=(0.0 if clean else 1.0,),
            perturbation=ref,
            twin=entry.twin or None,
            measures=tuple(filter(None, named)),
            about=entry.about,
            called=more.called,
            transfer=more.transfer,
            dataset=more.dataset,
            where=more.where,
            by=more.by,
        )
        if ref and ref.target is normalize:
            complain((*key, "use"), "normalize belongs in a regime, and then holds in every test.")
        if ref:
            if not (levels := read_levels(ref, given, (*key, "levels"), self.document)):
                return None
            if more.by and levels[1:]:
                complain((*key, "levels"), f"`by` has the levels. Give {ref.use} one `level`.")
            label, given = levels_of(ref.target).label, None
            condition = replace(condition, levels=levels, label=label, strength=levels[0])
        elif not (clean or entry.twin):
            if entry.use or folded(key) in self.document.faulty:
                return None
            if not condition.own_examples:
                complain(
                    key, "name a perturbation with `use:`, or give `where`, `by` or `dataset`."
                )
                return None
            if given and not more.by:
                complain((*key, "levels"), "levels need a perturbation in `use`, or `by`.")
        if more.transfer and not (ref and ref.sees_model):
            complain(
                (*key, "transfer"), f"{ref.use if ref else 'it'} is no attack. Remove this key."
            )
        if more.by:
            label = more.by[0].upper() + more.by[1:]
            condition = replace(condition, levels=tuple(sorted(set(given or ()))), label=label)
        return condition

    def _use(
        self, entry: ConditionEntry, key: Key, only: set[str] | None
    ) -> tuple[Ref | None, ConditionKeys]:
        """Its perturbation and the keys beside that. With `only`, no other key may stand."""
        extra = entry.model_extra or {}
        if only:
            for name in entry.model_dump(exclude_unset=True):
                if fold(name) not in only:
                    self.document.complain((*key, name), f"only {sorted(only)} can stand here.")
            extra = {name: value for name, value in extra.items() if fold(name) in only}
        elif entry.use:
            return self.resolver.resolve_beside(ConditionKeys, "perturbation", entry, key)
        return None, check(ConditionKeys, extra, key, self.document) or ConditionKeys()
