"""Write learning curves for TensorBoard. The driver does it, so no worker needs the folder."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from shutil import rmtree

from bench.cluster.driver import TrialEvent
from bench.errors import BadInput, unknown
from bench.names import folder_name
from bench.scoring.readings import Readings
from bench.store.summary import Epoch
from bench.trial.job import Checked, Failed, Finished

LOGS = ("tensorboard",)
CURVES = Path("tensorboard")  # inside a run folder
LIVE_CURVES = CURVES / "running"  # apart from the curves of the run that is still in the folder


def require_log(log: str | None) -> None:
    """Raise BadInput if `--log` names something unknown, or something that is not installed."""
    if log is not None and log.lower() not in LOGS:
        raise BadInput(f"--log: {unknown('log', log, LOGS)}")
    if log and not find_spec("tensorboard"):
        raise BadInput("--log tensorboard needs an extra: pip install 'capsbench[tensorboard]'.")


def with_live_curves(events: Iterable[TrialEvent], folder: Path) -> Iterator[TrialEvent]:
    """Pass the events on, and add each new epoch to its trial's curve in the run folder."""
    curves: dict[str, _Curve] = {}  # of the trials that are running, by label
    try:
        for trial, event in events:
            if isinstance(event, Checked):
                if trial.label not in curves:
                    curves[trial.label] = _Curve(folder / LIVE_CURVES, trial.label)
                curves[trial.label].extend(event.history)
            elif isinstance(event, Finished | Failed) and trial.label in curves:
                curves.pop(trial.label).close()
            yield trial, event
    finally:
        for curve in curves.values():
            curve.close()


def remove_live_curves(folder: Path) -> None:
    """Remove the curves of a run in progress, and their parent folder if it holds no others."""
    rmtree(folder / LIVE_CURVES, ignore_errors=True)
    if (folder / CURVES).is_dir() and not any((folder / CURVES).iterdir()):
        (folder / CURVES).rmdir()


def store_curves(readings: Readings, folder: Path) -> None:
    """Write the curve of every finished trial into the run folder, stored trials included."""
    for arm in readings.plan.arms.values():
        for trial in readings.trials(arm):
            with closing(_Curve(folder / CURVES, arm.label(trial.seed))) as curve:
                curve.extend(trial.training.history)


class _Curve:
    """One trial's curve, in a folder of its own. A step is one validation, usually an epoch."""

    def __init__(self, folder: Path, label: str) -> None:
        from torch.utils.tensorboard import SummaryWriter

        rmtree(folder / folder_name(label), ignore_errors=True)  # left by a stopped run
        self._writer, self._steps = SummaryWriter(str(folder / folder_name(label))), 0

    def extend(self, history: Sequence[Epoch]) -> None:
        for epoch in history[self._steps :]:
            self._steps += 1
            for name, value in epoch.model_dump(exclude_none=True).items():
                self._writer.add_scalar(name, value, self._steps)
        self._writer.flush()

    def close(self) -> None:
        self._writer.close()
