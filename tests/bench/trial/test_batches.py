import random

import pytest
import torch

from bench.data.background import BLACK, Background
from bench.data.views import Augmentation, Step
from bench.tools.plugins.check import find
from bench.trial import batches
from bench.trial.batches import DRAWS, Batches

LEVELS = {"rotate": 45, "flip": 1, "shift": 3, "crop": 2, "noise": 0.2, "part-swap": 1}


def both_ways(names, size, side=12, background=BLACK):
    """Return an epoch's batches made together and one by one, and the calls that the first took."""
    torch.manual_seed(0)
    images = torch.randint(256, (53, 2, side, side), dtype=torch.uint8)
    steps = tuple(Step(find(name), LEVELS[name]) for name in names)
    augment, calls = Augmentation(steps, background), []

    def counted(*arguments):
        calls.append(len(arguments[0]))
        return augment(*arguments)

    maker, order = Batches(images, torch.rand(53, 3), (12, 12), steps, counted), torch.randperm(53)
    together = list(maker.each(order, size, torch.Generator().manual_seed(1)))
    taken, generator = list(calls), torch.Generator().manual_seed(1)
    return together, [maker.one(rows, generator) for rows in order.split(size)], taken


def assert_same(together, apart):
    for one, other in zip(together, apart, strict=True):
        torch.testing.assert_close(
            (one.images, one.targets, one.pose),
            (other.images, other.targets, other.pose),
            rtol=0,
            atol=0,
        )


@pytest.mark.parametrize("seed", range(12))
def test_batches_made_together_are_those_made_one_by_one(seed, monkeypatch):
    draw = random.Random(seed)
    size, background = draw.choice([1, 5, 8]), draw.choice([BLACK, Background(reflect=True)])
    monkeypatch.setitem(batches.PIXELS_AT_ONCE, "cpu", 4 * size * 2 * 12 * 12)
    names = [*draw.choices(list(DRAWS), k=draw.randrange(3)), list(DRAWS)[seed % len(DRAWS)]]
    together, apart, calls = both_ways(names, size, background=background)
    assert_same(together, apart)
    assert calls[0] == 4 * size


@pytest.mark.parametrize(
    ("names", "side"), [(["shift", "noise"], 12), (["part-swap"], 12), (["shift"], 15)]
)
def test_other_draws_keep_the_batches_apart(names, side):
    together, apart, calls = both_ways(names, 8, side)
    assert_same(together, apart)
    assert calls == [8] * 6 + [5]


def test_a_model_may_add_its_weights_to_a_batch_in_place():
    steps, weight = (Step(find("shift"), 2),), torch.zeros((), requires_grad=True)
    maker = Batches(torch.rand(12, 1, 6, 6), torch.rand(12, 3), (6, 6), steps, Augmentation(steps))
    for batch in maker.each(torch.arange(12), 4, torch.Generator()):
        (batch.images.add_(weight) * weight.exp()).mean().backward()
    assert weight.grad > 3
