import math

import torch
from torch import nn

import bench


def linear(image_shape, classes, *, width: int = 4):
    return nn.Sequential(
        nn.Flatten(), nn.Linear(math.prod(image_shape), width), nn.Linear(width, classes)
    )


def normed(image_shape, classes):
    layers = nn.Conv2d(1, 2, 3), nn.BatchNorm2d(2), nn.ReLU(), nn.Flatten(), nn.Dropout(0.2)
    return nn.Sequential(*layers, nn.Linear(2 * 14 * 14, classes))


def dim(images, level, generator):
    return images * (1 - level.abs().view(-1, 1, 1, 1))


@bench.Metric("Best score")
def best(output, batch, *, power: float = 1):
    return output.scores.amax(dim=1) ** power


@bench.Metric("Spread under dropout", higher_is_better=False)
def dropout_spread(output, batch, *, model):
    model.train()
    return torch.stack([model(batch.images).softmax(1) for _ in range(20)]).std(0).mean(1)
