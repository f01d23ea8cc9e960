"""Check a suite's claims against the models, regimes and conditions that it defines."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from bench.errors import unknown
from bench.suite.document import Document, Key, match
from bench.suite.schema import ClaimEntry, Map, SideEntry, check
from bench.suite.suite import CLEAN, Claim, Condition, Model, Regime, Side
from bench.trial.measure import all_metrics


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


def read_claims(entries: Map, names: Names) -> list[Claim]:
    claims = [claim for key, value in entries.items() for claim in _claims(key, value, names)]
    counts = Counter(claim.id for claim in claims)
    for claim in claims:
        if counts[claim.id] > 1:
            names.document.complain(
                ("claims", claim.key), f"two verdicts would have the id '{claim.id}'. Rename one."
            )
    return claims


def _claims(name: str, value: Any, names: Names) -> Iterator[Claim]:
    """One claim for each baseline that `beats` lists."""
    key = ("claims", name)
    entry = check(ClaimEntry, value, key, names.document)
    if entry is None:
        return
    metric = names.find("metric", entry.metric, all_metrics(), (*key, "metric"))
    model = _side(entry.model, entry, (*key, "model"), names)
    baselines = [_side(item, entry, (*key, "beats"), names) for item in entry.beats]
    arms = Counter((side.model, side.regime) for side in baselines if side)
    for baseline in baselines:
        if not (metric and model and baseline):
            continue
        if vars(model) | {"label": ""} == vars(baseline) | {"label": ""}:
            names.document.complain((*key, "beats"), "both sides are the same. Change one.")
        arm, _, own = baseline.label.partition(" (")
        detail = own.rstrip(")").split(", ") if arms[baseline.model, baseline.regime] > 1 else []
        suffix = "-".join(["", arm, *filter(None, detail)]) if len(baselines) > 1 else ""
        says = entry.says or f"{model.label} beats {baseline.label} under {model.condition}."
        yield Claim(name + suffix, name, says, metric, entry.margin, (model, baseline))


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
