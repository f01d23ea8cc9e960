"""Convolutions that are equivariant to rotation (Cohen and Welling 2016).

A *type* of feature has one map for each of R orientations of its filter. Rotating the image by
360° / R rotates every map, and moves it to the next orientation. Channels are ordered by type,
then orientation. On a grid of pixels this is exact for multiples of 90°, and close in between.
"""

import math

import torch
from torch import Tensor, nn

from bench_models.layers.conv import conv2d

BLUR = 0.6  # the standard deviation, in pixels, of the Gaussians that a filter is made of


def check_rotations(rotations: int) -> int:
    """Refuse a number of orientations that does not include every 90° rotation."""
    if rotations not in range(4, 65, 4):
        raise ValueError(f"rotations must be a multiple of 4 from 4 to 64, not {rotations}")
    return rotations


def circulant(values: Tensor) -> Tensor:
    """[..., R] -> [..., R, R]: row r holds the values, shifted cyclically by r places."""
    steps = torch.arange(values.shape[-1], device=values.device)
    shifted = (steps - steps[:, None]) % len(steps)
    return torch.unflatten(values.index_select(-1, shifted.flatten()), -1, shifted.shape)


class GroupConv(nn.Module):
    """An unpadded convolution from `inputs` types to `types`, each in `rotations` orientations.

    It maps [B, inputs × R, H, H] to [B, types × R, H', H']. With `lifting`, its input is an image
    [B, inputs, H, H], whose channels have no orientations.

    A filter is a weighted sum of Gaussians inside a disc of `kernel` pixels, so it can be drawn at
    any angle. A stride that left pixels over at one edge would break the symmetry, so the disc is
    drawn in a window that is wide enough to leave none.
    """

    def __init__(
        self,
        inputs: int,
        types: int,
        kernel: int,
        stride: int = 1,
        *,
        rotations: int = 8,
        lifting: bool = False,
        relu: bool = False,
    ) -> None:
        super().__init__()
        if min(inputs, types, kernel, stride) < 1:
            raise ValueError("every size of a GroupConv must be at least 1")
        self.kernel, self.stride, self.relu = kernel, stride, relu
        self.rotations, self.lifting = check_rotations(rotations), lifting
        bases = [_gaussians(kernel, kernel + spare, rotations) for spare in range(stride)]
        for spare, basis in enumerate(bases):
            placed = basis.to(torch.get_default_device(), torch.get_default_dtype())
            self.register_buffer(f"basis_{spare}", placed, persistent=False)
        # He et al. 2015, for the filters as they are drawn.
        size = (1 if lifting else rotations, types, inputs, bases[0].shape[1])
        energy = size[0] * inputs * float(bases[0][0].square().sum())
        self.weight = nn.Parameter(math.sqrt(2 / energy) * torch.randn(size))
        self.bias = nn.Parameter(torch.zeros(types))

    def side(self, side: int) -> int:
        """Return the height and width of its output, given those of its input."""
        return (side - self.kernel) // self.stride + 1

    def filters(self, spare: int = 0) -> Tensor:
        """Draw every filter at every angle, as the weight of an ordinary convolution."""
        basis = self.get_buffer(f"basis_{spare}")  # [R, Gaussians, window × window]
        orientations, types, inputs, _ = self.weight.shape
        # The filter at angle r reads orientation q with the weights that angle 0 has for q - r.
        steps = torch.arange(self.rotations, device=basis.device)
        shifted = (steps[:orientations] - steps[:, None]) % orientations
        weights = self.weight.index_select(0, shifted.flatten())
        drawn = weights.view(self.rotations, -1, basis.shape[1]) @ basis
        drawn = drawn.view(self.rotations, orientations, types, inputs, -1).permute(2, 0, 3, 1, 4)
        window = self.kernel + spare
        return drawn.reshape(types * self.rotations, inputs * orientations, window, window)

    def forward(self, maps: Tensor) -> Tensor:
        height, width = maps.shape[-2:]
        if height != width or height < self.kernel:
            raise ValueError(
                f"this GroupConv needs square maps of at least {self.kernel}×{self.kernel}, "
                f"not {height}×{width}"
            )
        filters = self.filters(spare=(height - self.kernel) % self.stride)
        bias = self.bias[:, None].expand(-1, self.rotations).flatten()
        return conv2d(maps, filters, bias, self.stride, relu=self.relu)


class GroupPool(nn.Module):
    """[B, types × R, H, W] -> [B, types]: the maximum over positions and orientations.

    The result is normalised within the image.
    """

    def __init__(self, types: int) -> None:
        super().__init__()
        self.types, self.norm = types, nn.LayerNorm(types)

    def forward(self, maps: Tensor) -> Tensor:
        pooled: Tensor = self.norm(maps.unflatten(1, (self.types, -1)).flatten(2).max(dim=2).values)
        return pooled


def _gaussians(kernel: int, window: int, rotations: int) -> Tensor:
    """Draw a Gaussian for each pixel of the disc, at each angle: [R, pixels, window × window]."""

    def pixels(side: int) -> Tensor:
        """Their positions as complex numbers: 0 is the centre, and i is one pixel up."""
        along = torch.arange(side, dtype=torch.float64, device="cpu") - (side - 1) / 2
        return along - 1j * along[:, None]

    centres = pixels(kernel)[pixels(kernel).abs() <= kernel / 2]
    angles = torch.arange(rotations // 4, dtype=torch.float64, device="cpu") * math.tau / rotations
    rotated = centres * (1j * angles[:, None]).exp()
    distances = (pixels(window) - rotated[..., None, None]).abs()
    drawn = (-0.5 * (distances / BLUR).square()).exp()
    drawn = drawn * (drawn > 1e-6)  # smaller values would lead to subnormal floats, which are slow
    drawn = drawn / drawn.sum((2, 3), keepdim=True)  # so that a flat map looks alike at every angle
    # The other three quadrants are exact copies of the first.
    return torch.cat([drawn.rot90(quadrant, (2, 3)) for quadrant in range(4)]).flatten(2)
