"""Time routing and convolutions of several sizes, forward and back, against their plain path.

python -m benchmarks.layer_sizes
"""

from collections.abc import Callable

import torch
from torch import Tensor

from bench.tools.speed.timing import Race, time_alternately
from bench.trial.devices import device_name
from bench.trial.process import computing, keep_freed_memory
from bench_models import ClassCapsules, plain_path, squash
from bench_models.baselines.blocks import Block
from bench_models.layers.conv import Conv
from benchmarks.model_steps import in_words

BATCH, CHILDREN, PARENTS, ROUNDS = 64, 288, 10, 5
CPU = torch.device("cpu")
DIMENSIONS = [(8, 16), (4, 16), (16, 16), (16, 32), (12, 24), (4, 4), (32, 32)]
# Channels, filters, kernel, stride, and the side of the input. Some shapes take no kernel.
CONVOLUTIONS = [
    (32, 32, 5, 2, 16),
    (32, 40, 5, 2, 16),
    (32, 16, 5, 2, 16),
    (16, 32, 5, 2, 16),
    (24, 24, 5, 2, 16),
]
CONVOLUTIONS += [(1, 32, 9, 2, 40), (1, 24, 9, 2, 40), (1, 8, 9, 2, 40), (32, 40, 3, 1, 12)]
POOLED = [(8, 16, 5, 18), (8, 20, 5, 18), (1, 4, 5, 40), (8, 9, 5, 18)]


def race(layer: Callable[[Tensor], Tensor], inputs: Tensor) -> str:
    def tuned() -> None:
        layer(inputs).square().sum().backward()

    def plain() -> None:
        with plain_path():
            tuned()

    return in_words(Race.of(*time_alternately([tuned, plain], ROUNDS, CPU), BATCH))


def maps(channels: int, side: int) -> Tensor:
    """As in a network, the images themselves need no gradient."""
    values = torch.randn(BATCH, channels, side, side).contiguous(memory_format=torch.channels_last)
    return values.requires_grad_(channels > 1)


def main() -> None:
    print(f"{device_name(CPU)}, one core")
    for dim, size in DIMENSIONS:
        layer = ClassCapsules(CHILDREN, PARENTS, child_dim=dim, dim=size)
        children = squash(torch.randn(BATCH, CHILDREN, dim)).requires_grad_()
        print(f"routing {dim} to {size}:", race(lambda x, top=layer: top(x).scores, children))
    for channels, filters, kernel, stride, side in CONVOLUTIONS:
        found = race(Conv(channels, filters, kernel, stride, relu=True), maps(channels, side))
        print(f"convolution {channels} to {filters}, {kernel}×{kernel}, stride {stride}: {found}")
    for channels, filters, kernel, side in POOLED:
        found = race(Block(channels, filters, kernel, "max"), maps(channels, side))
        print(f"with max pooling {channels} to {filters}, {kernel}×{kernel}: {found}")


if __name__ == "__main__":
    keep_freed_memory()
    with computing(1):
        main()
