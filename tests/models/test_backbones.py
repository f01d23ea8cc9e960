from functools import partial

import pytest
import torch
from torch import nn
from torchvision.models import mobilenet_v3_small, resnet18

from bench_models import Batch, CapsNet, margin_loss
from bench_models.backbones import ResNet, Trunk
from bench_models.baselines.budget import count_parameters
from bench_models.baselines.resnet import PooledResNet
from bench_models.baselines.vit import ViT

CIFAR = (3, 32, 32), 10
SMALL = partial(ResNet, depth=8, width=4)


def test_resnet_20_has_the_size_of_the_papers():
    assert count_parameters(PooledResNet(*CIFAR, head="linear")) == 272_474


@pytest.mark.parametrize("size", ["tiny", "compact", "paper"])
@pytest.mark.parametrize("baseline", [PooledResNet, ViT])
def test_baselines_match_the_capsnet_on_the_same_backbone(baseline, size):
    options = {"size": size, "backbone": partial(ResNet, depth=8), "decoder": False}
    ours, theirs = (count_parameters(kind(*CIFAR, **options)) for kind in (CapsNet, baseline))
    assert theirs == pytest.approx(ours, rel=0.01)


def test_one_seed_gives_both_heads_the_same_backbone():
    weights = []
    for kind in (CapsNet, PooledResNet):
        torch.manual_seed(0)
        first = kind(*CIFAR, size="tiny", backbone=SMALL).first
        weights.append(nn.utils.parameters_to_vector(first.parameters()))
    assert torch.equal(*weights)


@pytest.mark.parametrize("backbone", [SMALL, resnet18, mobilenet_v3_small])
def test_a_capsnet_on_a_backbone_trains_all_of_it_with_the_margin_loss(backbone):
    model = CapsNet((1, 32, 32), 3, size="tiny", backbone=backbone, decoder=False)
    batch = Batch(torch.rand(3, 1, 32, 32), torch.eye(3))
    loss = model.loss(batch)
    assert loss == margin_loss(model(batch.images).scores, batch.targets)
    loss.backward()
    assert all(weight.grad is not None for weight in model.parameters())


def test_the_pooled_baseline_takes_grey_images_on_a_colour_network():
    model = PooledResNet((1, 32, 32), 3, size="tiny", backbone=mobilenet_v3_small)
    assert model(torch.rand(2, 1, 32, 32)).scores.shape == (2, 3)


def test_finding_the_shape_leaves_batch_statistics_and_modes_alone():
    trunk = Trunk(SMALL, (3, 20, 28))
    assert trunk.shape == (16, 5, 7)
    assert all(module.training for module in trunk.modules())
    assert trunk.network[1].num_batches_tracked == 0


def test_a_backbone_that_ends_in_a_head_is_told_so():
    with pytest.raises(ValueError, match="remove its head"):
        Trunk(nn.Flatten, (1, 8, 8))
