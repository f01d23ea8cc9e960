"""How fast do matrix capsules train, and where does a step go? At the batch of `viewpoint`.

python -m benchmarks.matrix_capsules
"""

import torch
from torch.profiler import profile

from bench.trial.process import computing, keep_freed_memory
from bench_models import Batch
from bench_models.matrix_capsules import MatrixCapsules
from benchmarks.pooled_cnns import CLASSES, race

SHAPE, COUNT, STEPS, DEAREST = (1, 32, 32), 32, 10, 8


def shares(model: MatrixCapsules, images: torch.Tensor) -> list[tuple[str, float]]:
    """Each operation's own part of the time, dearest first."""
    batch = Batch(images, torch.eye(CLASSES)[torch.arange(len(images)) % CLASSES])
    with profile() as timers:
        for _ in range(STEPS):
            model.loss(batch).backward()
    times = {event.key: event.self_cpu_time_total for event in timers.key_averages()}
    return sorted(((key, t / sum(times.values())) for key, t in times.items()), key=lambda p: -p[1])


if __name__ == "__main__":
    keep_freed_memory()
    for size in ("compact", "paper"):
        with computing(1):
            model, images = MatrixCapsules(SHAPE, CLASSES, size=size), torch.rand(COUNT, *SHAPE)
            found = race(model, images)
            print(
                f"{size}: {found.tuned:,.0f} images a second against {found.textbook:,.0f}, "
                f"{found.ratio:.1f} times as fast ({found.low:.1f} to {found.high:.1f})"
            )
            for name, share in shares(model, images)[:DEAREST]:
                print(f"  {share:4.0%} {name}")
