"""A model behind a layer that standardises its pixels, as a regime's `normalize` asks."""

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
from bench_models.contract import Batch


class Normalised(nn.Module):
    """It takes pixels from 0 to 1, and passes for `network` in all else."""

    pixel_mean: Tensor  # [C, 1, 1]
    pixel_std: Tensor

    def __init__(self, network: nn.Module, mean: Tensor, std: Tensor) -> None:
        super().__init__()
        self.network = network
        self.register_buffer("pixel_mean", mean.view(-1, 1, 1))
        self.register_buffer("pixel_std", std.view(-1, 1, 1))

    def forward(self, images: Tensor) -> Any:
        return self.network(self._standardised(images))

    def own_loss(self, loss: Callable[[Batch], object], batch: Batch) -> object:
        """The network's. A decoder still draws the pixels themselves, which are the masks."""
        masks = batch.images[:, None] if batch.masks is None else batch.masks
        return loss(replace(batch, images=self._standardised(batch.images), masks=masks))

    def _standardised(self, images: Tensor) -> Tensor:
        return (images - self.pixel_mean) / self.pixel_std

    def __getattr__(self, name: str) -> Any:
        try:
            return super().__getattr__(name)
        except AttributeError:
            if name == "network" or name.startswith("__"):
                raise
            return getattr(self.network, name)


def statistics(step: Ref, train: Split) -> tuple[Tensor, Tensor]:
    """The mean and the deviation of each channel: the step's own, or the training images'."""
    given, images = step.bind().keywords, train.images  # type: ignore[attr-defined]
    channels, sums = images.shape[1], np.zeros((2, images.shape[1]))
    for rows in () if given.get("mean") and given.get("std") else blocks(images.shape):
        block = images[rows].astype(np.float64) / (255 if images.dtype == np.uint8 else 1)
        sums += block.sum(axis=(0, 2, 3)), np.einsum("nchw,nchw->c", block, block)
    mean, square = sums / (images.size / channels)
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
