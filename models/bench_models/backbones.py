"""Networks from images to feature maps, for capsules or another head to stand on."""

import inspect
from collections import OrderedDict
from collections.abc import Mapping
from itertools import takewhile

import torch
from torch import Tensor, nn

from bench_models.contract import Backbone, ImageShape

_HEADS = ("avgpool", "classifier", "fc", "head", "heads")  # where torchvision's networks start one


class ResNet(nn.Sequential):
    """The CIFAR ResNet of He et al. 2016: three stages, of which the last two halve the map.

    `depth` is 8, 14, 20 and so on. `width` is the first stage's channels, and each next doubles it.
    Where a block changes shape, its shortcut is a 1×1 convolution.
    """

    def __init__(self, image_shape: ImageShape, *, depth: int = 20, width: int = 16) -> None:
        from torchvision.models.resnet import BasicBlock, conv1x1, conv3x3

        if depth % 6 != 2 or not 8 <= depth <= 1202 or width < 1:
            raise ValueError(
                f"a ResNet's depth is 8, 14, 20... 1202 and its width at least 1, "
                f"not {depth} and {width}"
            )
        layers = [conv3x3(image_shape[0], width), nn.BatchNorm2d(width), nn.ReLU(inplace=True)]
        for stage in range(3):
            if stage:
                # No stride in the 1×1: with few channels, oneDNN's backward for AVX2 crashes on it.
                halve, widen = nn.AvgPool2d(1, 2), conv1x1(width, 2 * width)
                shortcut = nn.Sequential(halve, widen, nn.BatchNorm2d(2 * width))
                layers.append(BasicBlock(width, 2 * width, 2, shortcut))
                width *= 2
            layers += [BasicBlock(width, width) for _ in range(depth // 6 - bool(stage))]
        super().__init__(*layers)
        for module in self.modules():
            if isinstance(module, nn.Conv2d):
                nn.init.kaiming_normal_(module.weight, mode="fan_out")

    def forward(self, images: Tensor) -> Tensor:
        # Channels last is the faster on a CPU. Only a copy makes torch see one channel that way.
        pixels = images.permute(0, 2, 3, 1).clone(memory_format=torch.contiguous_format)
        maps = pixels.permute(0, 3, 1, 2)
        for layer in self:
            maps = layer(maps)
        return maps


class Trunk(nn.Module):
    """A backbone as a head sees it: images in, and its last maps out, whose `shape` is [C, H, W].

    A classifier of timm's or torchvision's is cut before its pooling. Grey images are repeated for
    a network that wants three channels.
    """

    def __init__(self, backbone: Backbone, image_shape: ImageShape) -> None:
        super().__init__()
        asks = "image_shape" in inspect.signature(backbone).parameters
        network = backbone(image_shape=image_shape) if asks else backbone()
        if not isinstance(network, nn.Module):
            raise ValueError(
                f"a backbone must give a torch.nn.Module, not {type(network).__name__}"
            )
        self.network = _headless(network)
        first = next((m for m in self.network.modules() if isinstance(m, nn.Conv2d)), None)
        self.wants_colour = first is not None and first.in_channels == 3
        modes = [(module, module.training) for module in self.modules()]
        with torch.no_grad():
            device = next((weight.device for weight in network.parameters()), None)
            maps = self.eval()(torch.zeros(2, *image_shape, device=device))
        for module, training in modes:
            module.training = training
        if not isinstance(maps, Tensor) or maps.dim() != 4:
            found = list(maps.shape) if isinstance(maps, Tensor) else type(maps).__name__
            raise ValueError(
                f"a backbone must give maps [B, C, H, W], not {found}: remove its head"
            )
        self.shape: ImageShape = (maps.shape[1], maps.shape[2], maps.shape[3])

    def forward(self, images: Tensor) -> Tensor:
        if self.wants_colour and images.shape[1] == 1:
            images = images.repeat(1, 3, 1, 1)
        found = getattr(self.network, "forward_features", self.network)(images)
        found = list(found.values()) if isinstance(found, Mapping) else found
        maps: Tensor = found[-1] if isinstance(found, list | tuple) else found
        return maps


def _headless(network: nn.Module) -> nn.Module:
    if hasattr(network, "reset_classifier"):
        network.reset_classifier(0)  # type: ignore[operator]
    elif type(network).__module__.startswith("torchvision.models") and not isinstance(
        network, nn.ModuleDict
    ):
        parts = takewhile(lambda part: part[0] not in _HEADS, network.named_children())
        return nn.Sequential(OrderedDict(parts))
    return network
