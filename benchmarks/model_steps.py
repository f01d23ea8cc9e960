"""Time a training step of built-in models on the tuned path and on the plain path.

python -m benchmarks.model_steps [NAME ...]
"""

import sys

import torch

from bench.cli.speed import USUAL
from bench.tools.plugins.check import find
from bench.tools.speed.timing import Race, time_alternately
from bench.trial.devices import device_name
from bench.trial.model import Objective
from bench.trial.process import computing, keep_freed_memory
from bench_models import Batch, plain_path

CLASSES, ROUNDS, CPU = 10, 5, torch.device("cpu")
MODELS = [
    "cnn",
    "cnn-global",
    "cnn-bag",
    "cnn-equivariant",
    "capsnet-equivariant",
    "matrix-capsules",
]
THREADS = {"compact": 1, "paper": 2}


def in_words(found: Race) -> str:
    return (
        f"{found.tuned:,.0f} images a second against {found.textbook:,.0f}, "
        f"{found.ratio:.1f} times as fast ({found.low:.1f} to {found.high:.1f})"
    )


def race(model: torch.nn.Module, images: torch.Tensor) -> Race:
    batch = Batch(images, torch.eye(CLASSES)[torch.arange(len(images)) % CLASSES])
    objective = Objective(model)
    # A tiny learning rate keeps the share of active ReLUs fixed. The tuned path's time follows it.
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-5, fused=True)

    def tuned() -> None:
        optimizer.zero_grad()
        objective(batch).backward()
        optimizer.step()

    def plain() -> None:
        with plain_path():
            tuned()

    return Race.of(*time_alternately([tuned, plain], ROUNDS, CPU), len(images))


if __name__ == "__main__":
    keep_freed_memory()
    print(device_name(CPU))
    for size, threads in THREADS.items():
        side, count = USUAL[size]
        for name in sys.argv[1:] or MODELS:
            with computing(threads):
                model = find(name, sets=[f"size={size}"]).bind()((1, side, side), CLASSES)
                found = race(model, torch.rand(count, 1, side, side))
            print(f"{size} {name}: {in_words(found)}")
