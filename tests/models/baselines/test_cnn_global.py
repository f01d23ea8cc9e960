import pytest
import torch

from bench_models.baselines.cnn import CNN
from bench_models.baselines.cnn_global import GlobalCNN


def change_under_a_shift(model):
    """Move a patch, far from every edge, by a multiple of the network's stride."""
    images = torch.zeros(2, 1, 80, 80)
    images[0, :, 30:36, 30:36] = images[1, :, 42:48, 38:44] = torch.rand(6, 6)
    top = model(images).layers["top"]
    return (top[0] - top[1]).norm() / top[0].norm()


@pytest.mark.parametrize("design", ["deep", "large-kernel"])
def test_global_pooling_forgets_the_position_that_a_dense_layer_keeps(design):
    torch.manual_seed(0)
    assert change_under_a_shift(GlobalCNN((1, 80, 80), 2, size="compact", design=design)) < 1e-5
    assert change_under_a_shift(CNN((1, 80, 80), 2, size="compact")) > 0.1


@pytest.mark.parametrize("side", [17, 28, 32, 36])
def test_there_are_several_positions_to_pool_over_on_small_images(side):
    model = GlobalCNN((1, side, side), 10, size="compact")
    second = model(torch.rand(1, 1, side, side)).layers["second"]
    assert model.top[0](second).shape[-1] >= 3


def test_the_large_kernel_control_has_two_9x9_convolutions_and_one_linear_layer():
    with torch.device("meta"):
        model = GlobalCNN((1, 28, 28), 10, design="large-kernel")
    layers = list(model.modules())
    convs = [layer for layer in layers if isinstance(layer, torch.nn.Conv2d)]
    assert [(conv.kernel_size[0], conv.stride[0]) for conv in convs] == [(9, 1), (9, 2)]
    assert sum(isinstance(layer, torch.nn.Linear) for layer in layers) == 1
