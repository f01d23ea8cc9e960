import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from bench_models import CapsNet
from bench_models.baselines.bag import BagCNN
from bench_models.baselines.cnn_global import GlobalCNN


@pytest.mark.parametrize("size", ["tiny", "compact", "paper"])
def test_a_pooled_feature_sees_ten_pixels_each_way(size):
    torch.manual_seed(0)
    model = BagCNN((1, 28, 28), 10, size=size).double()
    images = torch.rand(8, 1, 28, 28, dtype=torch.float64, requires_grad=True)
    parts = model.top[0](model(images).layers["second"])
    parts[:, :, 2, 3].sum().backward()
    rows, columns = images.grad.abs().sum((0, 1)).nonzero().T
    assert rows.unique().tolist() == list(range(8, 18))
    assert columns.unique().tolist() == list(range(12, 22))


def change_when_parts_trade_places(kind):
    """Two parts, 10 pixels apart, move by a multiple of the networks' stride."""
    torch.manual_seed(0)
    eye, mouth = torch.rand(2, 6, 6)
    images = torch.zeros(2, 1, 80, 80)
    images[0, :, 28:34, 32:38] = images[1, :, 44:50, 32:38] = eye
    images[0, :, 44:50, 32:38] = images[1, :, 28:34, 32:38] = mouth
    upright, scrambled = kind((1, 80, 80), 10, size="compact")(images).log_scores
    return (upright - scrambled).abs().max()


def test_the_bag_is_blind_to_an_arrangement_that_wider_features_see():
    assert change_when_parts_trade_places(BagCNN) < 1e-5
    assert change_when_parts_trade_places(GlobalCNN) > 0.01


@pytest.mark.parametrize("side", [28, 40])
def test_the_compact_bag_does_no_more_arithmetic_than_the_capsnet(side):
    def flops(kind):
        with torch.device("meta"), FlopCounterMode(display=False) as counter:
            model = kind((1, side, side), 10, size="compact")
            model(torch.zeros(1, 1, side, side))
        return counter.get_total_flops()

    assert flops(BagCNN) <= flops(CapsNet)
