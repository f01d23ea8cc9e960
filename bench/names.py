"""Names as users type them and read them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from hashlib import sha256


def fold(name: object) -> str:
    """The form in which names are compared: case and the choice of - or _ don't count."""
    return str(name).strip().casefold().replace("-", "_")


def matcher(known: Iterable[str]) -> Callable[[object], str | None]:
    """`match` for many names against one list."""
    alike: dict[str, list[str]] = defaultdict(list)
    for other in known:
        alike[fold(other)].append(other)

    def find(name: object) -> str | None:
        others = alike.get(fold(name), [])
        return str(name) if name in others else others[0] if len(others) == 1 else None

    return find


def match(name: object, known: Iterable[str]) -> str | None:
    """The known name that the user means: the same one, or the only one that folds alike."""
    return matcher(known)(name)


def plural(noun: str) -> str:
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


def folder_name(name: str) -> str:
    """The name itself, with what a file system would take as more than text spelt in %XX."""
    safe = re.sub(r'[\x00-\x1f%/\\:*?"<>|]|^\.|[. ]$', lambda m: f"%{ord(m[0]):02X}", name)
    if len(safe.encode()) <= 200:
        return safe
    return f"{safe[:40]}-{sha256(name.encode()).hexdigest()[:8]}"
