"""Hold any model to one way of being called."""

from collections.abc import Callable
from functools import partial
from typing import cast

import torch
from torch import Tensor, nn

from bench.data.dataset import Dataset
from bench.refs.ref import Ref
from bench.trial.normalised import Normalised, statistics
from bench_models.contract import Batch, Output
from bench_models.layers.capsules import RoutedCapsules

SOFTMAXED_TWICE = (
    "gave values from 0 to 1 in place of logits, so softmax was applied on top of them (return "
    "logits, or `Output(scores)`)"
)
LOST_MARGIN_LOSS = (
    "has capsule layers but no `loss` method, so it trains with cross-entropy, not the margin loss "
    "(add `def loss(self, batch): return margin_loss(self(batch.images).scores, batch.targets)`)"
)


class TrialError(Exception):
    """A trial went wrong in a way that needs no traceback to explain."""


def build(ref: Ref, data: Dataset, normalize: Ref | None = None) -> nn.Module:
    model = ref.bind()(data.info.image_shape, len(data.info.classes))
    if not isinstance(model, nn.Module):
        raise TrialError(f"{ref.use} gave a {type(model).__name__}, not a torch.nn.Module")
    return Normalised(model, *statistics(normalize, data.train)) if normalize else model


def predict(model: nn.Module, images: Tensor, classes: int) -> Output:
    """The model's Output, made from its logits if that is what it gives."""
    result = model(images)
    scores = result.scores if isinstance(result, Output) else result
    if not isinstance(scores, Tensor) or scores.shape != (len(images), classes):
        found = list(scores.shape) if isinstance(scores, Tensor) else type(scores).__name__
        raise TrialError(
            f"forward must give logits or scores of shape {[len(images), classes]}, not {found}"
        )
    return Output.of(result)


def gives_probabilities(model: nn.Module, images: Tensor) -> bool:
    """Whether a bare tensor, which is taken for logits, looks like a softmax or like lengths."""
    result = model(images)
    return isinstance(result, Tensor) and bool(0 <= result.min() < result.max() <= 1)


def drawer(model: nn.Module) -> Callable[[Tensor, Tensor], Tensor] | None:
    """The model's `draw(poses, classes)`, if it has a decoder."""
    return getattr(model, "draw", None)


def own_loss(model: nn.Module) -> Callable[[Batch], object] | None:
    if isinstance(model, Normalised):
        inner = own_loss(model.network)
        return inner and partial(model.own_loss, inner)
    own = getattr(model, "loss", None)
    return own if callable(own) and not isinstance(own, nn.modules.loss._Loss) else None


def loses_margin_loss(model: nn.Module) -> bool:
    return own_loss(model) is None and any(isinstance(m, RoutedCapsules) for m in model.modules())


class Objective(nn.Module):
    """A model's loss as a `forward`, which is what data-parallel training hooks into."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, batch: Batch) -> Tensor:
        if (own := own_loss(self.model)) is not None:
            return cast(Tensor, own(batch))
        log_scores = predict(self.model, batch.images, batch.targets.shape[1]).log_scores
        targets = batch.targets + (batch.targets.sum(dim=1, keepdim=True) == 0)  # none: uniform
        return torch.nn.functional.cross_entropy(log_scores, targets / targets.sum(1, keepdim=True))
