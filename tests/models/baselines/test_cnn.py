import pytest
import torch

from bench_models.baselines.blocks import Block, max_pool
from bench_models.baselines.cnn import CNN


@pytest.mark.parametrize(
    ("pooling", "expected"),
    [
        ("max", [[4.0, 5.0], [8.0, 0.0]]),
        ("average", [[2.0, 4.0], [7.0, 0.0]]),
        ("strided", [[1.0, 3.0], [6.0, 0.0]]),
    ],
)
def test_each_pooling_halves_the_rectified_map_and_keeps_an_odd_edge(pooling, expected):
    block = Block(1, 1, 1, pooling)
    torch.nn.init.ones_(block.conv.weight)
    image = torch.tensor([[1.0, -2.0, 3.0], [4.0, 3.0, 5.0], [6.0, 8.0, -9.0]])
    assert block(image[None, None])[0, 0].tolist() == expected


def test_max_pooling_without_gradients_equals_pytorchs():
    features = torch.randn(2, 3, 6, 8)
    assert torch.equal(max_pool(features), torch.nn.functional.max_pool2d(features, 2))


@pytest.mark.parametrize("pooling", ["average", "strided"])
def test_poolings_start_from_the_same_weights_and_give_the_same_shapes(pooling):
    def built(pooling):
        torch.manual_seed(0)
        return CNN((1, 29, 40), 10, size="compact", pooling=pooling)

    ours, theirs = built("max"), built(pooling)
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict(), rtol=0, atol=0)
    images = torch.rand(2, 1, 29, 40)
    for name, layer in ours(images).layers.items():
        other = theirs(images).layers[name]
        assert layer.shape == other.shape
        assert not torch.allclose(layer, other)
