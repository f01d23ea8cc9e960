"""What fills the space that a canvas or a perturbation adds to an image."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor

if TYPE_CHECKING:  # a suite is read, and its mistakes are refused, before torch is imported
    import torch
    from torch import Tensor

FAINTEST_INK = 1e-3  # less is rounding: a byte's step is 4e-3
SAMPLE = 500  # about how many images' edges are looked at
DARK = 1 / 4  # edges count as black if their median and their 5th percentile add up to no more
PLAIN_SHARE, PLAIN_WITHIN = 0.9, 0.01  # edges are plain if that share is so near to one colour


@dataclass(frozen=True)
class Background:
    """A dataset's background colour, or its lack of one.

    A perturbation gets it by naming `background: Background = Background()`.
    """

    shades: tuple[float, ...] = (0.0,)  # in [0, 1]: one for all channels, or one for each
    reflect: bool = False  # the images fill their frame, so moving them mirrors their edges
    detected: bool = False  # the colour was found on the images' edges, and not given by the suite

    @staticmethod
    def parse(value: Any) -> Background:
        """Read `reflect`, a colour's name, or one shade or a list of them (0 to 1, or bytes)."""
        if isinstance(value, Background):
            return value
        if isinstance(value, str) and value.strip().lower() == "reflect":
            return Background(reflect=True)
        try:
            if isinstance(value, str) and not value.replace(".", "", 1).isdigit():
                shades = [byte / 255 for byte in ImageColor.getrgb(value.strip())[:3]]
            else:
                shades = [float(x) for x in (value if isinstance(value, list) else [value])]
            if max(shades) > 1 and all(shade.is_integer() for shade in shades):
                shades = [shade / 255 for shade in shades]
        except (TypeError, ValueError, OverflowError):
            shades = []
        if isinstance(value, bool) or not shades or not all(0 <= x <= 1 for x in shades):
            raise ValueError(
                "expected reflect, a colour such as white, a shade from 0 to 1, or a list"
            )
        return Background(tuple(shades[:1] if len(set(shades)) == 1 else shades))

    @staticmethod
    def detect(images: NDArray[Any]) -> Background:
        """Judge `[N, C, H, W]` images by their edges: black, one other colour, or photographs."""
        # An even step could meet only one class, where the classes alternate.
        sample = images[np.random.RandomState(0).permutation(len(images))[:SAMPLE]]
        sides = [sample[:, :, 0], sample[:, :, -1], sample[..., 0], sample[..., -1]]
        edge = np.concatenate(sides, axis=2).transpose(0, 2, 1).reshape(-1, images.shape[1])
        edge = edge / (255 if images.dtype == np.uint8 else 1)
        if np.quantile(edge.max(axis=1), [0.05, 0.5]).sum() <= DARK:
            return BLACK
        colour = np.median(edge, axis=0)
        if (np.abs(edge - colour).max(axis=1) <= PLAIN_WITHIN).mean() < PLAIN_SHARE:
            return Background(reflect=True)
        return replace(Background.parse(colour.clip(0, 1).tolist()), detected=True)

    @property
    def is_black(self) -> bool:
        return not any(self.shades)

    def like(self, images: Tensor) -> Tensor:
        """Return the colour as `[C, 1, 1]` or `[1, 1, 1]`, on the device of `images`."""
        return _on_device(self.shades, images.device, images.dtype)

    def removed(self, images: Tensor) -> Tensor:
        """Subtract the colour, so that padding with zeros and adding images leave it alone."""
        return images if self.is_black else images - self.like(images)

    def restored(self, signed: Tensor) -> Tensor:
        """Undo `removed`."""
        return signed if self.is_black else signed + self.like(signed)

    def ink(self, images: Tensor) -> Tensor:
        """Measure how far each value is from the background, from 0 to 1."""
        if self.is_black:
            return images
        colour = self.like(images)
        ink = (images - colour).abs() / colour.maximum(1 - colour)
        return ink * (ink > FAINTEST_INK)

    def inked(self, ink: Tensor) -> Tensor:
        """Draw `ink`, from 0 to 1, in white or black, whichever stands out more."""
        colour = self.like(ink)
        return colour + ink * ((colour < 0.5).to(ink) - colour)


BLACK = Background()


@cache
def _on_device(shades: tuple[float, ...], device: torch.device, dtype: torch.dtype) -> Tensor:
    import torch

    return torch.tensor(shades, dtype=dtype, device=device).view(-1, 1, 1)
