"""Write learning curves for TensorBoard. The driver does it, so no worker needs the folder."""

from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from shutil import rmtree

from bench.cluster.driver import TrialEvent
from bench.errors import BadInput, unknown
from bench.names import folder_name
from bench.scoring.readings import Readings
from bench.store.summary import Epoch
from bench.trial.job import Checked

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
    written: dict[str, int] = {}
    for trial, event in events:
        if isinstance(event, Checked):
            _write(folder / LIVE_CURVES, trial.label, event.history, written.get(trial.label, 0))
            written[trial.label] = len(event.history)
        yield trial, event


def remove_live_curves(folder: Path) -> None:
    """Remove the curves of a run in progress, and their parent folder if it holds no others."""
    rmtree(folder / LIVE_CURVES, ignore_errors=True)
    if (folder / CURVES).is_dir() and not any((folder / CURVES).iterdir()):
        (folder / CURVES).rmdir()


def store_curves(readings: Readings, folder: Path) -> None:
    """Write the curve of every finished trial into the run folder, stored trials included."""
    for arm in readings.plan.arms.values():
        for trial in readings.trials(arm):
            _write(folder / CURVES, arm.label(trial.seed), trial.training.history)


def _write(folder: Path, label: str, history: Sequence[Epoch], written: int = 0) -> None:
    """Add the epochs after the first `written` to a trial's curve. A step is one validation."""
    from torch.utils.tensorboard import SummaryWriter

    place = folder / folder_name(label)
    if not written:
        rmtree(place, ignore_errors=True)
    if len(history) > written:
        with SummaryWriter(str(place)) as writer:
            for step, epoch in enumerate(history[written:], written + 1):
                for name, value in epoch.model_dump(exclude_none=True).items():
                    writer.add_scalar(name, value, step)
