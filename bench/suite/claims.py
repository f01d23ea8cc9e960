"""Check a suite's claims against the models, regimes and conditions that it defines."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from bench.errors import unknown
from bench.names import match
from bench.store.summary import Role
from bench.suite.document import Document, Key
from bench.suite.schema import ClaimEntry, Map, SideEntry, check
from bench.suite.suite import CLEAN, Claim, Condition, Model, Opponent, Regime, Side
from bench.trial.measure import all_metrics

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
        if missing := sorted(set(wanted or ()) - set(entry.levels)):
            has = ", ".join(f"{level:g}" for level in entry.levels)
            self.document.complain(key, f"'{condition}' has no level {missing[0]:g}. It has {has}.")
        return tuple(sorted(set(wanted or entry.levels)))

    def arm(self, typed: str, key: Key) -> tuple[str, str] | None:
        """`model@regime`, or a bare model under the first regime."""
        model_name, regime_name = typed, next(iter(self.regimes))
        if "@" in typed and not match(typed, self.models):
            model_name, _, regime_name = typed.rpartition("@")
        model = self.find("model", model_name, self.models, key)
        regime = self.find("regime", regime_name, self.regimes, key)
        if model is None or regime is None:
            return None
        entry = self.regimes[regime]
        if entry and model not in entry.recipes:
            self.document.complain(
                key, f"regime '{regime}' doesn't train '{model}'. Add it to that regime's models."
            )
        return model, regime


def read_claims(entries: Map, names: Names, looks: list[int]) -> list[Claim]:
    claims = [
        claim for key, value in entries.items() if (claim := _claim(key, value, names, looks))
    ]
    counts = Counter(baseline.id for claim in claims for baseline in claim.baselines)
    for claim in claims:
        for twice in (baseline.id for baseline in claim.baselines if counts[baseline.id] > 1):
            names.document.complain(
                ("claims", claim.id), f"two verdicts would have the id '{twice}'. Rename one."
            )
    return claims


def _claim(name: str, value: Any, names: Names, looks: list[int]) -> Claim | None:
    key = ("claims", name)
    entry = check(ClaimEntry, value, key, names.document)
    if entry is None:
        return None
    metric = names.find("metric", entry.metric, all_metrics(), (*key, "metric"))
    model = _side(entry.model, entry, (*key, "model"), names)
    listed = [
        (role, _side(item, entry, (*key, section), names), section)
        for section, role in ROLES.items()
        for item in getattr(entry, section)
    ]
    sides = [(role, side, section) for role, side, section in listed if side]
    if not (metric and model) or len(sides) < len(listed):
        return None
    if entry.margin >= min(all_metrics()[metric][1].widest, 1):
        names.document.complain(
            (*key, "margin"),
            f"{entry.margin:g} is the whole scale of {metric}, or more. For points write "
            f"{entry.margin:g}%, which is {entry.margin / 100:g}.",
        )
    arms = Counter(side.arm for _, side, _ in sides)
    baselines: list[Opponent] = []
    for role, side, section in sides:
        if replace(model, label="") == replace(side, label=""):
            names.document.complain((*key, section), "both sides are the same. Change one.")
        if any(replace(known.side, label="") == replace(side, label="") for known in baselines):
            names.document.complain((*key, section), f"'{side.label}' is listed twice. Remove one.")
        arm, _, own = side.label.partition(" (")
        detail = own.rstrip(")").split(", ") if arms[side.arm] > 1 else []
        alone = role == "rival" and len(entry.beats) == 1
        baselines.append(
            Opponent(name if alone else "-".join([name, arm, *filter(None, detail)]), role, side)
        )
    rivals = " and ".join(side.label for role, side, _ in sides if role == "rival")
    says = entry.says or f"{model.label} beats {rivals} under {model.condition}."
    return Claim(
        name, says, metric, entry.margin, tuple(entry.seeds or looks), model, tuple(baselines)
    )


def _side(value: Any, claim: ClaimEntry, key: Key, names: Names) -> Side | None:
    entry = check(SideEntry, value if isinstance(value, dict) else str(value), key, names.document)
    if entry is None:
        return None
    arm = names.arm(entry.model, key)
    place = key if entry.under else key[:-1]
    under = entry.under or claim.under or CLEAN
    condition = names.find("condition", under, names.conditions, (*place, "under"))
    if arm is None or condition is None:
        return None
    wanted = entry.levels or (None if entry.under else claim.levels)
    levels = names.levels(condition, wanted, (*place, "levels"))
    label = "@".join(arm) if "@" in entry.model and entry.model != arm[0] else arm[0]
    own = [entry.under and condition, entry.layer, *(f"{x:g}" for x in entry.levels or ())]
    if any(own):
        label += f" ({', '.join(filter(None, own))})"
    return Side(label, *arm, condition, levels, entry.layer or claim.layer)
