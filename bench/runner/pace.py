"""Time a few steps and tests of each arm for a dry run, in a process that may crash or hang."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count

import torch

from bench.data.dataset import WHOLE, Dataset
from bench.data.options import CHUNK
from bench.plan.trials import Arm
from bench.runner.apart import Apart, NoResult
from bench.runner.precision import in_float32
from bench.trial.cost import fastest
from bench.trial.devices import has_bf16
from bench.trial.job import Failed, Job, Keep, passes
from bench.trial.model import TrialError, build
from bench.trial.process import keep_freed_memory
from bench.trial.ranks import Ranks
from bench.trial.run import Place, run_job
from bench.trial.train import Trainer
from bench.trial.validation import validate

BUDGET = 90.0  # seconds in which a dry run plans and times everything, so that it ends within 120
_TESTING_SECONDS = 2.0  # about how long the tests of one model are timed
_FEWEST_IMAGES = 32
_CPU = torch.device("cpu")


@dataclass(frozen=True, order=True)
class Pace:
    """The seconds that one image takes on one core."""

    training: float = 0
    validating: float = 0
    testing: float = 0  # under all conditions together


def paces(
    arms: Iterable[Arm], say: Callable[[str], None], seconds: float = BUDGET
) -> tuple[dict[Arm, Pace], float]:
    """Time as many arms as `seconds` allow. Return their paces, and a worker's start-up time.

    A plug-in might hang, so it gets only half of the time that is left, unless it is the last.
    `say` is told of every arm that was not timed.
    """
    began, waiting = time.monotonic(), _each_model_first(arms)
    found: dict[Arm, Pace] = {}
    testing: dict[tuple[str, str], float] = {}  # by model and test set
    with Apart(fresh=True) as worker:  # as Ray's are, so that it starts as slowly
        if waiting and seconds > 0:
            worker.call(None, _start)
        start = time.monotonic() - began
        while waiting:
            left = began + seconds - time.monotonic() - (0 if worker.is_running else start)
            if left <= 0:
                break
            arm = waiting.pop(0)
            key = arm.model, arm.data.test.digest
            tests = [t for t in arm.tests.values() if not (t.first_seed_only or key in testing)]
            job = Job("", 0, arm.spec, tuple(tests))
            limit = left / 2 if waiting and any(ref.has_plugin for ref in job.refs()) else left
            limit = min(arm.resources.time_limit or limit, limit)
            try:
                pace = worker.call(limit, _pace, job, _sample(arm))
                found[arm] = replace(pace, testing=testing.setdefault(key, pace.testing))
            except NoResult as error:
                say(f"{arm.model}@{arm.regime} could not be timed: {error}")
    if waiting:
        names = ", ".join(f"{arm.model}@{arm.regime}" for arm in waiting)
        say(f"Not timed, so that the dry run ends within two minutes: {names}.")
    return found, start


def nearest_pace(arm: Arm, found: Mapping[Arm, Pace]) -> Pace:
    """Return the arm's pace. If it was not timed, take the same model's, or else the slowest."""
    if arm in found:
        return found[arm]
    same_model = [pace for other, pace in found.items() if other.model == arm.model]
    return max(same_model or found.values(), default=Pace())


def _each_model_first(arms: Iterable[Arm]) -> list[Arm]:
    """Order the arms so that every model is timed once before any is timed in a second regime."""
    counts: defaultdict[str, Iterator[int]] = defaultdict(count)
    return sorted(arms, key=lambda arm: next(counts[arm.model]))


def _start() -> None:
    """Do nothing. To call it, a worker must first import all that a trial needs."""


def _sample(arm: Arm) -> Dataset:
    """Cut the arm's data down to a few images to train, validate and test on."""
    data = arm.data
    return replace(
        data.testing_on(CHUNK),
        train=data.train[: arm.spec.recipe.batch_size],
        validation=data.validation[: 2 * _FEWEST_IMAGES],
    )


def _pace(job: Job, data: Dataset) -> Pace:
    if not has_bf16(gpus=False):  # emulating it would say nothing of a GPU that has it
        job = replace(job, spec=replace(job.spec, recipe=in_float32(job.spec.recipe)))
    keep_freed_memory()
    model, training = build(job.spec.model, data, job.spec.normalisation), 0.0
    if job.spec.recipe.epochs and any(p.requires_grad for p in model.parameters()):
        trainer = Trainer(model, job.spec, data, 0, _CPU, Ranks())
        rows = torch.arange(trainer.examples)
        training = fastest(lambda: trainer.step(rows, torch.Generator())) / len(rows)
    validating = fastest(lambda: validate(model, data, _CPU)) / len(data.validation)

    affordable = int(_TESTING_SECONDS / validating / max(passes(job.tests), 1))
    data = data.testing_on(max(affordable, _FEWEST_IMAGES))
    untrained = replace(job.spec, recipe=job.spec.recipe.model_copy(update={"epochs": 0}))
    tests = tuple(replace(test, dataset=data.digest, subset=WHOLE) for test in job.tests)
    for event in run_job(replace(job, spec=untrained, tests=tests), [data], Place(_CPU)):
        if isinstance(event, Failed):
            raise TrialError(event.cause)
        if isinstance(event, Keep) and event.kind == "trained":
            began = time.perf_counter()
    return Pace(training, validating, (time.perf_counter() - began) / len(data.test))
