"""Run one job as a stream of events. The same code runs inline and under Ray."""

import math
import os
import socket
import time
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import chdir, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import gettempdir
from typing import Any

import torch
from numpy.typing import NDArray
from torch import nn

from bench.data.dataset import Dataset, Subset
from bench.data.views import View
from bench.errors import BadInput
from bench.refs.importer import import_code, users_traceback
from bench.refs.ref import Ref
from bench.store.records import Record, digest, digest_arrays
from bench.store.summary import Training
from bench.trial.cost import Cost, cost_of
from bench.trial.devices import device_name, is_out_of_memory
from bench.trial.evaluation import Evaluation
from bench.trial.faults import LOSES_STATE, for_measuring, scores_differ
from bench.trial.fingerprint import probe_batch, require_same_model
from bench.trial.isolation import isolated
from bench.trial.job import (
    Checked,
    Event,
    Failed,
    Finished,
    Job,
    Keep,
    Progress,
    Test,
    Unmeasured,
    Warned,
    by_view,
    passes,
)
from bench.trial.model import LOST_MARGIN_LOSS, TrialError, build, loses_margin_loss, own_loss
from bench.trial.normalised import Normalised
from bench.trial.process import computing
from bench.trial.ranks import Ranks
from bench.trial.state import weights_of, with_weights
from bench.trial.train import Trainer
from bench.trial.validation import validate
from bench.trial.weights import renamed_for
from bench_models.backbones import is_pretrained

TICK = 1.0  # seconds between two reports of progress
GPU_SPACING = 30.0  # seconds between checkpoints on a GPU, where one takes longer than an epoch
SURROGATE_SEED = -1
_costs: dict[str, Cost] = {}
_surrogates: dict[str, Record] = {}


@dataclass(frozen=True)
class Place:
    """Where a job runs."""

    device: torch.device
    threads: int = 1
    gpus: tuple[str, ...] = ()
    ranks: Ranks = field(default_factory=Ranks)


def run_job(job: Job, datasets: Sequence[Dataset], place: Place) -> Iterator[Event]:
    """Train and measure one trial, and yield its events. The last is Finished or Failed.

    A fault in the user's code is an event, never an exception. The datasets are those of the
    job's tests, and all have the same training images.
    """
    end: Event = Finished()
    has_plugin = any(ref.has_plugin for ref in job.refs())
    try:
        moved = (
            chdir(job.folder) if has_plugin and os.access(job.folder, os.X_OK) else nullcontext()
        )
        with computing(place.threads), moved:
            yield from _Run(job, datasets, place).events()
    except (Exception, SystemExit) as error:
        end = _failure(error, place.ranks)
    yield end  # only now: the traceback held the model, and with it the GPU's memory


def _failure(error: BaseException, ranks: Ranks) -> Failed:
    if isinstance(error, TrialError | BadInput):
        return Failed(str(error))
    failed = Failed(f"{type(error).__name__}: {error}".splitlines()[0], users_traceback(error))
    if is_out_of_memory(error):
        return replace(failed, kind="memory")
    return replace(failed, kind="peer") if ranks.lost_a_peer(error) else failed


def training_share(job: Job, data: Dataset) -> float:
    """Estimate training's share of the job's time. A training image costs three test images."""
    training = 0 if job.trained else 3 * job.spec.recipe.epochs * len(data.train)
    return training / max(training + passes(job.tests) * len(data.test), 1)


