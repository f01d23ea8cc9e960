"""A run folder: all that a report needs, with no weights and no link to the store."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from io import StringIO
from pathlib import Path
from typing import Any

import pandas as pd

from bench.errors import BadInput
from bench.store.answers import Answer, Verdict
from bench.store.files import write_whole
from bench.store.migrations.folder import migrate
from bench.store.samples import SampleSet
from bench.store.summary import Summary

FORMAT = 3
COLUMNS = ["model", "regime", "seed", "condition", "level", "metric", "value"]
_TEXT = ["model", "regime", "condition", "metric"]
_TYPES = dict.fromkeys(_TEXT, "str") | {"seed": "int64", "level": "float64", "value": "float64"}


@dataclass(frozen=True)
class Run:
    summary: Summary
    verdicts: list[Verdict]
    metrics: pd.DataFrame  # COLUMNS
    samples: list[SampleSet]
    answers: list[Answer] = field(default_factory=list)  # none in a run of format 1


def spreadsheet_text(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return "'" + text if re.match(r"'*[=+\-@\t\r]", text) else text


def _plain_text(cell: str) -> str:
    return re.sub(r"^'(?='*[=+\-@\t\r])", "", cell)


def write_run(folder: Path, run: Run, suite_yaml: str) -> None:
    claims = [verdict.model_dump(mode="json") for verdict in run.verdicts]
    answers = [answer.model_dump(mode="json") for answer in run.answers]
    samples = [sample_set.model_dump(mode="json") for sample_set in run.samples]
    write_whole(folder / "suite.yaml", suite_yaml.encode())
    write_whole(folder / "metrics.csv", _metrics_csv(run.metrics).encode())
    _write_json(folder / "verdicts.json", {"answers": answers, "claims": claims}, indent=2)
    _write_json(folder / "exhibits.json", {"exhibits": samples}, indent=None)
    _write_json(folder / "run.json", run.summary.model_dump(mode="json"), indent=None)


def read_summary(folder: Path) -> Summary:
    return read_run(folder).summary


def read_run(folder: Path) -> Run:
    if not (folder / "run.json").is_file():
        inside = sorted(str(path.parent) for path in folder.glob("*/**/run.json"))[:5]
        hint = f"Try {', '.join(inside)}" if inside else "`bench run` writes OUT/SUITE/PROFILE"
        raise BadInput(f"{folder}: not a run folder, as it has no run.json. {hint}.")
    run, verdicts, exhibits = (
        _read_json(folder / name) for name in ("run.json", "verdicts.json", "exhibits.json")
    )
    with _reading(folder / "run.json"):
        migrate(run, verdicts, exhibits)
        summary = Summary.model_validate(run)
    with _reading(folder / "verdicts.json"):
        claims = [Verdict.model_validate(claim) for claim in verdicts["claims"]]
        answers = [Answer.model_validate(answer) for answer in verdicts["answers"]]
    with _reading(folder / "exhibits.json"):
        samples = [SampleSet.model_validate(exhibit) for exhibit in exhibits["exhibits"]]
    return Run(summary, claims, _read_metrics(folder / "metrics.csv", summary), samples, answers)


def metrics_frame(rows: list[tuple[str, str, int, str, float, str, float]]) -> pd.DataFrame:
    return pd.DataFrame(sorted(rows), columns=COLUMNS).astype(_TYPES)


def _metrics_csv(metrics: pd.DataFrame) -> str:
    text = StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(COLUMNS)
    for row in metrics.itertuples(index=False):
        writer.writerow(spreadsheet_text(x) if isinstance(x, str) else f"{x:.10g}" for x in row)
    return text.getvalue()


def _read_metrics(path: Path, summary: Summary) -> pd.DataFrame:
    with _reading(path):
        metrics = pd.read_csv(path, dtype=str, keep_default_na=False)[COLUMNS]
        metrics[_TEXT] = metrics[_TEXT].map(_plain_text)
        metrics = metrics.astype(_TYPES)
        _require_whole(metrics, summary)
        return metrics


def _require_whole(metrics: pd.DataFrame, summary: Summary) -> None:
    """A file that is cut short, even inside its last number, no longer agrees with run.json."""
    trials = Counter((trial.model, trial.regime) for trial in summary.trials)
    counts = [cell.seeds or trials[cell.model, cell.regime] for cell in summary.cells]
    if len(metrics) != sum(counts):
        raise ValueError(f"it has {len(metrics):,} rows, where run.json counts {sum(counts):,}")
    total = sum(count * cell.mean for count, cell in zip(counts, summary.cells, strict=True))
    rounding = 1e-3 + 1e-9 * metrics["value"].abs().sum()  # the file keeps ten figures
    if not abs(metrics["value"].sum(skipna=False) - total) < rounding:
        raise ValueError("its values are not those that run.json has the means of")


def _write_json(path: Path, content: dict[str, Any], indent: int | None) -> None:
    content = {"format": FORMAT, **content}
    text = json.dumps(content, indent=indent, ensure_ascii=False, allow_nan=False)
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
        cause = str(error).splitlines()[0]
        raise BadInput(f"{path}: can't be read ({cause}). `bench run` writes it again.") from None
