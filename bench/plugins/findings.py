"""How a check of the contract reports."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from bench.errors import BadInput
from bench.suite.importer import users_traceback
from bench.trial.answer import TrialError


@dataclass(frozen=True)
class Finding:
    check: str
    status: Literal["ok", "warning", "failed"]
    detail: str = ""


class Doubt(Exception):
    """Unusual, but some algorithms mean it."""


Check = tuple[str, Callable[[], str | None]]  # its name, and what it measured, if anything


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise TrialError(otherwise)


def run_checks(checks: Iterable[Check]) -> Iterator[Finding]:
    """The first check is of shapes. If that one fails, the others would only repeat it."""
    for number, (name, check) in enumerate(checks):
        try:
            finding = Finding(name, "ok", check() or "")
        except Doubt as doubt:
            finding = Finding(name, "warning", str(doubt))
        except (TrialError, BadInput) as error:
            finding = Finding(name, "failed", str(error))
        except (Exception, SystemExit) as error:
            finding = Finding(name, "failed", users_traceback(error))
        yield finding
        if number == 0 and finding.status == "failed":
            return
