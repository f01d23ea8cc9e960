"""Backbones: networks from images to the feature maps that capsules or another head take."""

import inspect
from collections import OrderedDict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import takewhile
from typing import Any

import torch
from torch import Tensor, nn

from bench_models.channels import scaled
from bench_models.contract import Backbone, ImageShape

_HEADS = ("avgpool", "classifier", "fc", "head", "heads")  # where torchvision's networks start one
_IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # what torchvision's were trained with


class ResNet(nn.Sequential):
    """The CIFAR ResNet of He et al. 2016: three stages, of which the last two halve the map.

    `depth` is 8, 14, 20 and so on. `width` is the first stage's channels. Each later stage
    doubles it. Where a block changes shape, its shortcut is a 1×1 convolution. `channel_scale`
    multiplies the channels of every stage.
    """

    def __init__(
        self,
        image_shape: ImageShape,
        *,
        depth: int = 20,
        width: int = 16,
        channel_scale: float = 1.0,
    ) -> None:
        from torchvision.models.resnet import BasicBlock, conv1x1, conv3x3

        if depth % 6 != 2 or not 8 <= depth <= 1202 or width < 1:
            raise ValueError(
                f"a ResNet's depth is 8, 14, 20... 1202 and its width at least 1, "
                f"not {depth} and {width}"
            )
        widths = [scaled(width * 2**stage, channel_scale) for stage in range(3)]
        width = widths[0]
        layers = [conv3x3(image_shape[0], width), nn.BatchNorm2d(width), nn.ReLU(inplace=True)]
        for stage, wider in enumerate(widths):
            if stage:
                # No stride in the 1×1: with few channels, oneDNN's backward for AVX2 crashes on it.
                halve, widen = nn.AvgPool2d(1, 2), conv1x1(width, wider)
                shortcut = nn.Sequential(halve, widen, nn.BatchNorm2d(wider))
                layers.append(BasicBlock(width, wider, 2, shortcut))
                width = wider
            layers += [BasicBlock(width, width) for _ in range(depth // 6 - bool(stage))]
        super().__init__(*layers)
        for module in self.modules():
            if isinstance(module, nn.Conv2d):
                nn.init.kaiming_normal_(module.weight, mode="fan_out")

    def forward(self, images: Tensor) -> Tensor:
        # Channels last is faster on a CPU. Only a copy makes torch see one channel that way.
        pixels = images.permute(0, 2, 3, 1).clone(memory_format=torch.contiguous_format)
        maps = pixels.permute(0, 3, 1, 2)
        for layer in self:
            maps = layer(maps)
        return maps


class Standardising(nn.Module):
    """The base of a wrapper whose network may come with its own pixel statistics, and weights."""

    mean: Tensor | None  # [C, 1, 1]
    std: Tensor | None
    pretrained = False
    wants_colour = False

    def __init__(self) -> None:
        super().__init__()
        self.take_pixels_as_given()

    def take_pixels_as_given(self) -> None:
        """Stop standardising the pixels."""
        self.register_buffer("mean", None, persistent=False)
        self.register_buffer("std", None, persistent=False)

    def standardise_with(self, mean: Tensor, std: Tensor, channels: int) -> None:
        """Use these statistics `[C]`, or their averages if the network has other channels."""
        mean, std = mean.view(-1, 1, 1), std.view(-1, 1, 1)
        self.mean, self.std = (mean, std) if len(mean) == channels else (mean.mean(0), std.mean(0))

    def expects(self, mean: Tensor, std: Tensor) -> bool:
        """Say whether these statistics `[C]` are the ones that it standardises with."""
        return all(
            own is not None and bool(((own.flatten().cpu() - given).abs() < 1e-6).all())
            for own, given in ((self.mean, mean), (self.std, std))
        )

    def prepared(self, images: Tensor) -> Tensor:
        """Return the images as the network takes them."""
        if self.wants_colour and images.shape[1] == 1:
            images = images.repeat(1, 3, 1, 1)
        if self.mean is not None and self.std is not None:
            images = (images - self.mean) / self.std
        return images


class Trunk(Standardising):
    """Wraps a backbone for a head: it takes images, and gives maps whose `shape` is [C, H, W].

    A timm or torchvision classifier is cut before its pooling, and if it is pretrained, its pixels
    are standardised as in its training. Grey images are repeated for a network that wants three
    channels. Maps with their channels last, as a Swin's are, get them first.
    """

    def __init__(self, backbone: Backbone, image_shape: ImageShape) -> None:
        super().__init__()
        asks = "image_shape" in inspect.signature(backbone).parameters
        with _watching_loads() as loaded:
            network = backbone(image_shape=image_shape) if asks else backbone()
        if not isinstance(network, nn.Module):
            raise ValueError(
                f"a backbone must give a torch.nn.Module, not {type(network).__name__}"
            )
        if getattr(backbone, "keywords", {}).get("pretrained") is True:
            loaded.append(network)
        self.pretrained = bool(loaded)
        self.network = _headless(network)
        first = next((m for m in self.network.modules() if isinstance(m, nn.Conv2d)), None)
        self.wants_colour = first is not None and first.in_channels == 3
        self.channels_last = False
        maps, untouched = self._try_out(image_shape, first)
        if not isinstance(maps, Tensor) or maps.dim() != 4:
            found = list(maps.shape) if isinstance(maps, Tensor) else type(maps).__name__
            raise ValueError(
                f"a backbone must give maps [B, C, H, W], not {found}: remove its head"
            )
        self.channels_last = _has_channels_last(self.network, maps)
        channels, height, width = (maps.movedim(3, 1) if self.channels_last else maps).shape[1:]
        self.shape: ImageShape = (channels, height, width)
        if first is not None and untouched and (known := _training_statistics(loaded)):
            mean, std = (torch.tensor(part, device=maps.device) for part in known)
            self.standardise_with(mean, std, first.in_channels)

    def forward(self, images: Tensor) -> Tensor:
        found = getattr(self.network, "forward_features", self.network)(self.prepared(images))
        found = list(found.values()) if isinstance(found, Mapping) else found
        maps: Tensor = found[-1] if isinstance(found, list | tuple) else found
        return maps.movedim(3, 1) if self.channels_last else maps

    def _try_out(self, image_shape: ImageShape, first: nn.Module | None) -> tuple[Tensor, bool]:
        """Return the maps of grey images, and whether the first convolution saw them unchanged.

        If it did not, the user's own code already standardises them. White would not show that,
        because 2x − 1 leaves it as it is.
        """
        seen: list[Tensor] = []
        modes = [(module, module.training) for module in self.modules()]
        device = next((weight.device for weight in self.parameters()), None)
        watch = (first or self).register_forward_pre_hook(lambda _, given: seen.extend(given[:1]))
        with watch, torch.no_grad():
            maps = self.eval()(torch.full((2, *image_shape), 0.25, device=device))
        for module, training in modes:
            module.training = training
        unchanged = (x.is_meta or abs(x.max() - 0.25) < 1e-4 for x in seen[:1])
        return maps, self.pretrained and all(unchanged)


def is_pretrained(model: nn.Module) -> bool:
    """Say whether the model has a backbone that came with trained weights."""
    return any(isinstance(m, Standardising) and m.pretrained for m in model.modules())


def standardising_trunks(model: nn.Module) -> list[Standardising]:
    """Return the model's backbones that standardise their pixels with their own statistics."""
    return [m for m in model.modules() if isinstance(m, Standardising) and m.mean is not None]


@contextmanager
def _watching_loads() -> Iterator[list[nn.Module]]:
    """Collect the modules that load weights in the block.

    Neither timm nor torchvision marks a network as pretrained, and a user's function may hide the
    option that asks for it.
    """
    loaded: list[nn.Module] = []
    load = nn.Module.load_state_dict

    def watched(module: nn.Module, *arguments: Any, **options: Any) -> Any:
        loaded.append(module)
        return load(module, *arguments, **options)

    nn.Module.load_state_dict = watched  # type: ignore[method-assign, assignment]
    try:
        yield loaded
    finally:
        nn.Module.load_state_dict = load  # type: ignore[method-assign]


def _training_statistics(loaded: list[nn.Module]) -> tuple[Sequence[float], ...] | None:
    """Return the mean and deviation that a timm or torchvision network was trained with."""
    for module in loaded:
        if "mean" in (config := getattr(module, "pretrained_cfg", {})):
            return config["mean"], config["std"]
        if type(module).__module__.startswith("torchvision.models"):
            return _IMAGENET
    return None


def _has_channels_last(network: nn.Module, maps: Tensor) -> bool:
    """Go by timm's word, or else by a last layer that works along the last axis."""
    if layout := getattr(network, "output_fmt", None):
        return bool(layout == "NHWC")
    layers = [m for m in network.modules() if isinstance(getattr(m, "weight", None), Tensor)]
    if not layers or not isinstance(layers[-1], nn.Linear | nn.LayerNorm):
        return False
    return maps.shape[3] == len(layers[-1].weight) != maps.shape[1]


def _headless(network: nn.Module) -> nn.Module:
    """Remove the pooling and the classifier of a timm or torchvision network."""
    if hasattr(network, "reset_classifier"):
        network.reset_classifier(0)  # type: ignore[operator]
    elif type(network).__module__.startswith("torchvision.models") and not isinstance(
        network, nn.ModuleDict
    ):
        parts = takewhile(lambda part: part[0] not in _HEADS, network.named_children())
        return nn.Sequential(OrderedDict(parts))
    return network
