"""Make digits of any shape and class count, and small models, to try a plug-in on."""

import re
from functools import cache, partial
from pathlib import Path

import numpy as np
import torch
from torch import nn

from bench.data.dataset import Dataset, Split
from bench.data.datasets.mnist_5k import mnist_5k
from bench.data.options import CHUNK, LoadOptions
from bench.data.prepare.assemble import assemble
from bench.errors import BadInput
from bench.memory import require_memory
from bench_models import CapsNet
from bench_models.baselines.cnn import CNN

DIGIT, CANVAS = 28, 40  # pixels; a larger image gets a larger digit
MOST_SIDE, MOST_CLASSES = 1024, 100_000


@cache
def sample_data(shape: str = "1x40x40", classes: int = 10) -> Dataset:
    found = re.fullmatch(r"\W*(\d{1,9})[x×*, ]+(\d{1,9})[x×*, ]+(\d{1,9})\W*", shape.lower())
    channels, height, width = map(int, found.groups()) if found else (0, 0, 0)
    if not all(0 < side <= MOST_SIDE for side in (channels, height, width)):
        raise BadInput(
            f"--shape {shape}: expected channels, height and width, each from 1 to {MOST_SIDE}, as "
            "in 3x32x32."
        )
    if not 2 <= classes <= MOST_CLASSES:
        raise BadInput(f"--classes {classes}: expected a number from 2 to {MOST_CLASSES:,}.")
    require_memory(16 * CHUNK * channels * height * width, f"--shape {shape}", "Try a smaller one.")
    digit = [min(side, max(DIGIT, side * DIGIT // CANVAS)) for side in (height, width)]
    cut = LoadOptions(
        canvas=(height, width), train_size=CHUNK, test_size=CHUNK, resize=(digit[0], digit[1])
    )
    data = assemble("mnist-5k", partial(mnist_5k, Path()), cut)

    def fitted(split: Split) -> Split:
        images = np.broadcast_to(split.images, (len(split), channels, height, width))
        ink = images.mean(axis=(1, 2, 3))  # it stands in for an angle that can be read from them
        return Split(images, split.labels % classes, attributes={"azimuth": ink})

    names = [str(label) for label in range(classes)]
    info = data.info.model_copy(update={"image_shape": (channels, height, width), "classes": names})
    return Dataset(info, fitted(data.train), fitted(data.validation), fitted(data.test), {})


def sample_models(data: Dataset) -> dict[str, nn.Module]:
    """Build a tiny CapsNet and a tiny CNN, untrained and the same each time."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        sizes = data.info.image_shape, len(data.info.classes)
        return {
            "capsnet": CapsNet(*sizes, size="tiny").eval(),
            "cnn": CNN(*sizes, size="tiny").eval(),
        }
