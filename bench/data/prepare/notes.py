"""What a user should hear of a dataset that can be used, but perhaps not as they meant."""

from collections.abc import Iterator, Sequence

import numpy as np

from bench.data.prepare.labels import Several
from bench.data.prepare.pixels import Images

SAMPLE = 100  # images whose edges are looked at
PLAIN_EDGE = 0.9  # the share of edge pixels that one colour must have to be a background
DIM = 1 / 8  # of white
MOST_NAMED = 3


def some(names: Sequence[object], most: int = MOST_NAMED) -> str:
    more = len(names) - most
    return ", ".join(map(str, names[:most])) + (f" and {more:,} more" if more > 0 else "")


def on_brightness(images: Images) -> Iterator[str]:
    brightest = float(images.max()) / _white(images)
    if brightest < DIM:
        yield (
            f"The brightest training pixel is {brightest:.1%} of white. If it is meant to be "
            "white, set `range`."
        )


def on_edges(images: Images) -> Iterator[str]:
    sample = images[:: max(len(images) // SAMPLE, 1)]
    sides = [sample[:, :, 0], sample[:, :, -1], sample[..., 0], sample[..., -1]]
    edge = np.concatenate(sides, axis=2).transpose(0, 2, 1).reshape(-1, images.shape[1])
    colour = np.median(edge, axis=0)
    if colour.max() / _white(images) > DIM and (edge == colour).all(axis=1).mean() > PLAIN_EDGE:
        shades = [round(float(shade) / _white(images), 3) for shade in colour]
        value = "white" if min(shades) == 1 else shades if len(set(shades)) > 1 else shades[0]
        yield (
            "The images' edges are not black, but a canvas and perturbations fill with black. "
            f"Set `background: {value}`, or `background: black` to keep that."
        )


def on_classes(names: Sequence[str], tested: set[int]) -> Iterator[str]:
    if absent := [name for label, name in enumerate(names) if label not in tested]:
        yield f"No test image is of class {some(absent)}."


def on_several(several: Several | None, split: str) -> Iterator[str]:
    if several is not None and (none := int((~several.any(axis=1)).sum())):
        yield f"No class is marked for {none:,} of the {split} images. Accuracy leaves those out."


def _white(images: Images) -> int:
    return 255 if images.dtype == np.uint8 else 1
