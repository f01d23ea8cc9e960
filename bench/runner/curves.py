"""Learning curves for TensorBoard. The driver writes them, so no worker needs the folder."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from bench.errors import BadInput, unknown
from bench.names import folder_name
from bench.store.summary import Epoch

LOGS = ("tensorboard",)


def require_log(log: str | None) -> None:
    if log is not None and log.lower() not in LOGS:
        raise BadInput(f"--log: {unknown('log', log, LOGS)}")
    if log and not find_spec("tensorboard"):
        raise BadInput("--log tensorboard needs an extra: pip install 'capsbench[tensorboard]'.")


@dataclass
class Curves:
    """A folder for each trial. The step counts validations, which are epochs but for `stop_at`."""

    folder: Path
    _writers: dict[str, Any] = field(default_factory=dict)
    _written: dict[str, int] = field(default_factory=dict)

    def update(self, label: str, history: Sequence[Epoch]) -> None:
        from torch.utils.tensorboard import SummaryWriter

        done, place = self._written.get(label, 0), self.folder / folder_name(label)
        if len(history) <= done:
            return
        for old in () if done else place.glob("events.out.tfevents.*"):  # of an earlier run
            old.unlink()
        if label not in self._writers:
            self._writers[label] = SummaryWriter(str(place))
        for step, epoch in enumerate(history[done:], done + 1):
            for name, value in epoch.model_dump(exclude_none=True).items():
                self._writers[label].add_scalar(name, value, step)
        self._writers[label].flush()
        self._written[label] = len(history)

    def end(self, label: str) -> None:
        if label in self._writers:
            self._writers.pop(label).close()

    def close(self) -> None:
        for label in [*self._writers]:
            self.end(label)
