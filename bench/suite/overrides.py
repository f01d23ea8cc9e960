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
        document.value = merge(document.value, change)
        for inner in [(), *given.origins]:
            document.origins[(*key, *inner)] = f"{document.source}, --set"
