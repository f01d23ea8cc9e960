import math

import pytest
import torch

from bench_models import Batch
from bench_models.baselines.pixels import Pixels


def test_it_has_nothing_to_train_and_prefers_no_class():
    model, images = Pixels((3, 4, 5), 4), torch.rand(2, 3, 4, 5)
    assert not list(model.parameters())
    torch.testing.assert_close(model(images).scores, torch.full((2, 4), 0.25))
    assert model.loss(Batch(images, torch.eye(4)[:2])).item() == pytest.approx(math.log(4))


def test_its_representation_and_its_drawing_of_any_class_are_the_image():
    model, images = Pixels((3, 4, 5), 4), torch.rand(2, 3, 4, 5)
    output = model(images)
    assert torch.equal(output.layers["top"], images)
    assert output.poses.shape == (2, 4, 60)
    assert torch.equal(model.draw(output.poses, torch.tensor([3, 0])), images)
