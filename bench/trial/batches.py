"""Make an epoch's augmented batches, several in one go where that gives the very same images.

That saves small operations, each of which is a launch on a GPU.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

import torch
from torch import Generator, Tensor

from bench.data.perturbations.contract import DrawnAhead
from bench.data.perturbations.crop import random_crop
from bench.data.views import Augmentation, Step, as_floats
from bench_models.contract import Batch

PIXELS_AT_ONCE = {"cpu": 2**19, "cuda": 2**24}  # on a CPU, they should stay in cache
# The built-ins that treat each image alone, and the shape of what each draws for an image.
DRAWS: dict[str, list[tuple[int, ...]]] = {"rotate": [], "flip": [], "shift": [()], "crop": [(2,)]}


@dataclass(frozen=True)
class Batches:
    images: Tensor
    targets: Tensor
    sides: tuple[int, ...]  # the height and width that the model takes
    steps: tuple[Step, ...]
    augment: Augmentation

    def one(self, rows: Tensor, generator: Generator) -> Batch:
        images, targets = self.images.index_select(0, rows), self.targets.index_select(0, rows)
        images = random_crop(as_floats(images), self.sides, generator)
        return self.augment(images, targets, generator)

    def each(self, order: Tensor, size: int, generator: Generator) -> Iterator[Batch]:
        """Yield what `one` gives for each `size` rows of `order`."""
        shapes = self._draws()
        count = PIXELS_AT_ONCE.get(order.device.type, 0) // (size * self.images[0].numel())
        together = len(order) // size * size if shapes is not None and count > 1 else 0
        for start in range(0, together, size * max(count, 1)):
            rows = order[start : min(start + size * count, together)]
            ahead = DrawnAhead(generator, shapes or [], len(rows) // size, size)
            whole = self.one(rows, cast(Generator, ahead))
            for first in range(0, len(rows), size):
                part = slice(first, first + size)
                # Detached, or a model's change in place would tie the next batch to its graph.
                pose = {name: values[part].detach() for name, values in whole.pose.items()}
                yield Batch(whole.images[part].detach(), whole.targets[part].detach(), pose=pose)
        for start in range(together, len(order), size):
            yield self.one(order[start : start + size], generator)

    def _draws(self) -> list[tuple[int, ...]] | None:
        """List the shapes that one batch draws, in order. None if batches must go one by one."""
        refs = [step.perturbation for step in self.steps]
        known = all(ref.is_builtin and ref.name in DRAWS for ref in refs)
        if not known or self.images.shape[2:] != torch.Size(self.sides):
            return None
        return [shape for ref in refs for shape in ((), *DRAWS[ref.name])]  # the level comes first
