"""Check a perturbation or a dataset against its contract."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import torch

from bench.data.dataset import Dataset
from bench.data.options import LoadOptions
from bench.data.perturbations.contract import levels_of
from bench.data.prepare.assemble import assemble
from bench.data.views import Augmentation, Step, View
from bench.refs.ref import Ref
from bench.tools.plugins.outcomes import Check, Unusual, require
from bench.tools.plugins.sample_data import sample_models

DISJOINT = "test images are not training images"


class PerturbationChecks:
    def __init__(self, ref: Ref, data: Dataset) -> None:
        self.ref, self.data = ref, data.testing_on(32) if ref.sees_model else data
        self.level = levels_of(ref.target).default or (0.1 if ref.sees_model else 1)
        self.model = sample_models(data)["capsnet"] if ref.sees_model else None

    def all(self) -> list[Check]:
        return [
            ("shapes, and values in [0, 1]", self.values),
            ("level 0 equals clean", self.zero),
            ("same result from the same seed", self.repeatable),
            ("leaves its input alone", self.harmless),
        ]

    def shown(self, level: float) -> torch.Tensor:
        victim = None if self.model is None else (self.model, torch.device("cpu"))
        return View(level, self.ref).chunk(self.data, 0, victim=victim).images

    def augmented(self, images: torch.Tensor) -> torch.Tensor:
        targets = View().chunk(self.data, 0).targets
        assert targets is not None
        augment = Augmentation([Step(self.ref, self.level)], model=self.model)
        return augment(images, targets, torch.Generator()).images

    def values(self) -> None:
        """Call it on digits and on blank images. Every call checks what it returns."""
        clean = View().chunk(self.data, 0).images
        self.shown(self.level)
        for images in (clean, 0 * clean):
            self.augmented(images)

    def zero(self) -> None:
        clean = View().chunk(self.data, 0).images
        require(torch.allclose(self.shown(0), clean, atol=1e-4), "the images change at level 0")

    def repeatable(self) -> None:
        same = torch.equal(self.shown(self.level), self.shown(self.level))
        require(same, "two calls differ: draw every random number from `generator`")

    def harmless(self) -> None:
        images = View().chunk(self.data, 0).images
        before = images.clone()
        self.augmented(images)
        require(torch.equal(images, before), "it changes `images` in place: work on a copy")


class DatasetChecks:
    def __init__(self, name: str, read: Callable[..., Any], root: Path) -> None:
        options = LoadOptions(keep_test_copies=True)  # so that `disjoint` can count them
        self.load = partial(assemble, name, partial(read, root), options)

    def all(self) -> list[Check]:
        return [
            ("shapes and values", self.shapes),
            ("same images each time", self.repeatable),
            (DISJOINT, self.disjoint),
        ]

    @cached_property
    def data(self) -> Dataset:
        return self.load()

    def shapes(self) -> str:
        info = self.data.info
        return (
            f"{info.train + info.validation:,} training and {info.test:,} test images of "
            f"{'×'.join(map(str, info.image_shape))}, {len(info.classes)} classes"
        )

    def repeatable(self) -> None:
        a, b = self.data, self.load()
        same = (a.training_digest, a.test.digest) == (b.training_digest, b.test.digest)
        require(same, "two loads differ, so nothing could be stored: seed its randomness")

    def disjoint(self) -> None:
        splits = (self.data.train, self.data.validation)
        trained = {image.tobytes() for split in splits for image in split.images}
        if shared := sum(image.tobytes() in trained for image in self.data.test.images):
            raise Unusual(f"{shared} test images are also in the training split")
