import pytest
import torch

from bench_models import Batch
from bench_models.baselines.pose import PoseCNN


def test_its_loss_grows_by_the_squared_error_of_the_pose_in_its_units():
    model = PoseCNN((1, 28, 28), 3, size="tiny")
    for weight in model.regress.parameters():
        torch.nn.init.zeros_(weight)
    images, targets = torch.rand(2, 1, 28, 28), torch.eye(2, 3)
    pose = {"x": torch.tensor([2.0, 0]), "angle": torch.tensor([0, 30.0]), "scale": torch.ones(2)}
    extra = model.loss(Batch(images, targets, pose=pose)) - model.loss(Batch(images, targets))
    assert extra.item() == pytest.approx((1 + 4) / 2)
