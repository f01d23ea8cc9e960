"""Put a layer that standardises pixels before a model, as a regime's `normalize` asks."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from bench.data.dataset import Split
from bench.data.prepare.depth import blocks
from bench.errors import BadInput
from bench.refs.ref import Ref
from bench_models.backbones import standardising_trunks
from bench_models.contract import Batch


class Wrapper(nn.Module):
    """A module around `network`, which has that network's other attributes too."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def __getattr__(self, name: str) -> Any:
        try:
            return super().__getattr__(name)
        except AttributeError:
            if name == "network" or name.startswith("__"):
                raise
            return getattr(self.network, name)


class Normalised(Wrapper):
    """Takes pixels from 0 to 1, and standardises them for the network."""

    pixel_mean: Tensor  # [C, 1, 1]
    pixel_std: Tensor

    def __init__(self, network: nn.Module, mean: Tensor, std: Tensor) -> None:
        super().__init__(network)
        for trunk in standardising_trunks(network):  # or the pixels would be standardised twice
            trunk.take_pixels_as_given()
        self.register_buffer("pixel_mean", mean.view(-1, 1, 1))
        self.register_buffer("pixel_std", std.view(-1, 1, 1))

    def forward(self, images: Tensor) -> Any:
        return self.network(self._standardised(images))

    def own_loss(self, loss: Callable[[Batch], object], batch: Batch) -> object:
        """Compute the network's loss. A decoder's targets, the masks, stay raw pixels."""
        masks = batch.images[:, None] if batch.masks is None else batch.masks
        return loss(replace(batch, images=self._standardised(batch.images), masks=masks))

    def _standardised(self, images: Tensor) -> Tensor:
        return (images - self.pixel_mean) / self.pixel_std


def statistics(step: Ref, train: Split) -> tuple[Tensor, Tensor]:
    """Return each channel's mean and deviation: the step's own, or the training images'."""
    given, images = step.bind().keywords, train.images  # type: ignore[attr-defined]
    channels, sums = images.shape[1], np.zeros((2, images.shape[1]))
    if not (given.get("mean") and given.get("std")):
        if not len(images):
            raise BadInput(
                "normalize has no training images to take a mean and a deviation from. Give the "
                "`mean` and `std` that the weights were trained with."
            )
        for rows in blocks(images.shape):
            block = images[rows].astype(np.float64) / (255 if images.dtype == np.uint8 else 1)
            sums += block.sum(axis=(0, 2, 3)), np.einsum("nchw,nchw->c", block, block)
    mean, square = sums / max(images.size / channels, 1)
    deviation = np.sqrt(np.maximum(square - mean**2, 0))
    found = []
    for name, usual in {"mean": mean, "std": np.where(deviation > 1e-6, deviation, 1)}.items():
        if len(values := given.get(name) or usual) not in (1, channels):
            raise BadInput(
                f"normalize has {len(values)} values in `{name}`, but the images have {channels} "
                "channels. Give one, or one for each."
            )
        found.append(torch.tensor(np.broadcast_to(values, channels), dtype=torch.float32))
    return found[0], found[1]
