"""The training loop.

The learning rate is a function of the step, and all random state a function of the seed and the
epoch. So the weights, the optimizer's state and the epoch are enough to resume exactly.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import torch
from torch import Tensor, nn

from bench.data.dataset import Dataset
from bench.data.views import Augmentation, seed_for
from bench.store.records import Record
from bench.store.summary import Epoch
from bench.trial.batches import Batches
from bench.trial.isolation import seed_everything
from bench.trial.job import TrainingSpec
from bench.trial.model import Objective, TrialError
from bench.trial.optimizers import lr_multiplier, optimizer_for, set_lr
from bench.trial.process import autocast_to, products_in
from bench.trial.ranks import Ranks
from bench.trial.replay import Replay, replayable
from bench.trial.state import load_moments, load_weights, moments_of, weights_of
from bench.trial.validation import validate
from bench_models.contract import Batch

CHECKS_TO_STOP = 8  # validations an epoch, when the recipe has `stop_at`


@dataclass
class Trainer:
    """Trains one model, an epoch at a time."""

    model: nn.Module
    spec: TrainingSpec
    data: Dataset
    seed: int
    device: torch.device
    ranks: Ranks

    def __post_init__(self) -> None:
        recipe, train = self.spec.recipe, self.data.train
        self.history: list[Epoch] = []
        self.images_seen = 0
        self.examples = max(round(recipe.fraction * len(train)), 1)
        images = torch.tensor(train.training_images[: self.examples], device=self.device)
        multi_hot = train[: self.examples].targets(len(self.data.info.classes))
        targets = torch.tensor(multi_hot, dtype=torch.float32, device=self.device)
        # Batch normalisation can't train on one image: a last batch, or a rank's share of one.
        self.paired = any(
            isinstance(m, nn.modules.batchnorm._BatchNorm) for m in self.model.modules()
        )
        self.length = len(train) - (self.paired and len(train) % recipe.batch_size == 1)
        self.steps_an_epoch = math.ceil(self.length / recipe.batch_size)
        self.augment = Augmentation(self.spec.augment, train.background, self.model)
        sides = self.data.info.image_shape[1:]
        self.batches = Batches(images, targets, sides, self.spec.augment, self.augment)
        self.progress = torch.zeros((), device=self.device)
        self.objective = self.ranks.wrap(Objective(self.model))
        self.replayed = (
            self.device.type == "cuda" and self.ranks.size == 1 and replayable(self.spec.refs())
        )
        self.optimizer = optimizer_for(
            self.model.parameters(), recipe, self.device, replayed=self.replayed
        )

    @cached_property
    def _replay(self) -> Replay:
        return Replay(torch.Generator(self.device))

    @property
    def finished(self) -> bool:
        recipe, last = self.spec.recipe, self.history[-1] if self.history else None
        reached = last and recipe.stop_at and last.validation_accuracy >= recipe.stop_at
        return bool(reached) or self.epochs_done >= recipe.epochs

    @property
    def epochs_done(self) -> int:
        return int(self.history[-1].epoch) if self.history else 0

    def epoch(self) -> Iterator[float]:
        """Train for one epoch, or until `stop_at`. After each step, yield the epochs done."""
        recipe, epoch, steps = self.spec.recipe, self.epochs_done, self.steps_an_epoch
        seed_everything("model", self.seed, epoch, self.ranks.rank)
        generator = self._replay.generator.manual_seed(seed_for("data", self.seed, epoch))
        step, order = partial(self.step, generator=generator), self._order(generator)
        batches = self.batches.each(order, recipe.batch_size, generator)
        checks = CHECKS_TO_STOP if recipe.stop_at else 1
        losses = []
        self.model.train()
        for done, rows in enumerate(order.split(recipe.batch_size), 1):
            share = lr_multiplier(recipe.schedule, epoch * steps + done - 1, steps, recipe.epochs)
            set_lr(self.optimizer, recipe.lr * share)
            self.progress.fill_((epoch * steps + done - 1) / (steps * recipe.epochs))
            losses.append(self._replay(step, rows) if self.replayed else self._learn(next(batches)))
            self.images_seen += len(rows)
            if done * checks // steps > (done - 1) * checks // steps:
                self._check(epoch + done / steps, losses)
                losses = []
                if self.finished:
                    return
            yield epoch + done / steps

    def step(self, rows: Tensor, generator: torch.Generator) -> Tensor:
        """Take one step of the optimizer and return its loss, without waiting for the device."""
        return self._learn(self.batches.one(rows, generator))

    def _learn(self, whole: Batch) -> Tensor:
        batch, weight = self.ranks.share(whole, paired=self.paired)
        precision = self.spec.recipe.precision
        self.optimizer.zero_grad()
        with products_in(precision):
            with autocast_to(precision, self.device):
                loss: Tensor = self.objective(replace(batch, progress=self.progress)) * weight
            loss.backward()
        if self.spec.recipe.clip:
            nn.utils.clip_grad_norm_(self.model.parameters(), self.spec.recipe.clip)
        self.optimizer.step()
        return loss.detach()

    def _order(self, generator: torch.Generator) -> Tensor:
        """Shuffle an epoch's rows. A `fraction` of the data is repeated, for as many steps."""
        passes = range(math.ceil(self.length / self.examples))
        shuffles = [
            torch.randperm(self.examples, generator=generator, device=self.device) for _ in passes
        ]
        return torch.cat(shuffles)[: self.length]

    def _check(self, epoch: float, losses: list[Tensor]) -> None:
        loss = self.ranks.mean(torch.stack(losses).float().mean())
        if not math.isfinite(loss):
            raise TrialError(
                f"the loss reached {'NaN' if math.isnan(loss) else 'infinity'} in epoch "
                f"{math.ceil(epoch)}; a lower train.lr may help"
            )
        recipe = self.spec.recipe
        augment = self.augment if recipe.validate_on == "augmented" else None
        with products_in(recipe.precision), autocast_to(recipe.precision, self.device):
            found = validate(self.model, self.data, self.device, augment)
        self.history.append(
            Epoch(
                epoch=epoch,
                loss=loss,
                validation_accuracy=self.ranks.leaders(found.accuracy, self.device),
                coupling_entropy=found.coupling_entropy,
            )
        )
        self.model.train()

    def checkpoint(self, seconds: float) -> Record:
        history = [entry.model_dump() for entry in self.history]
        info = {"history": history, "images_seen": self.images_seen, "seconds": seconds}
        return Record(info, weights_of(self.model) | moments_of(self.optimizer))

    def resume(self, checkpoint: Record) -> None:
        load_weights(self.model, checkpoint.arrays)
        load_moments(self.optimizer, checkpoint.arrays)
        self.history = [Epoch(**entry) for entry in checkpoint.info["history"]]
        self.images_seen = checkpoint.info["images_seen"]
