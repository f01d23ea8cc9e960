"""A finished run, as Python sees it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from bench.errors import BadInput, unknown
from bench.store.answers import Answer, Comparison
from bench.store.examples import examples
from bench.store.metrics_file import with_level_names
from bench.store.run_folder import Run, read_run
from bench.store.summary import Failure, Summary, TrialInfo

if TYPE_CHECKING:
    from torch import nn


@dataclass(frozen=True)
class Result:
    folder: Path
    run: Run

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """The rows of `metrics.csv`."""
        return with_level_names(self.run.metrics, self.run.summary)

    @cached_property
    def answers(self) -> pd.DataFrame:
        """One row for each claim. A run of format 1 has none."""
        rows = [answer.model_dump() for answer in self.run.answers]
        return pd.DataFrame(rows, columns=[f for f in Answer.model_fields if f != "comparisons"])

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """One row for each comparison of each claim."""
        rows = [verdict.model_dump() for verdict in self.run.verdicts]
        return pd.DataFrame(rows, columns=list(Comparison.model_fields))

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

        return restore(self.folder, self.run.summary, self.trial(name, regime, seed))

    def trial(self, name: str, regime: str | None = None, seed: int | None = None) -> TrialInfo:
        """What the run says of one trial, named as for `model`."""
        run = self.run.summary
        name, regime = parted(run, name, regime)
        arms = [(t.model, t.regime) for t in run.trials]
        regime = regime or next((r for model, r in arms if model == name), run.regimes[0].name)
        trials = {f"{t.model}@{t.regime} seed {t.seed}": t for t in run.trials}
        if seed is None:
            finished = (t.seed for t in run.trials if (t.model, t.regime) == (name, regime))
            seed = min(finished, default=run.first_seed)
        if (wanted := f"{name}@{regime} seed {seed}") not in trials:
            raise BadInput(f"{self.folder}: {unknown('trial', wanted, trials)}")
        return trials[wanted]

    def examples(
        self,
        model: str | None = None,
        condition: str | None = None,
        *,
        regime: str | None = None,
        seed: int | None = None,
        level: float | str | None = None,
        metric: str | None = None,
    ) -> pd.DataFrame:
        """The values behind `metrics`, with `example` and its `label`. None keeps them all.

        They come from the store beside the run.
        """
        if model is not None:
            model, regime = parted(self.run.summary, model, regime)
        wanted: dict[str, object] = {"model": model, "regime": regime, "seed": seed}
        wanted |= {"condition": condition, "level": level, "metric": metric}
        return examples(self.folder, self.run, {k: v for k, v in wanted.items() if v is not None})


def parted(run: Summary, name: str, regime: str | None) -> tuple[str, str | None]:
    """`model@regime`, unless that is a model's own name."""
    if "@" in name and all(model.name != name for model in run.models):
        name, _, regime = name.rpartition("@")
    return name, regime


def load(run_dir: str | Path) -> Result:
    """Open a run folder. Needs neither torch nor the plug-ins that made it."""
    folder = Path(run_dir).expanduser()
    return Result(folder, read_run(folder))
