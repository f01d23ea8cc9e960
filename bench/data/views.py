"""The images that models see: augmented in training, and under a condition in a test."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from bench.data.background import BLACK, Background
from bench.data.dataset import Dataset, Split
from bench.data.options import CHUNK
from bench.data.perturbations.contract import Perturbation, Perturbed, levels_of, uniform
from bench.refs.options import runner_keywords
from bench.refs.ref import Ref
from bench.store.records import digest
from bench_models.contract import Batch

SAMPLED_VALUES = 2**24
_NEVER_REFLECT = ("occlude", "part_swap", "blank", "distractor")  # they move no edge into view
Victim = tuple[nn.Module, torch.device]  # the model that an attack sees, and where it is


def as_floats(images: Tensor) -> Tensor:
    return images / 255 if images.dtype == torch.uint8 else images


def seed_for(*parts: object) -> int:
    return int(digest(*parts)[:8], 16)


def _fill_key(
    ref: Ref | None, level: float, background: Background, *, training: bool
) -> tuple[object, ...]:
    """Name the fill if it changes this perturbation's images, and the data's digest lacks it.

    That digest holds only a colour that the suite gave. So a fill that was detected retrains no
    model, and repeats no reading, that does not use it.
    """
    if ref is None or (ref.is_builtin and level == 0):
        return ()
    if "background" not in runner_keywords(ref.target):
        return ()
    if background.reflect:
        paints = ref.name in _NEVER_REFLECT or (training and ref.name == "crop")
        return () if ref.is_builtin and paints else ("reflect",)
    return (background.shades,) if background.detected else ()


@dataclass(frozen=True)
class Step:
    """One perturbation of a training regime."""

    perturbation: Ref
    level: float

    def fill_key(self, background: Background) -> tuple[object, ...]:
        """What the background adds to the key of a trial that trains with this step."""
        return _fill_key(self.perturbation, self.level, background, training=True)


class Augmentation:
    """Applies a regime's steps in order, each at a level drawn evenly between ± its own."""

    def __init__(
        self, steps: Sequence[Step], background: Background = BLACK, model: nn.Module | None = None
    ) -> None:
        self._steps = [
            (
                Perturbation(s.perturbation.bind(), background, model),
                s.level,
                levels_of(s.perturbation.target),
            )
            for s in steps
        ]

    def __call__(self, images: Tensor, targets: Tensor, generator: torch.Generator) -> Batch:
        batch = Batch(images, targets)
        for perturb, most, rule in self._steps:
            draws = uniform(images, generator)
            level = most * (draws if rule.drawn else torch.ones_like(draws).copysign(draws))
            shown = perturb(batch.images, batch.targets, level, generator, training=True)
            assert shown.targets is not None
            batch = Batch(shown.images, shown.targets, shown.masks, pose=shown.pose)
        return batch


@dataclass(frozen=True)
class View:
    """One level of one condition. It is drawn on the CPU, so every machine draws the same.

    An attack is drawn where its model is.
    """

    level: float = 0
    perturbation: Ref | None = None
    twin: str | None = None  # a key of Dataset.twins
    one_way: bool = False  # otherwise half of the images get +level, and half get -level
    transfer: bool = False  # an attack is made on another seed's model, and shown to this one
    routing: Ref | None = None  # the model sees the images with this in place of its own

    @property
    def sees_model(self) -> bool:
        return self.perturbation is not None and self.perturbation.sees_model

    @property
    def identity(self) -> object:
        drawn = self.level, self.perturbation and self.perturbation.identity, self.twin
        routed = [("routing", self.routing.identity)] if self.routing else []
        return *drawn, self.one_way, *(["transfer"] if self.transfer else []), *routed

    def fill_key(self, background: Background) -> tuple[object, ...]:
        """What the background adds to the key of a reading of this view."""
        return _fill_key(self.perturbation, self.level, background, training=False)

    def chunks(
        self, data: Dataset, split: Split | None = None, victim: Victim | None = None
    ) -> Iterator[Perturbed]:
        for index in range(-(-len(split or data.test) // CHUNK)):
            yield self.chunk(data, index, split, victim)

    def sample(self, data: Dataset) -> Perturbed:
        """Draw enough images to plan a run: the first chunk, or its start if they are large."""
        count = max(SAMPLED_VALUES // data.test.images[0].size, 16)
        return self.chunk(data.testing_on(count), 0)

    def chunk(
        self, data: Dataset, index: int, split: Split | None = None, victim: Victim | None = None
    ) -> Perturbed:
        """Draw one chunk of examples, from the test split unless another is given."""
        rows = slice(index * CHUNK, (index + 1) * CHUNK)
        part = (split or data.test)[rows]
        images = as_floats(torch.tensor(part.images))
        targets = torch.tensor(part.targets(len(data.info.classes))).float()
        if self.twin:
            redrawn = as_floats(torch.tensor(data.twins[self.twin].images[rows]))
            return Perturbed(redrawn, torch.zeros_like(targets), control=images)
        if self.perturbation is None:
            return Perturbed(images, targets)
        level = self.level * (1.0 - (0 if self.one_way else 2) * (torch.arange(len(images)) % 2))
        model, device = victim or (None, images.device)
        generator = torch.Generator(device).manual_seed(seed_for("view", index, split is None))
        perturb = Perturbation(self.perturbation.bind(), part.background, model)
        inputs = images.to(device), targets.to(device), level.to(device)
        return perturb(*inputs, generator, training=False).cpu()
