"""A finished run, as Python sees it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from bench.errors import BadInput, unknown
from bench.refs.objects import PythonObject
from bench.report.sentences import worded
from bench.scoring.judge import judged
from bench.store.answers import Answer, Comparison
from bench.store.metrics_file import with_level_names
from bench.store.readings_file import MissingReadings, examples, open_readings
from bench.store.run_folder import Run, read_run
from bench.store.summary import Failure, Summary, TrialInfo

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from torch import nn


@dataclass(frozen=True)
class Result:
    """The results in a run folder, which `bench.run` and `bench.load` return."""

    folder: Path
    run: Run = field(repr=False)
    objects: tuple[PythonObject, ...] = field(default=(), repr=False, compare=False)
    """The models' classes and options that the suite gave as Python objects."""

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
        """The trials and tests that failed."""
        return self.run.summary.failures

    @property
    def report(self) -> Path:
        """The path of `report.html`."""
        return self.folder / "report.html"

    @cached_property
    def figures(self) -> list[str]:
        """The names of the report's figures."""
        from bench.report import notebook

        return list(notebook.charts(self.run))

    def figure(self, name: str) -> "Figure":
        """Draw one of `figures` as a matplotlib figure, which you can change and save."""
        from bench.report import notebook

        return notebook.figure(self.run, name)

    def _repr_html_(self) -> str:
        from bench.report import notebook

        return notebook.answers_html(self.run)

    def model(self, name: str, regime: str | None = None, seed: int | None = None) -> "nn.Module":
        """Return a trained model on the CPU, in eval mode. `name` may be `model@regime`.

        `seed` defaults to the first one that finished. The model takes images on the suite's
        canvas. Its weights come from the store beside the run.
        """
        from bench.runner.restore import restore

        return restore(self.folder, self.run.summary, self.trial(name, regime, seed), self.objects)

    def trial(self, name: str, regime: str | None = None, seed: int | None = None) -> TrialInfo:
        """Return what the run recorded about one trial. The arguments are those of `model`."""
        run = self.run.summary
        name, regime = _model_and_regime(run, name, regime)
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
        """Return the values behind `metrics`, with a row for each test example.

        Each argument that is given keeps only the matching rows. `level` may be a level's name.
        """
        if model is not None:
            model, regime = _model_and_regime(self.run.summary, model, regime)
        wanted: dict[str, object] = {"model": model, "regime": regime, "seed": seed}
        wanted |= {"condition": condition, "level": level, "metric": metric}
        return examples(self.folder, self.run, {k: v for k, v in wanted.items() if v is not None})

    def rescore(self) -> "Result":
        """Return this result with its answers computed again by today's rule. No file changes.

        It uses the per-example readings or, if they were left out of the folder, the variance
        components. The answers of earlier releases are returned as they are.
        """
        with open_readings(self.folder, self.run.summary) as readings:
            try:
                answers = [worded(judged(answer, readings.scores)) for answer in self.run.answers]
            except MissingReadings:
                if readings.archive:
                    raise
                answers = [worded(judged(answer)) for answer in self.run.answers]
        verdicts = [c for answer in answers for c in answer.comparisons] or self.run.verdicts
        return replace(self, run=replace(self.run, answers=answers, verdicts=verdicts))


def _model_and_regime(run: Summary, name: str, regime: str | None) -> tuple[str, str | None]:
    """Split `model@regime`, unless that is a model's own name."""
    if "@" in name and all(model.name != name for model in run.models):
        name, _, regime = name.rpartition("@")
    return name, regime


def load(run_dir: str | Path) -> Result:
    """Open a run folder. This needs neither torch nor the plug-ins that made it."""
    folder = Path(run_dir).expanduser()
    return Result(folder, read_run(folder))
