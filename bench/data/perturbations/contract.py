"""What a perturbation returns, and how the runner calls one."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

from bench.data.background import BLACK, Background
from bench.data.prepare.depth import ROUNDING
from bench.errors import BadInput
from bench.refs.options import runner_keywords, sees_model

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Perturbed:
    """Perturbed images, with what a plain image can't say."""

    images: Tensor  # [B, C, H, W]
    targets: Tensor | None = None  # [B, K] multi-hot, if the classes present have changed
    control: Tensor | None = None  # a matched twin of each image, such as a swap's ordered one
    pose: Mapping[str, Tensor] = field(default_factory=dict)  # [B] each: x, y, angle, scale
    masks: Tensor | None = None  # [B, P, C, H, W]: each of P objects alone, by ascending class
    valid: Tensor | None = None  # [B] bool: False leaves an image out of every measurement

    def cpu(self) -> "Perturbed":
        moved: dict[str, Any] = {k: v.cpu() for k, v in vars(self).items() if isinstance(v, Tensor)}
        return replace(self, **moved, pose={name: part.cpu() for name, part in self.pose.items()})

    @property
    def counted(self) -> Tensor:
        return torch.ones(len(self.images), dtype=torch.bool) if self.valid is None else self.valid


@dataclass(frozen=True)
class Levels:
    """What the level of a perturbation means. Use it as a decorator; it is optional."""

    label: str = "Level"
    default: float | None = 1  # None: a suite must give one
    most: float | None = None
    whole: bool = False
    signed: bool = False  # whether a suite may give levels below zero, for the other direction
    drawn: bool = True  # False: it draws its own strength, so training passes ± the level itself
    in_training: float | None = None  # the default in a regime, where that differs

    def __call__(self, function: Function) -> Function:
        function.levels = self  # type: ignore[attr-defined]
        return function


def levels_of(function: object) -> Levels:
    found = getattr(function, "levels", None)
    return found if isinstance(found, Levels) else Levels()


class Perturbation:
    """A perturbation function with its options bound."""

    def __init__(
        self,
        function: Callable[..., Tensor | Perturbed],
        background: Background = BLACK,
        model: nn.Module | None = None,
    ) -> None:
        """Bind the function. An attack with no model, as in planning, leaves the images alone."""
        self._function, self._background, self._model = function, background, model
        self._wants, self._attacks = runner_keywords(function), sees_model(function)

    def __call__(
        self,
        images: Tensor,
        targets: Tensor,
        level: Tensor,
        generator: torch.Generator,
        *,
        training: bool,
    ) -> Perturbed:
        own = targets.clone() if "targets" in self._wants else None  # it may write to them
        offered = {"targets": own, "training": training, "background": self._background}
        call = partial(self._function, **{key: offered[key] for key in self._wants})
        if not self._attacks:
            result = call(images, level, generator)
        elif self._model is None:
            result = images
        else:
            with _under_attack(self._model):
                result = call(images.clone(), level, generator, model=self._model)
        shown = result if isinstance(result, Perturbed) else Perturbed(result)
        if not isinstance(shown.images, Tensor) or shown.images.shape != images.shape:
            found = getattr(shown.images, "shape", type(shown.images).__name__)
            raise BadInput(f"{self._name} must return images of {images.shape}, not {found}.")
        given = {name: getattr(shown, name) for name in ("images", "targets", "control", "masks")}
        floats: dict[str, Any] = {
            name: (values.detach() if self._attacks else values).to(images)
            for name, values in given.items()
            if values is not None
        }
        if images.is_cpu:  # on a GPU, reading the values would stall every step
            for name, values in floats.items():
                self._check(name, values)
        return replace(shown, **floats | {"targets": floats.get("targets", targets)})

    @property
    def _name(self) -> str:
        function = getattr(self._function, "func", self._function)
        return f"the perturbation {getattr(function, '__name__', type(function).__name__)}"

    def _check(self, name: str, values: Tensor) -> None:
        low, high = map(float, values.detach().aminmax())
        if math.isnan(low):
            raise BadInput(f"{self._name} gave {name} with NaN in them.")
        if low < -ROUNDING or high > 1 + ROUNDING:
            raise BadInput(
                f"{self._name} gave {name} whose values run from {low:.4g} to {high:.4g}. They "
                "must lie in [0, 1]: end with `.clamp(0, 1)`."
            )


@contextmanager
def _under_attack(model: nn.Module) -> Iterator[None]:
    """Put a model in eval mode, with gradients for the images but not for its weights."""
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    modes = [(module, module.training) for module in model.modules()]
    try:
        model.eval()
        for weight in weights:
            weight.requires_grad_(False)
        with torch.enable_grad():
            yield
    finally:
        for weight in weights:
            weight.requires_grad_(True)
        for module, training in modes:
            module.training = training


class DrawnAhead:
    """Stands in for the generator while several batches of `size` images are perturbed as one.

    It makes all the draws of the first batch, then those of the second, and so on.
    """

    def __init__(
        self, generator: torch.Generator, shapes: list[tuple[int, ...]], batches: int, size: int
    ) -> None:
        draw = partial(torch.rand, generator=generator, device=generator.device)
        by_batch = [[draw(size, *shape) for shape in shapes] for _ in range(batches)]
        self.size, self.draws = size, map(torch.cat, zip(*by_batch, strict=True))


def uniform(like: Tensor, generator: torch.Generator | DrawnAhead, *shape: int) -> Tensor:
    """Draw `[B, *shape]` values from -1 to 1, on the device of `like`."""
    if isinstance(generator, DrawnAhead):
        return 2 * next(generator.draws) - 1
    return 2 * torch.rand(len(like), *shape, generator=generator, device=like.device) - 1


def neighbours(values: Tensor, generator: torch.Generator | DrawnAhead) -> Tensor:
    """Give each image the value `[B]` of the one before it in its own batch."""
    size = generator.size if isinstance(generator, DrawnAhead) else len(values)
    return values.reshape(-1, size).roll(1, dims=1).flatten()


def where_rows(rows: Tensor, chosen: Tensor, other: Tensor) -> Tensor:
    """Take `chosen` for the images where the `[B]` mask is set, and `other` for the rest."""
    mask = rows.view(-1, *[1] * (chosen.ndim - 1))
    if chosen.is_floating_point():  # exact at 0 and 1, and on a CPU several times as fast
        return torch.lerp(other, chosen, mask.to(chosen))
    return torch.where(mask, chosen, other)
