"""Time an epoch of 55,000 images on a GPU, under each setting that might make it faster.

python -m benchmarks.gpu_epochs
"""

import os
import time
from contextlib import nullcontext
from dataclasses import replace
from itertools import islice, product

import numpy as np
import torch

from bench.data.views import Step
from bench.tools.plugins.check import find
from bench.tools.plugins.sample_data import sample_data
from bench.trial.devices import device_name, usable_gpus
from bench.trial.job import TrainingSpec
from bench.trial.model import build
from bench.trial.process import computing
from bench.trial.ranks import Ranks
from bench.trial.recipe import Recipe
from bench.trial.run import placed
from bench.trial.train import Trainer
from bench_models import plain_path
from bench_models.kernels import SWITCH

IMAGES, WARM_UP, STEPS = 55_000, 3, 50
MODELS = {"paper": ("1x28x28", 128), "compact": ("1x40x40", 64)}


def seconds(size: str, precision: str, graphs: bool, kernels: bool, device: torch.device) -> float:
    shape, batch = MODELS[size]
    data = sample_data(shape)
    data = replace(data, train=data.train[np.arange(IMAGES) % len(data.train)])
    recipe = Recipe.model_validate({"batch_size": batch, "precision": precision, "lr": 1e-4})
    spec = TrainingSpec(find("capsnet", sets=[f"size={size}"]), recipe, (Step(find("shift"), 2),))
    os.environ[SWITCH] = str(int(graphs))  # a trainer reads it once, and the kernels every time
    trainer = Trainer(
        placed(build(spec.model, data), spec.model, device), spec, data, 0, device, Ranks()
    )
    os.environ[SWITCH] = "1"
    steps, marks = trainer.epoch(), []
    with computing(1), nullcontext() if kernels else plain_path():
        for count in (WARM_UP, STEPS):
            list(islice(steps, count))
            torch.cuda.synchronize(device)
            marks.append(time.perf_counter())
    return (marks[1] - marks[0]) / STEPS * trainer.steps_an_epoch


def main() -> None:
    if not usable_gpus():
        raise SystemExit("This needs a CUDA GPU.")
    device = torch.device("cuda:0")
    print(
        f"{device_name(device)}, torch {torch.__version__}. `bench speed` has the textbook's time."
    )
    for setting in product(MODELS, ("fp32", "tf32", "bf16"), (False, True), (False, True)):
        print(
            "{} {}, graphs {}, kernels {}:".format(*setting), f"{seconds(*setting, device):.2f} s"
        )


if __name__ == "__main__":
    main()
