"""Time a little of each kind of trial, in a process that a plug-in may crash or hang."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from multiprocessing import get_context

import psutil
import torch

from bench.cluster.connect import environment
from bench.data.dataset import WHOLE, Dataset
from bench.data.options import CHUNK
from bench.plan.trials import Arm
from bench.trial.cost import fastest
from bench.trial.job import Failed, Job, Keep
from bench.trial.model import TrialError, build
from bench.trial.process import computing, keep_freed_memory
from bench.trial.ranks import Ranks
from bench.trial.run import Place, run_job
from bench.trial.train import Trainer
from bench.trial.validation import validate

PATIENCE = 120.0  # seconds for one arm, with the kernels to compile
_CPU = torch.device("cpu")


@dataclass(frozen=True, order=True)
class Pace:
    """Seconds an image, on one core."""

    training: float = 0
    validating: float = 0
    testing: float = 0  # under every condition


def paces(arms: Iterable[Arm], say: Callable[[str], None]) -> tuple[dict[Arm, Pace], float]:
    """Those that could be timed, and the seconds that a fresh worker takes to start."""
    found: dict[Arm, Pace] = {}
    testing: dict[tuple[str, str], float] = {}  # by model and test set
    with ExitStack() as stack:
        pool, start = None, 0.0
        for arm in arms:
            if pool is None:
                began, pool = time.perf_counter(), stack.enter_context(_worker())
                start = time.perf_counter() - began
            key = arm.model, arm.data.test.digest
            tests = [t for t in arm.tests.values() if not (t.first_seed_only or key in testing)]
            limit = min(arm.resources.time_limit or PATIENCE, PATIENCE)
            try:
                job = Job("", 0, arm.spec, tuple(tests))
                pace = pool.submit(_pace, job, _little(arm)).result(limit)
                found[arm] = replace(pace, testing=testing.setdefault(key, pace.testing))
            except (Exception, SystemExit) as error:
                if isinstance(error, TimeoutError | BrokenExecutor):
                    pool = None
                    stack.close()
                why = f"not done in {limit:g} s" if isinstance(error, TimeoutError) else repr(error)
                say(
                    f"{arm.model}@{arm.regime} can't be timed; it counts as the slowest: {why:.200}"
                )
    return found, start


@contextmanager
def _worker() -> Iterator[ProcessPoolExecutor]:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        with environment({"PYTHONSAFEPATH": "1"}):  # or a user's file could shadow a module
            process = psutil.Process(pool.submit(_start).result())
        try:
            yield pool
        finally:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def _start() -> int:
    keep_freed_memory()
    return os.getpid()


def _little(arm: Arm) -> Dataset:
    data = arm.data
    return replace(
        data.testing_on(CHUNK),
        train=data.train[: arm.spec.recipe.batch_size],
        validation=data.validation[:CHUNK],
    )


def _pace(job: Job, data: Dataset) -> Pace:
    with computing(1):
        model, training = build(job.spec.model, data, job.spec.normalisation), 0.0
        if job.spec.recipe.epochs and any(p.requires_grad for p in model.parameters()):
            trainer = Trainer(model, job.spec, data, 0, _CPU, Ranks())
            rows = torch.arange(trainer.examples)
            training = fastest(lambda: trainer.step(rows, torch.Generator())) / len(rows)
        validating = fastest(lambda: validate(model, data, _CPU)) / len(data.validation)

    untrained = replace(job.spec, recipe=job.spec.recipe.model_copy(update={"epochs": 0}))
    tests = tuple(replace(test, dataset=data.digest, subset=WHOLE) for test in job.tests)
    for event in run_job(replace(job, spec=untrained, tests=tests), [data], Place(_CPU)):
        if isinstance(event, Failed):
            raise TrialError(event.cause)
        if isinstance(event, Keep) and event.kind == "trained":
            began = time.perf_counter()
    return Pace(training, validating, (time.perf_counter() - began) / len(data.test))