class _Run:
    def __init__(self, job: Job, datasets: Sequence[Dataset], place: Place) -> None:
        self.job, self.data, self.place = job, datasets[0], place
        self.datasets = {data.digest: data for data in datasets}
        self.share = training_share(job, self.data)
        self.unchanged: dict[tuple[str, str | None], Evaluation] = {}  # by dataset and test set
        self.ticked = time.monotonic()
        # Processor time doesn't count the time that other programs took from a lone thread.
        alone = place.device.type == "cpu" and place.threads == place.ranks.size == 1
        self.clock = time.process_time if alone else time.perf_counter

    def events(self) -> Iterator[Event]:
        job = self.job
        yield Progress(0, "starting")
        if job.spec.fingerprint and job.spec.model.has_plugin:
            require_same_model(job.spec.fingerprint, job.spec.model, self.data.info)
        trained = job.trained
        if trained:
            model = self.build(trained.arrays)
        else:
            model = self.build(job.given, from_file=True)
            with self.place.ranks.joined(self.place.device, Path(gettempdir())):
                trained = yield from self.train(model)
            if self.place.ranks.rank > 0:
                return
            if job.spec.model.has_plugin:  # measure what a later job would load, and nothing more
                model, in_memory = self.build(trained.arrays), model
                images = View().chunk(self.data, 0, self.data.test[:8]).images
                if scores_differ(in_memory, model, images.to(self.place.device)):
                    raise TrialError(f"it {LOSES_STATE}")
            yield Keep("trained", {job.key: trained})
        yield from self.measure(self.for_measuring(model), trained)

    def for_measuring(self, model: nn.Module) -> nn.Module:
        model.eval()
        if self.job.spec.model.is_builtin:
            return model
        return for_measuring(model, probe_batch(self.data.info).images.to(self.place.device))

    def build(
        self, weights: Mapping[str, NDArray[Any]] | None = None, *, from_file: bool = False
    ) -> nn.Module:
        """Build the model from the trial's seed, load any weights, and move it to the device."""
        for ref in self.job.refs():  # first, since a file may set or use a seed as it is imported
            import_code(ref.code)
        spec = self.job.spec
        model = build(spec.model, self.data, spec.normalisation, self.job.seed)
        if weights is not None and from_file:
            network = model.network if isinstance(model, Normalised) else model
            weights = renamed_for(network, weights, len(self.data.info.classes))
        if weights is not None:
            model = with_weights(model, weights, self.data.info.image_shape)
        return placed(model, spec.model, self.place.device)

    def cost(self, model: nn.Module) -> Cost:
        spec, info = self.job.spec, self.data.info
        key = digest(spec.model.identity, spec.fingerprint, info.image_shape, len(info.classes))
        if key not in _costs:
            _costs[key] = cost_of(model, spec.model.bind(), info, self.place.device)
        return _costs[key]

    def train(self, model: nn.Module) -> Generator[Event, None, Record]:
        """Train the model if it needs training, and return the record of its weights."""
        job, place = self.job, self.place
        trainer, seconds, warnings, accuracy = None, 0.0, [], 0.0
        if job.spec.recipe.epochs and any(p.requires_grad for p in model.parameters()):
            if loses_margin_loss(model):
                warnings.append(LOST_MARGIN_LOSS)
                yield Warned(LOST_MARGIN_LOSS)
            trainer = Trainer(model, job.spec, self.data, job.seed, place.device, place.ranks)
            seconds = yield from self.epochs(trainer)
            accuracy = trainer.history[-1].validation_accuracy
        elif len(self.data.validation):
            with isolated(model):
                accuracy = validate(model, self.data, place.device).accuracy
        cost = self.cost(model)
        training = Training(
            history=trainer.history if trainer else [],
            validation_accuracy=accuracy,
            parameters=cost.parameters,
            decoder_parameters=cost.decoder_parameters,
            flops=cost.flops,
            training_flops=cost.training_flops * trainer.images_seen if trainer else 0,
            examples=trainer.examples if trainer else 0,
            seconds=seconds,
            device=device_name(place.device),
            gpus=list(place.gpus),
            host=socket.gethostname(),
            torch=torch.__version__,
            own_loss=own_loss(model) is not None,
            pretrained=is_pretrained(model),
            warnings=warnings,
        )
        weights = weights_of(model)
        info = {"training": training.model_dump(), "weights": digest_arrays(weights)}
        return Record(info | {"fingerprint": job.spec.fingerprint}, weights)

    def epochs(self, trainer: Trainer) -> Generator[Event, None, float]:
        job, leader = self.job, self.place.ranks.rank == 0
        epochs, start = job.spec.recipe.epochs, self.clock()
        if job.checkpoint:
            trainer.resume(job.checkpoint)
            start -= job.checkpoint.info["seconds"]
        spacing, kept = GPU_SPACING if self.place.device.type == "cuda" else 0, -math.inf
        while not trainer.finished:
            doing = f"epoch {trainer.epochs_done + 1}/{epochs}"
            checks = len(trainer.history)
            for done in chain(trainer.epoch(), [None]):  # `stop_at` ends it between two steps
                if leader and len(trainer.history) > checks:
                    checks = len(trainer.history)
                    yield Checked(tuple(trainer.history))
                if leader and done is not None and self.due():
                    accuracy = trainer.history[-1].validation_accuracy if trainer.history else None
                    yield Progress(self.share * done / epochs, doing, accuracy)
            if leader and not trainer.finished and time.monotonic() - kept >= spacing:
                yield Keep("checkpoint", {job.key: trainer.checkpoint(self.clock() - start)})
                kept = time.monotonic()
        return self.clock() - start

    def measure(self, model: nn.Module, trained: Record) -> Iterator[Event]:
        records: dict[str, Record] = {}
        accuracy, tests = trained.info["training"]["validation_accuracy"], self.job.tests
        count, surrogate = 0, None
        if any(test.view.transfer for test in tests) and not self.job.imported:
            surrogate = yield from self.surrogate()
        for group in by_view(tests):  # its measures share one pass of the model
            evaluation = self.evaluation(model, group[0], surrogate)
            for test in group:
                count += 1
                key = test.key(self.job.key, trained.info["weights"])
                try:
                    records[key] = test.taker.read(evaluation).to_record()
                    records[key].info["fingerprint"] = test.fingerprint
                except (Exception, SystemExit) as error:
                    if is_out_of_memory(error):  # the whole job may be tried again
                        raise
                    yield Unmeasured(test.identity, _failure(error, self.place.ranks))
                if self.due():
                    yield Keep("measured", records)
                    done = self.share + (1 - self.share) * count / len(tests)
                    yield Progress(done, "measuring", accuracy)
                    records = {}
        yield Keep("measured", records)

    def evaluation(self, model: nn.Module, test: Test, surrogate: nn.Module | None) -> Evaluation:
        """Make the test's Evaluation. Subsets of clean images share one pass over their set."""
        data, view = self.datasets[test.dataset], test.view
        of = partial(Evaluation, model, view=view, device=self.place.device, seed=self.job.seed)
        if view != View():
            other, drawn_as = surrogate if view.transfer else None, test.fingerprint.get("view")
            return of(data.testing(test.subset), surrogate=other, drawn_as=drawn_as)
        if (key := (test.dataset, test.subset.source)) not in self.unchanged:
            self.unchanged[key] = of(data.testing(Subset(key[1])))
        if not test.subset.where.rules:
            return self.unchanged[key]
        within = self.unchanged[key], data.select(test.subset)[1]
        return of(data.testing(test.subset), within=within)

    def surrogate(self) -> Generator[Event, None, nn.Module]:
        """Train the same model from a seed that no trial has. A process does that only once."""
        spec = self.job.spec
        job = Job(digest(spec.identity(self.data), spec.fingerprint), SURROGATE_SEED, spec, ())
        other = _Run(job, [self.data], replace(self.place, ranks=Ranks()))
        if job.key not in _surrogates:
            for event in other.events():
                if isinstance(event, Progress):
                    yield Progress(self.share, f"the attacker's model, {event.doing}")
                elif isinstance(event, Keep) and event.kind == "trained":
                    _surrogates[job.key] = event.records[job.key]
        return self.for_measuring(other.build(_surrogates[job.key].arrays))

    def due(self) -> bool:
        if time.monotonic() - self.ticked < TICK:
            return False
        self.ticked = time.monotonic()
        return True


def placed(model: nn.Module, ref: Ref, device: torch.device) -> nn.Module:
    """Move the model to the device, in the memory layout that is fastest there."""
    if device.type == "cuda":
        torch.cuda.set_device(device)
        if ref.is_builtin:  # a plug-in's `view` may need the usual layout
            channels_last(model)
    return model.to(device)


def channels_last(model: nn.Module) -> None:
    for module in model.modules():
        if isinstance(module, nn.Conv2d):
            module.weight.data = module.weight.data.contiguous(memory_format=torch.channels_last)
