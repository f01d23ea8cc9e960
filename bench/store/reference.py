"""Open a run folder as a read-only store: a *reference*.

The folder may come from anyone. Only `run.json` and the readings are read, each up to a limit.
Nothing in it is run, unpacked or changed, and nothing of it is put into the store.
"""

import lzma
import math
import re
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from pydantic import BaseModel, ValidationError

from bench.errors import BadInput
from bench.store.files import write_whole
from bench.store.places import READINGS
from bench.store.provenance import Provenance
from bench.store.readings_file import MEMBER
from bench.store.records import Record, decode, reading_key
from bench.store.run_folder import FORMAT
from bench.store.stored import ArmKey
from bench.store.summary import Summary, Training, TrialInfo

PACKED = f"{READINGS}.xz"  # the readings of a shipped reference
MOST_SUMMARY_BYTES, MOST_READINGS_BYTES = 2**28, 2**31
_WITH_READINGS = 3  # the first format of run folders that holds them


@dataclass(frozen=True, eq=False)
class Reference:
    """The trials and readings of one run folder. They are in memory, so the folder may change."""

    name: str  # for messages and reports
    summary: Summary
    provenance: Provenance
    archive: ZipFile

    @cached_property
    def trials(self) -> dict[str, TrialInfo]:
        """Its trials, by the key that each would have in an empty store."""
        return {trial.plain_key or trial.key: trial for trial in self.summary.trials}

    @cached_property
    def arms(self) -> dict[ArmKey, TrialInfo]:
        """One trial of each of its arms."""
        return {trial.arm: trial for trial in self.summary.trials}

    def has(self, trial: TrialInfo, test: str) -> bool:
        """Say whether it lists a reading of the test with this identity."""
        return MEMBER.format(reading_key(trial.key, trial.weights, test)) in self.archive.NameToInfo

    def record(self, trial: TrialInfo, test: str, examples: int) -> Record | None:
        """Return a reading, or None if it is absent, damaged or too large for so many examples."""
        key = reading_key(trial.key, trial.weights, test)
        try:
            member = self.archive.getinfo(MEMBER.format(key))
            # zipfile limits how far a read can grow only for these two methods.
            if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                return None
            with self.archive.open(member) as file:
                return decode(key, file.read(2**24 + 256 * examples), Path(self.name) / READINGS)
        except Exception:  # a malformed archive raises errors of many kinds
            return None


class _Header(BaseModel):
    format: int


def open_reference(folder: Path, name: str, *, packed: bool = False) -> Reference:
    """Read a run folder or, with `packed`, what `pack_reference` made of one."""
    summary = _read_summary(folder)
    if summary.provenance is None:
        raise BadInput(f"{folder / 'run.json'} is damaged: it has no provenance. Copy it again.")
    path = folder / (PACKED if packed else READINGS)
    if not path.exists():
        raise BadInput(
            f"{folder} has no {path.name}, so it holds no readings to use. Copy the whole run "
            "folder, or run its suite again where it was trained."
        )
    content = _content(path, MOST_READINGS_BYTES)
    try:
        archive = ZipFile(BytesIO(lzma.decompress(content) if packed else content))
    except Exception as error:  # as above
        raise BadInput(f"{path} is damaged ({error!a:.100}). Copy it again.") from None
    return Reference(name, summary, summary.provenance, archive)


def pack_reference(folder: Path, target: Path) -> None:
    """Write the smallest copy of a run folder that serves as a reference, for shipping.

    It keeps every value of every metric exactly, and leaves out what only the figures need. The
    readings are compressed as one stream, because they have much in common.
    """
    reference, plain = open_reference(folder, folder.name), BytesIO()
    tests = {regime.name: regime.tests for regime in reference.summary.regimes}
    keys = dict.fromkeys(
        reading_key(trial.key, trial.weights, test.identity)
        for trial in reference.summary.trials
        for test in tests[trial.regime]
        if test.metrics and reference.has(trial, test.identity)
    )
    with ZipFile(plain, "w") as archive:
        for member in map(MEMBER.format, keys):
            archive.writestr(ZipInfo(member), reference.archive.read(member))
    write_whole(target / PACKED, lzma.compress(plain.getvalue(), preset=6 | lzma.PRESET_EXTREME))
    write_whole(target / "run.json", (folder / "run.json").read_bytes())


def _read_summary(folder: Path) -> Summary:
    path = folder / "run.json"
    content = _content(path, MOST_SUMMARY_BYTES)
    try:
        written_as = _Header.model_validate_json(content).format
        if written_as > FORMAT:
            raise BadInput(f"{folder} was made by a newer release. Upgrade capsbench.")
        if written_as < _WITH_READINGS:
            raise BadInput(
                f"{folder} was made by a release before 0.3, and holds no readings. Run its suite "
                "again where it was trained, which writes them."
            )
        summary = Summary.model_validate_json(content)
    except ValidationError as error:
        fault = error.errors()[0]
        cause = f"{'.'.join(map(str, fault['loc']))} {fault['msg']}".strip()
        raise BadInput(f"{path} is damaged ({cause!a:.200}). Copy it again.") from None
    for number, trial in enumerate(summary.trials):
        if not (re.fullmatch("[0-9a-f]{32}", trial.weights) and _is_possible(trial.training)):
            raise BadInput(
                f"{path} is damaged (trials.{number} has impossible values). Copy it again."
            )
    return summary


def _is_possible(training: Training) -> bool:
    """Say whether a training's numbers are such that a report can show them."""
    history = training.history
    amounts = [x for x in training.model_dump().values() if isinstance(x, int | float)]
    amounts += [x for epoch in history for x in (epoch.epoch, epoch.validation_accuracy)]
    others = [x for epoch in history for x in (epoch.loss, epoch.coupling_entropy or 0)]
    return all(0 <= x < 1e30 for x in amounts) and all(map(math.isfinite, others))


def _content(path: Path, most: int) -> bytes:
    """Read a plain file. A pipe or a device would never end."""
    try:
        if not path.is_file():
            raise BadInput(f"{path} is not a plain file.")
        if (size := path.stat().st_size) > most:
            raise BadInput(f"{path} is past the limit of {most // 2**20:,} MiB for a reference.")
        with path.open("rb") as file:
            return file.read(size)
    except OSError as error:
        raise BadInput(f"{path}: can't be read ({error.strerror}).") from None
