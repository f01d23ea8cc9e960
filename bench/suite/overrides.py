"""Put a suite together from its parents, its profile and `--set`, in that order."""

from collections.abc import Sequence
from typing import Any

from bench.errors import BadInput, unknown
from bench.names import fold, match, matcher
from bench.suite.document import MOST_DEPTH, Document, Key, Origin, folded, parse
from bench.suite.merge import SECTIONS, is_untrained, long_form, merge, overlay, part

DEFAULT_PROFILE = "quick"
_WORDS = {"about", "called"}  # they describe a model, and don't change it
_Profile = tuple[dict[str, Any], dict[Key, Origin]]


def combine(files: list[Document], wanted: str | None) -> tuple[Document, str, list[str]]:
    """The suite with one profile folded in, that profile's name, and the names of all."""
    document = Document(files[-1].source, problems=[p for file in files for p in file.problems])
    profiles: dict[str, list[_Profile]] = {}
    for file in files:
        own = _pop_profiles(file)
        if document.value is not None:
            _withdraw(document, file.value)
        for layer, _ in (layer for layers in profiles.values() for layer in layers):
            _defer(layer, document.value, file.value)
        overlay(document, file.value, file.origins)
        find = matcher(profiles)
        for typed, profile in own.items():
            name = find(typed) or typed
            if profile is None and name in profiles:
                del profiles[name]
            else:
                prefix = folded(("profiles", typed))
                origins = {k[2:]: v for k, v in file.origins.items() if k[:2] == prefix}
                profiles.setdefault(name, []).append((profile or {}, origins))
    known = list(dict.fromkeys([DEFAULT_PROFILE, *profiles]))
    chosen = match(wanted or DEFAULT_PROFILE, profiles) or match(wanted or DEFAULT_PROFILE, known)
    if chosen is None:
        raise BadInput(f"{document.source}: --profile: {unknown('profile', wanted, known)}")
    for changes, origins in profiles.get(chosen, []):
        overlay(document, changes, origins)
    return document, chosen, known


def _pop_profiles(file: Document) -> dict[str, Any]:
    profiles = file.value.pop(match("profiles", file.value), None) or {}
    if not isinstance(profiles, dict) or not all(
        isinstance(profile, dict | None) for profile in profiles.values()
    ):
        file.complain(("profiles",), "expected a map from each name to the keys it changes.")
        file.raise_problems()
    return dict(profiles)


def _defer(profile: dict[str, Any], parent: dict[str, Any], child: dict[str, Any]) -> None:
    """A parent's profile must not bring back a dataset or an entry that the child did away with."""
    if _dataset_of(child) not in (None, _dataset_of(parent)) and _dataset_of(profile):
        profile |= {match("dataset", profile) or "": merge(part(profile, "dataset"), {"use": None})}
    for section in (*SECTIONS, "conditions"):
        entries = part(profile, section)
        if child.get(match(section, child) or "", {}) is None:
            entries.clear()
        for name in (name for name, entry in part(child, section).items() if entry is None):
            entries.pop(match(name, entries) or "", None)


def _dataset_of(suite: dict[str, Any]) -> Any:
    dataset = long_form(suite.get(match("dataset", suite) or ""))
    return dataset.get(match("use", dataset) or "")


def apply_sets(document: Document, sets: Sequence[str]) -> None:
    changes: dict[str, Any] = {}
    parsed = []
    for setting in sets:
        dotted, equals, text = setting.partition("=")
        key = tuple(name.strip() for name in dotted.split("."))
        if not equals or not all(key) or len(key) > MOST_DEPTH or not dotted.isprintable():
            raise BadInput(f"--set {setting}: expected KEY=VALUE, such as train.epochs=1.")
        given = parse(text.encode(errors="surrogatepass"), f"--set {dotted}")
        given.raise_problems()
        change = given.value
        for name in reversed(key):
            change = {name: change}
        keys = [folded((*key, *inner)) for inner in [(), *given.origins]]
        parsed.append((change, dict.fromkeys(keys, Origin(f"{document.source}, --set"))))
        changes = merge(changes, change)
    _make_way(document, changes)
    _withdraw(document, changes)
    for change, origins in parsed:
        overlay(document, change, origins)


def _make_way(document: Document, changes: dict[str, Any]) -> None:
    """Let `--set train.KEY` win over regimes and models, and `--set seeds` over claims."""
    train = part(changes, "train")
    for section in ("regimes", "models"):
        entries = part(document.value, section)
        for name, entry in entries.items():
            beaten = {key: None for key in part(entry, "train") if match(key, train)}
            if beaten and not is_untrained(entry):
                entries[name] = merge(entry, {"train": beaten})
    claims = part(document.value, "claims") if match("seeds", changes) else {}
    for name, entry in claims.items():
        claims[name] = merge(entry, {"seeds": None}) if isinstance(entry, dict) else entry


def _withdraw(document: Document, changes: dict[str, Any]) -> None:
    """Take back the words for a model that the changes make another."""
    models, edits = part(document.value, "models"), part(changes, "models")
    find = matcher(edits)
    for name, entry in models.items():
        own = _keys(edits.get(find(name) or "")) - {"resources", "tuned", "train", "size", *_WORDS}
        if own and isinstance(entry, dict):
            models[name] = merge(entry, dict.fromkeys(_WORDS))


def _keys(entry: Any) -> set[str]:
    return set(map(fold, long_form(entry)))
