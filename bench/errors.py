"""The error that means the user's input is wrong, and the wording that goes with it."""

from collections.abc import Iterable
from difflib import get_close_matches


class BadInput(Exception):
    """One or more problems found before any training. The command line exits with status 2."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(self.problems)


class NotApplicable(Exception):
    """A test can't be put to this model. The argument is what it would need: "votes"."""


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    """Say that `name` is no `kind`, with the nearest real one and the whole list."""
    names = list(dict.fromkeys(known))
    if not names:
        return f"unknown {kind} '{name}'. There are none to choose from."
    near = get_close_matches(str(name).lower(), names, n=1)
    hint = f" Did you mean '{near[0]}'?" if near else ""
    return f"unknown {kind} '{name}'.{hint} Choose from: {', '.join(names)}."
