"""Time and profile a training step of matrix capsules, at the batch size of `viewpoint`.

python -m benchmarks.matrix_capsules
"""

import torch
from torch.profiler import profile

from bench.trial.process import computing, keep_freed_memory
from bench_models.matrix_capsules import MatrixCapsules
from benchmarks.pooled_cnns import CLASSES, in_words, labelled, race

SHAPE, COUNT, STEPS, LISTED = (1, 32, 32), 32, 10, 8


def shares(model: MatrixCapsules, images: torch.Tensor) -> list[tuple[str, float]]:
    """Return each operation's share of the time, largest first."""
    batch = labelled(images)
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
            print(f"{size}: {in_words(race(model, images))}")
            for name, share in shares(model, images)[:LISTED]:
                print(f"  {share:4.0%} {name}")
