"""Lay changes over a suite: maps merge, lists replace, and null removes a key."""

from collections.abc import Iterator
from typing import Any

from bench.names import fold, match, matcher
from bench.suite.document import Document, Key, Origin, folded

EVERY = "*"
SECTIONS = ("models", "regimes", "claims")  # those in which "*" stands for every entry


def merge(base: Any, changes: Any, under: str = "") -> Any:
    if not isinstance(changes, dict):
        return changes
    merged = dict(long_form(base))
    find, changed = matcher(merged), set()
    for typed, change in changes.items():
        name = find(typed) or typed
        name = typed if name in changed else name  # two spellings of a key are refused later
        changed.add(name)
        if change is None:
            merged.pop(name, None)
        else:
            # One optimizer's or schedule's options mean nothing to another, or something else.
            other = under == "train" and use_of(change) not in (None, use_of(merged.get(name)))
            merged[name] = merge(None if other else merged.get(name), change, fold(name))
    return merged


def use_of(entry: Any) -> str | None:
    keys = long_form(entry)
    return fold(keys[use]) if (use := match("use", keys)) else None


def long_form(entry: Any) -> dict[str, Any]:
    """`cnn` is short for `{use: cnn}`."""
    return {"use": entry} if isinstance(entry, str) else entry if isinstance(entry, dict) else {}


def part(value: Any, name: str) -> dict[str, Any]:
    found = value.get(match(name, value)) if isinstance(value, dict) else None
    return found if isinstance(found, dict) else {}


def is_untrained(entry: Any) -> bool:
    """A floor, which a change of everyone's recipe leaves alone."""
    train = part(entry, "train")
    return train.get(match("epochs", train) or "") in (0, "0")


def overlay(document: Document, changes: dict[str, Any], origins: dict[Key, Origin]) -> None:
    """Apply a suite, a profile or a `--set`.

    Its "*" changes the entries that are there already, and its own entries change that in turn.
    The "*" is kept, for entries that come later.
    """
    first, changes = document.value is None, dict(changes)
    document.origins |= origins
    value = dict(document.value or {})
    for section in SECTIONS:
        typed = match(section, changes)
        before, entries = part(value, section), part(changes, section)
        if typed and entries and (EVERY in before or EVERY in entries):
            name = match(section, value) or typed
            value[name] = _Starred(document, section, origins).merge(before, entries, first)
            changes[typed] = value[name] if first else {}
    former, document.value = document.value, changes if first else merge(value, changes)
    left_over = dict(_left_over(former, document.value)) | document.left_over
    document.left_over = {key: use for key, use in left_over.items() if key not in origins}


def _left_over(before: Any, after: Any, key: Key = ()) -> Iterator[tuple[Key, str]]:
    """The keys that were written for one `use`, and now stand beside another."""
    if isinstance(before, dict) and isinstance(after, dict):
        for name in before.keys() & after.keys():
            if (use := use_of(before)) and use != use_of(after):
                yield folded((*key, name)), use
            yield from _left_over(before[name], after[name], (*key, name))


def remove(document: Document, key: Key) -> None:
    change: Any = None
    for name in reversed(key):
        change = {name: change}
    document.value = merge(document.value, change)


def drop_stars(document: Document) -> None:
    for section in SECTIONS:
        part(document.value, section).pop(EVERY, None)


class _Starred:
    def __init__(self, document: Document, section: str, origins: dict[Key, Origin]) -> None:
        self.document, self.section, self.origins = document, section, origins

    def merge(self, before: dict[str, Any], changes: dict[str, Any], first: bool) -> dict[str, Any]:
        star = changes.get(EVERY) or {}
        if not isinstance(star, dict):
            self.document.complain((self.section, EVERY), "expected a map of keys.")
            self.document.raise_problems()
        merged = {name: self.spread(name, entry, star, entry) for name, entry in before.items()}
        common = merged[EVERY] = merge(before.get(EVERY), star)
        find = matcher(before)
        for typed, own in changes.items():
            name = find(typed) or typed
            if typed == EVERY:
                continue
            if own is None and not first:
                merged.pop(name, None)
            elif not isinstance(own, dict | str | None):
                merged[name] = own  # to be refused
            else:
                fresh = name not in before or isinstance(own, str)
                start = self.spread(name, {}, common, own) if fresh else merged[name]
                merged[name] = self.own(name, start, long_form(own), first)
        return merged

    def spread(self, name: str, entry: Any, star: dict[str, Any], own: Any) -> Any:
        if is_untrained(own):
            star = {key: value for key, value in star.items() if not match(key, ["train"])}
        for key, value in star.items():
            place = folded((self.section, name, key))
            if not match(key, long_form(entry)):
                self.document.optional.add(place)
            if place not in self.origins:
                self.document.origins.pop(place, None)
                self.document.inherit((self.section, EVERY), (self.section, name), {key: value})
        return merge(entry, star) if star else entry

    def own(self, name: str, start: Any, own: dict[str, Any], first: bool) -> Any:
        self.document.optional -= {folded((self.section, name, key)) for key in own}
        # Where there is nothing to remove, a suite's null is an option's value.
        nulls = {k: v for k, v in own.items() if first and v is None and not match(k, start)}
        return merge(start, own) | nulls
