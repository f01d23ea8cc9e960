"""Compare names as users type them, and turn names into words and folder names."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from hashlib import sha256


def fold(name: object) -> str:
    """Return the form in which names are compared: without letter case, and with _ for -."""
    return str(name).strip().casefold().replace("-", "_")


def matcher(known: Iterable[str]) -> Callable[[object], str | None]:
    """Return a function that does what `match` does, for many names against one list."""
    alike: dict[str, list[str]] = defaultdict(list)
    for other in known:
        alike[fold(other)].append(other)

    def find(name: object) -> str | None:
        others = alike.get(fold(name), [])
        return str(name) if name in others else others[0] if len(others) == 1 else None

    return find


def match(name: object, known: Iterable[str]) -> str | None:
    """Return the known name that the user means: the same one, or the only one that folds alike."""
    return matcher(known)(name)


def plural(noun: str) -> str:
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


def folder_name(name: str) -> str:
    """Make a name safe as a folder's name, by writing special characters as %XX."""
    safe = re.sub(r'[\x00-\x1f%/\\:*?"<>|]|^\.|[. ]$', lambda m: f"%{ord(m[0]):02X}", name)
    if len(safe.encode()) <= 200:
        return safe
    return f"{safe[:40]}-{sha256(name.encode()).hexdigest()[:8]}"
