"""Names as users type them and read them."""

from collections import defaultdict
from collections.abc import Callable, Iterable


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
