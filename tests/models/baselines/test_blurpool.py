import numpy as np
import pytest
import torch
from scipy import ndimage

from bench_models.baselines.blurpool import BlurPool, BlurPoolCNN
from bench_models.baselines.cnn import CNN


@pytest.mark.parametrize("shape", [(6, 8), (7, 5), (1, 2)])
def test_blur_pooling_is_scipys_maximum_then_binomial_filter_then_subsampling(shape):
    maps = np.random.default_rng(0).random((2, *shape))
    expected = ndimage.maximum_filter(maps, 2, origin=-1, mode="constant", axes=(1, 2))
    for axis in (1, 2):
        expected = ndimage.convolve1d(expected, [0.25, 0.5, 0.25], axis, mode="constant")
    pooled = BlurPool(2).double()(torch.from_numpy(maps)[None])[0]
    np.testing.assert_allclose(pooled, expected[:, ::2, ::2])


def test_a_one_pixel_shift_changes_its_features_less_than_max_poolings():
    def change(model):
        torch.manual_seed(0)
        network, images = model((1, 28, 28), 10, size="compact"), torch.rand(8, 1, 28, 29)
        left, right = (
            network(part).layers["second"] for part in (images[..., 1:], images[..., :-1])
        )
        return (left - right).norm() / left.norm()

    assert change(BlurPoolCNN) < 0.7 * change(CNN)
