"""Profiles and `--set`: maps merge, lists replace, and null removes a key."""

from collections.abc import Sequence
from typing import Any

from bench.errors import BadInput, unknown
from bench.suite.document import MOST_DEPTH, Document, match, parse

DEFAULT_PROFILE = "quick"


def merge(base: Any, changes: Any) -> Any:
    if not isinstance(changes, dict):
        return changes
    if isinstance(base, str):  # the short form of {use: ...}
        base = {"use": base}
    merged = dict(base) if isinstance(base, dict) else {}
    before = list(merged)
    for name, change in changes.items():
        name = match(name, before) or name
        if change is None:
            merged.pop(name, None)
        else:
            merged[name] = merge(merged.get(name), change)
    return merged


def apply_profile(document: Document, wanted: str | None) -> str:
    """Fold the profile into the document, drop the others, and return its name."""
    section = match("profiles", document.value)
    profiles = document.value.pop(section, None) or {}
    if not isinstance(profiles, dict) or not all(
        isinstance(profile, dict | None) for profile in profiles.values()
    ):
        document.complain(("profiles",), "expected a map from each name to the keys it changes.")
        document.raise_problems()
    known = list(dict.fromkeys([DEFAULT_PROFILE, *profiles]))
    name = match(wanted or DEFAULT_PROFILE, profiles) or match(wanted or DEFAULT_PROFILE, known)
    if name is None:
        raise BadInput(f"{document.source}: --profile: {unknown('profile', wanted, known)}")
    document.value = merge(document.value, profiles.get(name) or {})
    document.origins |= {
        key[2:]: origin for key, origin in document.origins.items() if key[:2] == (section, name)
    }
    return name


def apply_sets(document: Document, sets: Sequence[str]) -> None:
    changes: dict[str, Any] = {}
    parsed = []
    for setting in sets:
        dotted, equals, text = setting.partition("=")
        key = tuple(part.strip() for part in dotted.split("."))
        if not equals or not all(key) or len(key) > MOST_DEPTH:
            raise BadInput(f"--set {setting}: expected KEY=VALUE, such as train.epochs=1.")
        given = parse(text.encode(), f"--set {dotted}")
        given.raise_problems()
        change = given.value
        for part in reversed(key):
            change = {part: change}
        parsed.append(change)
        changes = merge(changes, change)
        for inner in [(), *given.origins]:
            document.origins[(*key, *inner)] = f"{document.source}, --set"
    _make_way(document, changes)
    for change in parsed:
        document.value = merge(document.value, change)


def _make_way(document: Document, changes: dict[str, Any]) -> None:
    """Let `--set train.KEY` win over regimes and models, and withdraw what it makes untrue."""
    train, dataset = _part(changes, "train"), _part(changes, "dataset")
    other_data = match("dataset", changes) and (not dataset or dataset.keys() & {"use", "path"})
    for section in ("regimes", "models"):
        for name, entry in _part(document.value, section).items():
            own = _part(entry, "train")
            floor = own.get("epochs") == 0  # stays untrained
            beaten = {} if floor else {key: None for key in own if match(key, train)}
            edited = _part(_part(changes, section), name).keys() - {"resources"}
            stale = section == "models" and (other_data or edited or match("lr", train))
            edit: dict[str, Any] = {"train": beaten} if beaten else {}
            if stale and isinstance(entry, dict):
                edit["tuned"] = None
            if edited - {"train"} and isinstance(entry, dict):
                edit["about"] = None
            if edit:
                document.value = merge(document.value, {section: {name: edit}})


def _part(value: Any, name: str) -> dict[str, Any]:
    part = value.get(match(name, value)) if isinstance(value, dict) else None
    return part if isinstance(part, dict) else {}
