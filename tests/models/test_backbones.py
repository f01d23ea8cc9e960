from functools import partial
from typing import ClassVar

import pytest
import torch
from torch import nn
from torchvision.models import ResNet as ResNetOfTorchvision
from torchvision.models import SwinTransformer, mobilenet_v3_small, resnet18
from torchvision.models.resnet import BasicBlock
from torchvision.transforms import Normalize

from bench_models import Batch, CapsNet, margin_loss
from bench_models.backbones import ResNet, Trunk, is_pretrained
from bench_models.baselines.budget import count_parameters
from bench_models.baselines.cnn import CNN
from bench_models.baselines.cnn_global import GlobalCNN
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
@pytest.mark.slow
def test_a_capsnet_on_a_backbone_trains_all_of_it_with_the_margin_loss(backbone):
    model = CapsNet((1, 32, 32), 3, size="tiny", backbone=backbone, decoder=False)
    batch = Batch(torch.rand(3, 1, 32, 32), torch.eye(3))
    loss = model.loss(batch)
    assert loss == margin_loss(model(batch.images).scores, batch.targets)
    loss.backward()
    assert all(weight.grad is not None for weight in model.parameters())


@pytest.mark.slow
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


def pretrained_resnet():
    """A torchvision network that loads weights as it is made, as `weights="DEFAULT"` does."""
    network = ResNetOfTorchvision(BasicBlock, [1, 1, 1, 1])
    network.load_state_dict(network.state_dict())
    return network


class LikeTimm(nn.Sequential):
    pretrained_cfg: ClassVar = {"mean": (0.5, 0.5, 0.5), "std": (0.25, 0.25, 0.25)}

    def __init__(self, pretrained=False):
        super().__init__(nn.Conv2d(3, 4, 3))


def first_pixels(model, channels=3):
    """What the first convolution gets for a grey of 0.75, by channel."""
    seen = []
    first = next(module for module in model.modules() if isinstance(module, nn.Conv2d))
    with first.register_forward_pre_hook(lambda _, given: seen.append(given[0])):
        model.eval()(torch.full((1, channels, 16, 16), 0.75))
    return seen[0][0, :, 0, 0].tolist()


IMAGENET = [(0.75 - 0.485) / 0.229, (0.75 - 0.456) / 0.224, (0.75 - 0.406) / 0.225]


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize(
    ("backbone", "pixels", "pretrained"),
    [
        (pretrained_resnet, IMAGENET, True),
        (lambda: nn.Sequential(*[*pretrained_resnet().children()][:2]), IMAGENET, True),
        (lambda: nn.Sequential(Normalize(0.25, 0.1), pretrained_resnet().conv1), [5] * 3, True),
        (lambda: nn.Sequential(Normalize(0.5, 0.5), pretrained_resnet().conv1), [0.5] * 3, True),
        (partial(LikeTimm, pretrained=True), [1] * 3, True),
        (LikeTimm, [0.75] * 3, False),
    ],
)
def test_a_pretrained_backbone_is_standardised_once(backbone, pixels, pretrained, channels):
    trunk = Trunk(backbone, (channels, 16, 16))
    assert first_pixels(trunk, channels) == pytest.approx(pixels, rel=1e-5)
    assert is_pretrained(trunk) == pretrained


def test_maps_with_their_channels_last_get_them_first():
    swin = SwinTransformer([2, 2], embed_dim=6, depths=[2], num_heads=[1], window_size=[2, 2])
    for backbone in (lambda: swin, lambda: swin.features):
        trunk = Trunk(backbone, (3, 8, 16))
        assert trunk.shape == trunk(torch.rand(1, 3, 8, 16)).shape[1:] == (6, 4, 8)


@pytest.mark.parametrize("baseline", [CNN, GlobalCNN, partial(PooledResNet, backbone=SMALL), ViT])
@pytest.mark.parametrize("asked", [50, 20_000, 161_824])
def test_a_baseline_is_within_a_tenth_of_its_parameters_or_is_refused(baseline, asked):
    try:
        built = count_parameters(baseline((1, 28, 28), 10, size="compact", parameters=asked))
    except ValueError:
        built = None
    assert built == (None if asked == 50 else pytest.approx(asked, rel=0.1))
