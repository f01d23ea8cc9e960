"""Time a training step of each pooled CNN on the tuned path and on the plain path.

python -m benchmarks.pooled_cnns
"""

import torch

from bench.cli.speed import USUAL
from bench.tools.speed.timing import Race, time_alternately
from bench.trial.process import computing, keep_freed_memory
from bench_models import Batch, plain_path
from bench_models.baselines.bag import BagCNN
from bench_models.baselines.baseline import Baseline
from bench_models.baselines.budget import Size
from bench_models.baselines.cnn import CNN
from bench_models.baselines.cnn_global import GlobalCNN
from bench_models.matrix_capsules import MatrixCapsules

CLASSES, ROUNDS = 10, 9
KINDS = {"cnn": CNN, "cnn-global": GlobalCNN, "cnn-bag": BagCNN}
THREADS: dict[Size, int] = {"compact": 1, "paper": 2}


def labelled(images: torch.Tensor) -> Batch:
    return Batch(images, torch.eye(CLASSES)[torch.arange(len(images)) % CLASSES])


def in_words(found: Race) -> str:
    return (
        f"{found.tuned:,.0f} images a second against {found.textbook:,.0f}, "
        f"{found.ratio:.1f} times as fast ({found.low:.1f} to {found.high:.1f})"
    )


def race(model: Baseline | MatrixCapsules, images: torch.Tensor) -> Race:
    batch = labelled(images)
    # A tiny learning rate keeps the share of active ReLUs fixed. The tuned path's time follows it.
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-5, fused=True)

    def tuned() -> None:
        optimizer.zero_grad()
        model.loss(batch).backward()
        optimizer.step()

    def plain() -> None:
        with plain_path():
            tuned()

    fast, slow = time_alternately([tuned, plain], ROUNDS, torch.device("cpu"))
    return Race.of(fast, slow, len(images))


if __name__ == "__main__":
    keep_freed_memory()
    for size, threads in THREADS.items():
        side, count = USUAL[size]
        for name, kind in KINDS.items():
            with computing(threads):
                images = torch.rand(count, 1, side, side)
                found = race(kind((1, side, side), CLASSES, size=size), images)
            print(f"{size} {name}: {in_words(found)}")
