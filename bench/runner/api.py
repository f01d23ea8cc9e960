"""`bench.run`: a suite in, a result out."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from json import dumps
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock
from rich.console import Console
from ruamel.yaml.error import YAMLError

from bench.errors import BadInput
from bench.names import folder_name
from bench.report.build import EXPORTS, write_report
from bench.report.live import Display
from bench.report.terminal import show_verdicts
from bench.runner.curves import Curves, require_log
from bench.runner.ledger import Ledger
from bench.runner.result import Result, load
from bench.runner.session import Session
from bench.scoring.history import remember, remember_format_1
from bench.scoring.looks import Looks
from bench.scoring.summarise import summarise
from bench.store.run_folder import read_run, write_run
from bench.suite.file import SuiteFile, open_suite
from bench.suite.read import read_suite
from bench.suite.write import as_yaml


def run(
    suite: str | Path,
    profile: str | None = None,
    *,
    out: str | Path = "results",
    seeds: int | Sequence[int] | None = None,
    first_seed: int | None = None,
    data_dir: str | Path | None = None,
    device: str = "auto",
    address: str | None = None,
    set: Sequence[str] | Mapping[str, Any] = (),
    force: bool = False,
    inline: bool = False,
    quiet: bool = False,
    log: str | None = None,
) -> Result:
    """Train, measure, test the claims and write the report, as `bench run` does.

    `set` is `["train.epochs=1"]` or `{"train.epochs": 1}`. Bad input raises `BadInput`; trials
    that fail are listed in the result's `failures`.
    """
    file = open_suite(suite, profile, _as_flags(set), seeds, first_seed)
    data, display = Path(data_dir) if data_dir else None, Display(Console(quiet=quiet))
    session = Session(Path(out), data, device, address, inline, display)
    return run_file(file, session, force=force, log=log)


def run_file(
    file: SuiteFile, session: Session, *, force: bool = False, log: str | None = None
) -> Result:
    require_log(log)
    plan = session.plan(file, read_suite(file))
    ledger = session.ledger(plan, force=force)
    folder = session.out / folder_name(plan.suite.name) / folder_name(plan.suite.profile)
    with suppress(BadInput, OSError):  # no earlier run; or a folder that is refused below
        remember_format_1(ledger.readings, read_run(folder))
    _rehearse(ledger, folder)
    with ExitStack() as stack:
        stack.enter_context(closing(ledger.lease))
        if log:
            ledger.curves = stack.enter_context(closing(Curves(folder / "tensorboard")))
        looks = session.carry_out(ledger, folder)
        ledger.close_books()
        finished = summarise(looks, folder)
        for look in looks.final.values():
            remember(look)
        with FileLock(ledger.store.root / "reports.lock"):
            write_run(folder, finished, as_yaml(plan.suite, folder))
            result = load(folder)
            write_report(folder, result.run)
    show_verdicts(session.display.console, result.run)
    session.display.say(f"Report: {result.report}")
    return result


def _rehearse(ledger: Ledger, folder: Path) -> None:
    """Write the report of a run with no trials, so that what would fail it fails now."""
    with TemporaryDirectory() as name:
        draft = Path(name)
        try:
            empty = summarise(Looks(ledger.readings), folder)
            write_run(draft, empty, as_yaml(ledger.plan.suite, folder))
            write_report(draft, read_run(draft))
        except (ValueError, YAMLError) as error:
            raise BadInput(f"no report could be written of this suite: {error!a}") from None
        files = {path.name for path in draft.iterdir() if path.is_file()}
    for entry in folder.iterdir() if folder.is_dir() else ():
        if entry.name in (files if entry.is_dir() else EXPORTS):
            raise BadInput(f"{entry} is in the way of the report. Move it, or change --out.")


def _as_flags(settings: Sequence[str] | Mapping[str, Any]) -> list[str]:
    if isinstance(settings, Mapping):
        return [f"{key}={dumps(value, default=str)}" for key, value in settings.items()]
    return [settings] if isinstance(settings, str) else list(settings)
