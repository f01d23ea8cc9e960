"""Time a suite's training and measuring in bare loops, one on each core, without the runner.

There is no Ray, store, checkpoint, statistics or report, and start-up is not counted. It times one
seed of every model and regime, and multiplies by the suite's seeds. Compare with `time bench run`.

python -m benchmarks.bare_loops robustness full DATA_DIR
"""

import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context

import torch
from rich.console import Console

from bench.cores import usable_cores
from bench.data.views import Augmentation
from bench.plan.trials import Plan
from bench.report.live import Display
from bench.runner.planning import plan_suite
from bench.runner.settings import read_settings
from bench.suite.file import open_suite
from bench.suite.read import read_suite
from bench.trial.model import Objective, build
from bench.trial.optimizers import one_cycle
from bench.trial.process import computing, keep_freed_memory
from bench.trial.validation import validate


@cache
def plan() -> Plan:
    file = open_suite(sys.argv[1], sys.argv[2])
    return plan_suite(file, read_suite(file), read_settings("", sys.argv[3]), Display(Console()))


def seconds_for(name: tuple[str, str]) -> float:
    arm = plan().arms[name]
    data, recipe, augment = arm.data, arm.spec.recipe, Augmentation(arm.spec.augment)
    images = torch.tensor(data.train.images)
    targets = torch.eye(len(data.info.classes))[data.train.labels]
    model, generator = build(arm.spec.model, data), torch.Generator()
    objective, optimizer = Objective(model), torch.optim.Adam(model.parameters(), fused=True)
    keep_freed_memory()
    with computing(1):
        start = time.perf_counter()
        for epoch in range(recipe.epochs):
            batches = torch.randperm(len(images)).split(recipe.batch_size)
            model.train()
            for step, rows in enumerate(batches, epoch * len(batches)):
                share = one_cycle(step, recipe.epochs * len(batches))
                optimizer.param_groups[0]["lr"] = recipe.lr * share
                optimizer.zero_grad()
                objective(augment(images[rows] / 255, targets[rows], generator)).backward()
                optimizer.step()
            validate(model, data, torch.device("cpu"))
        with torch.no_grad():
            for view in {key[:2]: test.view for key, test in arm.tests.items()}.values():
                for shown in view.chunks(data):
                    model(shown.images)
                    if shown.control is not None:
                        model(shown.control)
        return time.perf_counter() - start


if __name__ == "__main__":
    cores, seeds = usable_cores(), plan().suite.seeds
    with ProcessPoolExecutor(cores, get_context("spawn")) as pool:
        total = sum(pool.map(seconds_for, plan().arms))
    print(f"One seed: {total:.0f} core-seconds.")
    print(f"{seeds} seeds, evenly spread over {cores} cores: {total * seeds / cores:.0f} s.")
