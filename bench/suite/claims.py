"""Check a suite's claims against the models, regimes and conditions that it defines."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from bench.errors import unknown
from bench.names import match
from bench.store.answers import Role
from bench.store.metrics import MetricInfo
from bench.suite.document import Document, Key
from bench.suite.grid import point_name
from bench.suite.metrics import Metrics
from bench.suite.resolve import Resolver
from bench.suite.schema import CheckEntry, ClaimEntry, Map, SideEntry, check
from bench.suite.suite import CLEAN, Check, Claim, Condition, Model, Opponent, Regime, Side

ROLES: dict[str, Role] = {"beats": "rival", "gates": "gate", "also": "control"}


@dataclass(frozen=True)
class Names:
    """What a suite defines. None marks an entry that has been complained of already."""

    document: Document
    models: dict[str, Model | None]
    regimes: dict[str, Regime | None]
    conditions: dict[str, Condition | None]

    def find(self, kind: str, typed: str, known: Iterable[str], key: Key) -> str | None:
        name = match(typed, known)
        if name is None:
            self.document.complain(key, unknown(kind, typed, known))
        return name

    def levels(self, condition: str, wanted: list[float] | None, key: Key) -> tuple[float, ...]:
        entry = self.conditions[condition]
        if entry is None:
            return ()
        if not entry.levels:  # the data has them, and they are checked once that is read
            return tuple(sorted(set(wanted or ())))
        if missing := sorted(set(wanted or ()) - set(entry.levels)):
            has = ", ".join(f"{level:g}" for level in entry.levels)
            self.document.complain(key, f"'{condition}' has no level {missing[0]:g}. It has {has}.")
        return tuple(sorted(set(wanted or entry.levels)))

    def members(self, typed: str, key: Key) -> list[str]:
        """The model of that name, or every point of its grid."""
        families: dict[str, list[str]] = {}
        for name, model in self.models.items():
            families.setdefault(model.family if model else name, []).append(name)
        if one := match(typed, self.models):
            return [one]
        if (family := self.models.get(typed.partition("[")[0])) and family.chosen:
            problem = f"a saved choice has left only '{family.family}'. Name that, or delete it."
            self.document.complain(key, problem)
            return []
        return families.get(self.find("model", typed, families, key) or "", [])

    def arms(self, typed: str, key: Key) -> list[tuple[str, str]]:
        """`model@regime`, or a bare model under the first regime."""
        model_name, regime_name = typed, next(iter(self.regimes))
        if "@" in typed and not match(typed, self.models):
            model_name, _, regime_name = typed.rpartition("@")
        models = self.members(model_name, key)
        regime = self.find("regime", regime_name, self.regimes, key)
        if regime is None:
            return []
        entry = self.regimes[regime]
        for model in (model for model in models if entry and model not in entry.recipes):
            self.document.complain(
                key, f"regime '{regime}' doesn't train '{model}'. Add it to that regime's models."
            )
        return [(model, regime) for model in models]


def read_claims(
    entries: Map, names: Names, looks: list[int], metrics: Metrics, resolver: Resolver
) -> list[Claim]:
    claims = []
    for name, value in entries.items():
        if entry := check(ClaimEntry, value, ("claims", name), names.document):
            metric = metrics.find("metric", entry.metric, ("claims", name, "metric"), resolver)
            checks = tuple(
                found
                for n, item in enumerate(entry.checks)
                for found in _checks(
                    item, entry, metric, ("claims", name, "checks", n), names, metrics, resolver
                )
            )
            claims += [
                replace(c, checks=checks) for c in _claims(name, entry, metric, names, looks)
            ]
            if metric and metric not in metrics.plugins:
                _check_margin(name, entry.margin, metrics.info(metric), names.document)
    counts = Counter(baseline.id for claim in claims for baseline in claim.baselines)
    for claim in claims:
        for twice in (baseline.id for baseline in claim.baselines if counts[baseline.id] > 1):
            names.document.complain(
                ("claims", claim.id), f"two verdicts would have the id '{twice}'. Rename one."
            )
    return claims


def _checks(
    value: Any,
    claim: ClaimEntry,
    metric: str | None,
    key: Key,
    names: Names,
    metrics: Metrics,
    resolver: Resolver,
) -> list[Check]:
    if (entry := check(CheckEntry, value, key, names.document)) is None:
        return []
    if entry.metric is not None:
        metric = metrics.find("metric", entry.metric, (*key, "metric"), resolver)
    if metric is None:
        return []
    if entry.min is None and entry.max is None:
        names.document.complain(key, "a check needs `min`, `max` or both.")
    if entry.min is not None and entry.max is not None and entry.min > entry.max:
        names.document.complain(key, f"min {entry.min:g} is above max {entry.max:g}. Swap them.")
    for bound, limit in (("min", entry.min), ("max", entry.max)):
        info = metrics.info(metric)
        clip = info.clip_difference if entry.minus else info.clip
        if limit is not None and clip(limit) != limit:
            problem = f"{metric} can't be {limit:g}. For a percentage, add %."
            names.document.complain((*key, bound), problem)
    if not metrics.measures[metrics.source(metric)].layers:
        claim = claim.model_copy(update={"layer": None})
    side = entry.model_dump(include=set(SideEntry.model_fields))
    others = _sides(side | {"model": entry.minus}, claim, key, names) if entry.minus else [None]
    ones = _sides(side, claim, key, names)
    return [Check(one, metric, entry.min, entry.max, other) for one in ones for other in others]


def _check_margin(claim: str, margin: float, metric: MetricInfo, document: Document) -> None:
    if margin >= min(metric.widest, 1):
        document.complain(
            ("claims", claim, "margin"),
            f"{margin:g} is the whole scale of {metric.name}, or more. For points write "
            f"{margin:g}%, which is {margin / 100:g}.",
        )


def _claims(
    name: str, entry: ClaimEntry, metric: str | None, names: Names, looks: list[int]
) -> list[Claim]:
    """One, or one for each point if its model has a grid. A rival's points are all rivals."""
    key = ("claims", name)
    models = _sides(entry.model, entry, (*key, "model"), names)
    listed = [
        (section, _sides(item, entry, (*key, section), names))
        for section in ROLES
        for item in getattr(entry, section)
    ]
    if not (metric and all(sides for _, sides in listed)):
        return []
    claims = []
    for model in models:
        own = names.models[model.model]
        named = point_name(name, own.point) if own and models[1:] else name
        # A grid that is set against itself meets the same point.
        others = [
            (section, side)
            for section, sides in listed
            for side in [s for s in sides if models[1:] and s.model == model.model] or sides
        ]
        baselines = _opponents(named, model, others, key, names.document)
        rivals = " and ".join(other.side.label for other in baselines if other.role == "rival")
        says = entry.says or f"{model.label} beats {rivals} under {model.condition}."
        terms = metric, entry.margin, tuple(entry.seeds or looks)
        claims.append(
            Claim(named, says, *terms, model, baselines, entry.setting, entry.limit, len(models))
        )
    return claims


