"""What does pooling inside the convolution gain? The compact CNNs' step on both paths, on one core.

python -m benchmarks.pooled_cnns
"""

import torch

from bench.speed.timing import Race, in_turn
from bench.trial.process import computing, keep_freed_memory
from bench_models import Batch, plain_path
from bench_models.baselines.cnn import CNN
from bench_models.baselines.cnn_global import GlobalCNN

BATCH, SHAPE, CLASSES, ROUNDS = 64, (1, 40, 40), 10, 9


def race(model: CNN | GlobalCNN) -> Race:
    batch = Batch(torch.rand(BATCH, *SHAPE), torch.eye(CLASSES)[torch.arange(BATCH) % CLASSES])
    # A tiny rate, so that the share of active ReLUs, on which the tuned path depends, holds still.
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-5, fused=True)

    def tuned() -> None:
        optimizer.zero_grad()
        model.loss(batch).backward()
        optimizer.step()

    def plain() -> None:
        with plain_path():
            tuned()

    fast, slow = in_turn([tuned, plain], ROUNDS, torch.device("cpu"))
    return Race.of(fast, slow, BATCH)


if __name__ == "__main__":
    keep_freed_memory()
    with computing(1):
        for name, kind in {"cnn": CNN, "cnn-global": GlobalCNN}.items():
            found = race(kind(SHAPE, CLASSES, size="compact"))
            print(
                f"{name}: {found.tuned:,.0f} images a second against {found.textbook:,.0f}, "
                f"{found.ratio:.1f} times as fast ({found.low:.1f} to {found.high:.1f})"
            )
