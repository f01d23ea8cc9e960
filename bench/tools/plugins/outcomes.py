"""Run checks, and turn what they return or raise into outcomes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from rich.console import Console
from rich.text import Text

from bench.errors import BadInput
from bench.refs.importer import users_traceback
from bench.refs.ref import Ref
from bench.trial.model import TrialError

COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}


@dataclass(frozen=True)
class Outcome:
    check: str
    status: Literal["ok", "warning", "failed"]
    detail: str = ""

    def __rich__(self) -> Text:
        status = f"  {self.status:8}", COLOURS[self.status]
        return Text.assemble(status, self.check, f": {self.detail}" if self.detail else "")


class Unusual(Exception):
    """A check found something unusual that may be intended. It gives a warning."""


Check = tuple[str, Callable[[], str | None]]  # its name, and what it measured, if anything


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise TrialError(otherwise)


def outcome_of(name: str, check: Callable[[], str | None]) -> Outcome:
    try:
        return Outcome(name, "ok", check() or "")
    except Unusual as unusual:
        return Outcome(name, "warning", str(unusual))
    except (TrialError, BadInput) as error:
        return Outcome(name, "failed", str(error))
    except (Exception, SystemExit) as error:
        return Outcome(name, "failed", users_traceback(error))


def show_outcomes(console: Console, ref: Ref, outcomes: Iterable[Outcome]) -> list[Outcome]:
    """Print each outcome as soon as it is known, and then the conclusion. Return them all."""
    console.print(Text(f"{ref}, as a {ref.kind}", "bold"), soft_wrap=True)
    shown = []
    for outcome in outcomes:
        console.print(outcome, soft_wrap=True)
        shown.append(outcome)
    failed = "; ".join(outcome.check for outcome in shown if outcome.status == "failed")
    conclusion = f"Failed: {failed}." if failed else "It keeps the contract."
    console.print(Text(conclusion), soft_wrap=True)
    return shown


def run_checks(checks: Iterable[Check]) -> Iterator[Outcome]:
    """Run the checks. If the first, of shapes, fails, stop: the others would only repeat it."""
    for number, check in enumerate(checks):
        outcome = outcome_of(*check)
        yield outcome
        if number == 0 and outcome.status == "failed":
            return
