import math

from sizes import WIDTH
from torch import nn

from bench_models import Routed, squash


class Net(nn.Module):
    def __init__(self, image_shape, classes):
        super().__init__()
        hidden = nn.Linear(math.prod(image_shape), WIDTH)
        self.layers = nn.Sequential(nn.Flatten(), hidden, nn.ReLU(), nn.Linear(WIDTH, classes))

    def forward(self, images):
        return self.layers(images)


class Mean(nn.Module):
    def __init__(self, shape, *, gain: float = 1.0):
        super().__init__()
        self.scale = gain / shape.parents

    def forward(self, votes):
        poses = squash(self.scale * votes.total())
        return Routed(poses, poses.norm(dim=-1))


def dim(images, level, generator):
    return images * (1 - level.abs().view(-1, 1, 1, 1))
