"""How a check of the contract reports."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from bench.errors import BadInput
from bench.refs.importer import users_traceback
from bench.trial.model import TrialError


@dataclass(frozen=True)
class Outcome:
    check: str
    status: Literal["ok", "warning", "failed"]
    detail: str = ""


class Unusual(Exception):
    """Unusual, but some algorithms mean it."""


Check = tuple[str, Callable[[], str | None]]  # its name, and what it measured, if anything


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise TrialError(otherwise)


def run_checks(checks: Iterable[Check]) -> Iterator[Outcome]:
    """The first check is of shapes. If that one fails, the others would only repeat it."""
    for number, (name, check) in enumerate(checks):
        try:
            outcome = Outcome(name, "ok", check() or "")
        except Unusual as unusual:
            outcome = Outcome(name, "warning", str(unusual))
        except (TrialError, BadInput) as error:
            outcome = Outcome(name, "failed", str(error))
        except (Exception, SystemExit) as error:
            outcome = Outcome(name, "failed", users_traceback(error))
        yield outcome
        if number == 0 and outcome.status == "failed":
            return