def _opponents(
    name: str, model: Side, others: list[tuple[str, Side]], key: Key, document: Document
) -> tuple[Opponent, ...]:
    arms, sections = Counter(side.arm for _, side in others), Counter(s for s, _ in others)
    found: list[Opponent] = []
    for section, side in others:
        if replace(model, label="") == replace(side, label=""):
            document.complain((*key, section), "both sides are the same. Change one.")
        if any(replace(known.side, label="") == replace(side, label="") for known in found):
            document.complain((*key, section), f"'{side.label}' is listed twice. Remove one.")
        arm, _, own = side.label.partition(" (")
        detail = own.rstrip(")").split(", ") if arms[side.arm] > 1 else []
        alone = section == "beats" and sections[section] == 1
        verdict = name if alone else "-".join([name, arm, *filter(None, detail)])
        found.append(Opponent(verdict, ROLES[section], side))
    return tuple(found)


def _sides(value: Any, claim: ClaimEntry, key: Key, names: Names) -> list[Side]:
    entry = check(SideEntry, value if isinstance(value, dict) else str(value), key, names.document)
    if entry is None:
        return []
    arms = names.arms(entry.model, key)
    place = key if entry.under else key[:-1]
    under = entry.under or claim.under or CLEAN
    condition = names.find("condition", under, names.conditions, (*place, "under"))
    if condition is None:
        return []
    wanted = entry.levels or (None if entry.under else claim.levels)
    levels = names.levels(condition, wanted, (*place, "levels"))
    own = [entry.under and condition, entry.layer, *(f"{x:g}" for x in entry.levels or ())]

    def label(arm: tuple[str, str]) -> str:
        text = "@".join(arm) if "@" in entry.model and entry.model != arm[0] else arm[0]
        return text + f" ({', '.join(filter(None, own))})" * any(own)

    return [Side(label(arm), *arm, condition, levels, entry.layer or claim.layer) for arm in arms]
