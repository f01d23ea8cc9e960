"""The work that is timed: a step of training or inference on one batch of random images."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any, Literal, cast

import torch
from torch.utils.flop_counter import FlopCounterMode

from bench.tools.speed.textbook import Textbook
from bench.trial.process import computing, keep_freed_memory
from bench.trial.replay import Replay, replayable
from bench.trial.run import channels_last
from bench_models.capsnet import CapsNet
from bench_models.contract import Batch

Side = Literal["tuned", "textbook"]
SIDES: tuple[Side, Side] = ("tuned", "textbook")
CLASSES = 10


@dataclass(frozen=True)
class Setup:
    """Everything that the two sides have in common."""

    size: str
    canvas: int
    batch: int
    device: str
    threads: int
    keep_memory: bool

    def applied(self) -> AbstractContextManager[None]:
        """Apply a trial's settings. The choice of allocator lasts for the rest of the process."""
        if self.keep_memory:
            keep_freed_memory()
        return computing(self.threads)


class Workload:
    """One side's model, with the same data and optimizer as the other's."""

    def __init__(self, side: Side, setup: Setup) -> None:
        shape = (1, setup.canvas, setup.canvas)
        self.device = torch.device(setup.device)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)
            images = torch.rand(setup.batch, *shape)
            targets = torch.eye(CLASSES)[torch.randint(CLASSES, (setup.batch,))]
            self.model: CapsNet | Textbook = (
                CapsNet(shape, CLASSES, size=cast(Any, setup.size))
                if side == "tuned"
                else Textbook(shape, CLASSES, setup.size)
            )
        tuned_on_gpu = side == "tuned" and self.device.type == "cuda"
        if tuned_on_gpu:
            channels_last(self.model)
        self.model.to(self.device)
        replayed = tuned_on_gpu and replayable(())
        self.replay = Replay(torch.Generator(self.device)) if replayed else None
        self.batch = Batch(images.to(self.device), targets.to(self.device))
        # A small learning rate, or a side would memorise the batch and slow down on denormals.
        fused = self.device.type != "meta"
        weights = self.model.parameters()
        self.optimizer = torch.optim.Adam(weights, lr=1e-5, fused=fused, capturable=replayed)

    def train(self) -> None:
        if self.replay:  # as in a trial. The batch is always the same, so any tensor stands for it
            self.replay(lambda rows: self._step(), self.batch.targets)
        else:
            self._step()

    def _step(self) -> torch.Tensor:
        self.optimizer.zero_grad()
        (loss := self.model.loss(self.batch)).backward()
        self.optimizer.step()
        return loss.detach()

    def infer(self) -> None:
        with torch.inference_mode():
            self.model(self.batch.images)


def nominal_flops(setup: Setup) -> tuple[int, int]:
    """Count the FLOPs of a training step and of inference on the plain path."""
    work = Workload("tuned", replace(setup, device="meta"))
    with FlopCounterMode(display=False) as training:
        work.model.loss(work.batch).backward()
    with FlopCounterMode(display=False) as inference:
        work.model(work.batch.images)
    return training.get_total_flops(), inference.get_total_flops()
