"""The values that pass between a model, its routing and the runner.

B is the batch, K classes, I children, J parents and D the size of a parent's pose.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

import torch
from torch import Tensor, nn

from bench_models.trees import tensor_tree

if TYPE_CHECKING:
    from bench_models.routed_layer import RoutedLayer
    from bench_models.votes import Votes

ImageShape = tuple[int, int, int]  # channels, height, width


@tensor_tree()
@dataclass(frozen=True)
class Batch:
    """A batch of training images, with their classes."""

    images: Tensor  # [B, C, H, W] in [0, 1]
    targets: Tensor  # [B, K] multi-hot floats: a row may hold two classes, or none
    masks: Tensor | None = None  # [B, P, C, H, W]: each of P objects alone, by ascending class
    progress: Tensor | None = None  # []: the share of the planned steps that is done
    # [B] each, by name: the x, y, angle and scale that the last augmentation step applied
    pose: Mapping[str, Tensor] = field(default_factory=dict)


@dataclass(frozen=True)
class RoutingShape:
    """The sizes of one routed layer.

    Couplings shrink as parents multiply, so votes for many parents are lengthened `vote_scale`
    times to keep their weighted sums. Whatever else reads a vote should divide by it.
    """

    children: int
    parents: int
    child_dim: int
    parent_dim: int
    grid: tuple[int, int] = (1, 1)  # children are ordered by row, then column, then type
    vote_scale: float = 1.0
    convolutional: bool = False  # it is a convolutional capsule layer, or stands on one
    on_backbone: bool = False  # it is the class layer of a CapsNet with a backbone


@tensor_tree()
@dataclass(frozen=True)
class Routed:
    """The result of a routing algorithm."""

    poses: Tensor  # [B, J, D]
    activations: Tensor  # [B, J] in [0, 1]
    couplings: Tensor | None = None  # [B, I, J]
    history: tuple[Tensor, ...] = ()  # the couplings of each iteration, first to last


def is_softmax(values: Tensor) -> Tensor:
    """Say whether every row of `[B, K]` holds probabilities that sum to 1."""
    rounding = 1e-2 if values.dtype in (torch.bfloat16, torch.float16) else 1e-5
    return (values >= 0).all() & ((values.float().sum(dim=1) - 1).abs() < rounding).all()


Routing = Callable[[RoutingShape], nn.Module]


class Backbone(Protocol):
    """A function that makes a network from images to feature maps.

    It is passed `image_shape` if it has a parameter of that name. A model's option that is called
    `backbone` and has this annotation takes a `use:` entry in a suite.
    """

    def __call__(self, *args: Any, **options: Any) -> nn.Module: ...


@tensor_tree("scores", "log_scores", "poses", "layers", "votes", "routed")
@dataclass(frozen=True)
class Output:
    """A model's output. Only `scores` is required; each other field allows more measures."""

    scores: Tensor  # [B, K], the probability that each class is present
    log_scores: Tensor = None  # type: ignore[assignment]  # derived from scores when left out
    poses: Tensor | None = None  # [B, K, D], what the model's `draw(poses, classes)` decodes
    layers: Mapping[str, Tensor] = field(default_factory=dict)  # [B, ...] each, for probes
    votes: Votes | None = None  # the votes for the class capsules
    routed: Routed | None = None  # and how they were routed
    # Every routed layer, first to last. `trace` fills it for any model. An export leaves it out.
    routed_layers: tuple[RoutedLayer, ...] = ()

    @staticmethod
    def of(result: Output | Tensor) -> Output:
        """Wrap whatever a model returned. A bare tensor is logits, unless it is a softmax."""
        if isinstance(result, Output):
            return result
        values = result.to(torch.promote_types(result.dtype, torch.float32))
        logits = torch.where(is_softmax(result), values.clamp_min(1e-30).log(), values)
        log_scores = logits.log_softmax(dim=1)
        return Output(log_scores.exp(), log_scores)

    @staticmethod
    def of_capsules(routed_layers: Sequence[RoutedLayer], layers: Mapping[str, Tensor]) -> Output:
        """Make the output of a network whose last routed layer has the class capsules."""
        top = routed_layers[-1]
        return Output(
            top.routed.activations,
            poses=top.routed.poses,
            layers={**layers, "top": top.routed.poses},
            votes=top.votes,
            routed=top.routed,
            routed_layers=tuple(routed_layers),
        )

    def __post_init__(self) -> None:
        if self.log_scores is None:
            floor = torch.finfo(self.scores.dtype).tiny
            object.__setattr__(self, "log_scores", self.scores.clamp_min(floor).log())
