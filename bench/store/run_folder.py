"""Write and read a run folder's results: all that a report needs, and no weights."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from bench.errors import BadInput
from bench.store.answers import Answer, Comparison
from bench.store.files import write_whole
from bench.store.metrics_file import metrics_csv, read_metrics
from bench.store.migrations.folder import migrate, with_exact_levels
from bench.store.replacing import keep_first_account, recover
from bench.store.samples import SampleSet
from bench.store.summary import Summary

FORMAT = 3


@dataclass(frozen=True)
class Run:
    """The results in a run folder."""

    summary: Summary
    """The contents of `run.json`."""
    verdicts: list[Comparison]
    """Every comparison of every claim."""
    metrics: pd.DataFrame
    """The rows of `metrics.csv`."""
    samples: list[SampleSet]
    """The images that the report shows."""
    answers: list[Answer] = field(default_factory=list)
    """One for each claim. A run of format 1 has none."""


def write_run(folder: Path, run: Run, suite_yaml: str) -> None:
    """Write the files that `read_run` reads, and the resolved suite."""
    write_whole(folder / "suite.yaml", suite_yaml.encode())
    write_whole(folder / "metrics.csv", metrics_csv(run.metrics, run.summary).encode())
    _write_json(
        folder / "verdicts.json", {"answers": run.answers, "claims": run.verdicts}, indent=2
    )
    _write_json(folder / "exhibits.json", {"exhibits": run.samples})
    _write_json(folder / "run.json", run.summary.model_dump(mode="json"))
    keep_first_account(folder)


def read_run(folder: Path) -> Run:
    """Read a run folder of any format up to today's. This runs none of its code."""
    with _reading(folder):
        recover(folder)
    if not (folder / "run.json").is_file():
        inside = sorted(str(path.parent) for path in folder.glob("*/**/run.json"))[:5]
        hint = f"Try {', '.join(inside)}" if inside else "`bench run` writes OUT/SUITE/PROFILE"
        raise BadInput(f"{folder}: not a run folder, as it has no run.json. {hint}.")
    run, verdicts, exhibits = (
        _read_json(folder / name) for name in ("run.json", "verdicts.json", "exhibits.json")
    )
    with _reading(folder / "run.json"):
        migrate(run, verdicts)
        summary = Summary.model_validate(run)
    with _reading(folder / "verdicts.json"):
        claims = [Comparison.model_validate(claim) for claim in verdicts["claims"]]
        answers = [
            Answer(**answer, comparisons=[claim for claim in claims if claim.claim == answer["id"]])
            for answer in verdicts["answers"]
        ]
    with _reading(folder / "exhibits.json"):
        samples = [SampleSet.model_validate(exhibit) for exhibit in exhibits["exhibits"]]
    with _reading(folder / "metrics.csv"):
        metrics = with_exact_levels(read_metrics(folder / "metrics.csv", summary), run)
    return Run(summary, claims, metrics, samples, answers)


def _write_json(path: Path, content: dict[str, Any], indent: int | None = None) -> None:
    text = json.dumps(
        {"format": FORMAT, **content},
        indent=indent,
        ensure_ascii=False,
        allow_nan=False,
        default=lambda record: record.model_dump(mode="json"),
    )
    write_whole(path, (text + "\n").encode())


def _read_json(path: Path) -> dict[str, Any]:
    with _reading(path):
        content: dict[str, Any] = json.loads(path.read_bytes())
        if content["format"] > FORMAT:
            raise BadInput(
                f"{path}: format {content['format']} is newer than this release reads "
                f"({FORMAT}). Upgrade capsbench."
            )
        return content


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    """Report any error in the block as damage to this file."""
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError) as error:
        cause = ": ".join(str(error).splitlines()[:2])  # pydantic names the field on line two
        raise BadInput(f"{path}: can't be read ({cause}). `bench run` writes it again.") from None
