"""A finished run, as Python sees it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from bench.store.run_folder import Run, read_run
from bench.store.summary import Answer, Failure, Verdict

if TYPE_CHECKING:
    from torch import nn


@dataclass(frozen=True)
class Result:
    folder: Path
    run: Run

    @property
    def metrics(self) -> pd.DataFrame:
        """The rows of `metrics.csv`."""
        return self.run.metrics

    @cached_property
    def answers(self) -> pd.DataFrame:
        """One row for each claim. A run of format 1 has none."""
        rows = [answer.model_dump() for answer in self.run.answers]
        return pd.DataFrame(rows, columns=list(Answer.model_fields))

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """One row for each comparison of each claim."""
        rows = [verdict.model_dump() for verdict in self.run.verdicts]
        return pd.DataFrame(rows, columns=list(Verdict.model_fields))

    @property
    def failures(self) -> list[Failure]:
        return self.run.summary.failures

    @property
    def report(self) -> Path:
        return self.folder / "report.html"

    def model(self, name: str, regime: str | None = None, seed: int | None = None) -> "nn.Module":
        """A trained model on the CPU, in eval mode. `name` may be `model@regime`.

        Without `seed`, it is the run's first. It takes images on the suite's canvas. The weights
        come from the store beside the run.
        """
        from bench.runner.restore import restore

        return restore(self.folder, self.run.summary, name, regime, seed)


def load(run_dir: str | Path) -> Result:
    """Open a run folder. Needs neither torch nor the plug-ins that made it."""
    folder = Path(run_dir).expanduser()
    return Result(folder, read_run(folder))
