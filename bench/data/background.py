"""The colour of an image where there is no object."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import torch
from PIL import ImageColor
from torch import Tensor

FAINTEST_INK = 1e-3  # less is rounding: a byte's step is 4e-3


@dataclass(frozen=True)
class Background:
    """A perturbation is passed the dataset's if it has `background: Background = Background()`."""

    shades: tuple[float, ...] = (0.0,)  # in [0, 1]: one for all channels, or one for each
    reflect: bool = False  # the images fill their frame, so moving them mirrors their edges
    detected: bool = False  # the colour was found on the images' edges, and not given by the suite

    @staticmethod
    def parse(value: Any) -> "Background":
        """From a colour's name, or from a shade or a list of them, each up to 1 or in bytes."""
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
            raise ValueError("expected a colour such as white, a shade from 0 to 1, or a list")
        return Background(tuple(shades[:1] if len(set(shades)) == 1 else shades))

    @property
    def is_black(self) -> bool:
        return not any(self.shades)

    def like(self, images: Tensor) -> Tensor:
        """The colour as `[C, 1, 1]` or `[1, 1, 1]`, on the device of `images`."""
        return _on_device(self.shades, images.device, images.dtype)

    def removed(self, images: Tensor) -> Tensor:
        """Signed values that are 0 on the background, so that padding and adding treat it well."""
        return images if self.is_black else images - self.like(images)

    def restored(self, signed: Tensor) -> Tensor:
        return signed if self.is_black else signed + self.like(signed)

    def ink(self, images: Tensor) -> Tensor:
        """How far each value is from the background, from 0 to 1."""
        if self.is_black:
            return images
        colour = self.like(images)
        ink = (images - colour).abs() / torch.maximum(colour, 1 - colour)
        return ink * (ink > FAINTEST_INK)

    def inked(self, ink: Tensor) -> Tensor:
        """`ink` from 0 to 1, drawn in white or black, whichever stands out more."""
        colour = self.like(ink)
        return colour + ink * ((colour < 0.5).to(ink) - colour)


BLACK = Background()


@cache
def _on_device(shades: tuple[float, ...], device: torch.device, dtype: torch.dtype) -> Tensor:
    return torch.tensor(shades, dtype=dtype, device=device).view(-1, 1, 1)
