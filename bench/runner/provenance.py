"""Find out where a run comes from: the time, the commits, the data and the processor."""

import re
import subprocess
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import torch

from bench.plan.trials import Plan
from bench.store.provenance import (
    ArmFingerprint,
    Checksums,
    CodeVersion,
    Commit,
    Processor,
    Provenance,
    ReferenceInfo,
)
from bench.suite.choices import choices_path
from bench.suite.shipped import shipped_parents
from bench.trial.devices import device_name, installed

_VECTOR_FEATURE = re.compile(r"\b(?:sse4|avx|amx|fma|f16c|asimd|sve|bf16|i8mm)\w*")


def provenance_of(
    plan: Plan, files: Sequence[Path], references: Sequence[ReferenceInfo] = ()
) -> Provenance:
    """Describe a run that starts now. `files` are the suite's parents and, last, its own file."""
    data = {
        arm.regime: Checksums(
            train=arm.data.training_digest,
            test=arm.data.test.digest,
            others=sorted(split.digest for split in (arm.data.twins | arm.data.others).values()),
        )
        for arm in plan.arms.values()
    }
    return Provenance(
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        code=code_version(Path(__file__).resolve().parents[1]),
        suite=suite_commit(files),
        data=data,
        processor=_processor(),
        references=list(references),
        fingerprints=[
            ArmFingerprint(model=arm.model, regime=arm.regime, values=arm.spec.fingerprint)
            for arm in plan.arms.values()
            if arm.spec.fingerprint is not None
        ],
    )


def code_version(package: Path) -> CodeVersion:
    """Return the version, with the commit if the folder `package` is at the top of a checkout.

    A virtual environment often lies inside the user's own repository, whose commit says nothing
    about this code.
    """
    root, version = package.parent, installed("capsbench")
    if _repository(root) != root or not _git(root, "ls-files", "--", f"{package.name}/__init__.py"):
        return CodeVersion(version=version)
    changes = _git(root, "status", "--porcelain", "-uall", "--", package.name, "models")
    commit = _git(root, "rev-parse", "HEAD") or None
    return CodeVersion(version=version, commit=commit, modified=bool(changes))


def suite_commit(files: Sequence[Path]) -> Commit:
    """Return the last commit that changed a suite, its parents or their saved choices."""
    files = [file.resolve() for file in files]
    root = _repository(files[-1].parent)
    if root is None or not _git(root, "ls-files", "--", files[-1]):
        return Commit()
    # A shipped parent that is not in the same repository counts as a part of the code.
    shipped = {path.resolve() for path in shipped_parents().values()}
    files = [file for file in files if file not in shipped or _git(root, "ls-files", "--", file)]
    inside = [path for f in files if f.is_relative_to(root) for path in (f, choices_path(f))]
    changes = _git(root, "status", "--porcelain", "-uall", "--ignored", "--", *inside)
    return Commit(
        commit=_git(root, "log", "-1", "--format=%H", "--", *inside) or None,
        modified=bool(changes) or not all(file.is_relative_to(root) for file in files),
    )


def _repository(folder: Path) -> Path | None:
    top = _git(folder, "rev-parse", "--show-toplevel")
    return Path(top).resolve() if top else None


def _git(folder: Path, *arguments: str | Path) -> str:
    """Return what a git command prints, or nothing if it fails or git is not installed."""
    command = ["git", "--no-optional-locks", "--literal-pathspecs", "-C", folder, *arguments]
    try:
        done = subprocess.run(command, capture_output=True, check=True, timeout=30)
    except (OSError, subprocess.SubprocessError):
        return ""
    return done.stdout.decode(errors="surrogateescape").strip()


def _processor() -> Processor:
    cpuinfo = Path("/proc/cpuinfo")
    features = set(_VECTOR_FEATURE.findall(cpuinfo.read_text())) if cpuinfo.exists() else set()
    features = features or {torch.backends.cpu.get_cpu_capability().lower()}
    return Processor(name=device_name(torch.device("cpu")), features=sorted(features))
