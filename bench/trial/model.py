"""Build any model, and call it and its loss in one uniform way."""

from collections.abc import Callable
from functools import partial
from typing import cast

import torch
from torch import Tensor, nn

from bench.data.dataset import Dataset
from bench.refs.ref import Ref
from bench.store.facts import DatasetInfo
from bench.trial.isolation import seed_everything
from bench.trial.normalised import Normalised, statistics
from bench_models.backbones import standardising_trunks
from bench_models.contract import Batch, Output
from bench_models.layers.capsules import RoutedCapsules
from bench_models.tracing import trace

LOST_MARGIN_LOSS = (
    "has capsule layers but no `loss` method, so it trains with cross-entropy, not the margin loss "
    "(add `def loss(self, batch): return margin_loss(self(batch.images).scores, batch.targets)`)"
)


class TrialError(Exception):
    """A trial went wrong in a way that needs no traceback to explain."""


def initial_model(ref: Ref, info: DatasetInfo, seed: int) -> nn.Module:
    """Build the model as a trial of this seed does.

    Its weights need not be all that it draws: a fixed permutation may be in no `state_dict`.
    """
    make = ref.bind()  # first, since a file may set or use a seed as it is imported
    seed_everything("weights", seed)
    model = make(info.image_shape, len(info.classes))
    if not isinstance(model, nn.Module):
        raise TrialError(f"{ref.use} gave a {type(model).__name__}, not a torch.nn.Module")
    return model


def build(ref: Ref, data: Dataset, normalize: Ref | None = None, seed: int = 0) -> nn.Module:
    """Build the model for this data, behind the first layer that `normalize` asks for."""
    model = initial_model(ref, data.info, seed)
    if normalize is None:
        return model
    mean, std = statistics(normalize, data.train)
    if any(t.pretrained and not t.expects(mean, std) for t in standardising_trunks(model)):
        return model  # a pretrained backbone keeps the statistics that it was trained with
    return Normalised(model, mean, std)


def predict(model: nn.Module, images: Tensor, classes: int) -> Output:
    """Return the model's Output, made from its logits if it gives a bare tensor."""
    result = model(images)
    scores = result.scores if isinstance(result, Output) else result
    if not isinstance(scores, Tensor) or scores.shape != (len(images), classes):
        found = list(scores.shape) if isinstance(scores, Tensor) else type(scores).__name__
        raise TrialError(
            f"forward must give logits or scores of shape {[len(images), classes]}, not {found}"
        )
    return Output.of(result)


def predict_traced(model: nn.Module, images: Tensor, classes: int) -> Output:
    """Return what `predict` does, with every routed layer in `routed_layers`."""
    return trace(model, images, partial(predict, model, classes=classes))


def drawer(model: nn.Module) -> Callable[[Tensor, Tensor], Tensor] | None:
    """Return the model's `draw(poses, classes)`, if it has a decoder."""
    return getattr(model, "draw", None)


def own_loss(model: nn.Module) -> Callable[[Batch], object] | None:
    """Return the model's `loss(batch)` method, if it has one."""
    if isinstance(model, Normalised):
        inner = own_loss(model.network)
        return inner and partial(model.own_loss, inner)
    own = getattr(model, "loss", None)
    return own if callable(own) and not isinstance(own, nn.modules.loss._Loss) else None


def loses_margin_loss(model: nn.Module) -> bool:
    return own_loss(model) is None and any(isinstance(m, RoutedCapsules) for m in model.modules())


class Objective(nn.Module):
    """Computes a model's loss in `forward`, which is what data-parallel training hooks into."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, batch: Batch) -> Tensor:
        if (own := own_loss(self.model)) is not None:
            return cast(Tensor, own(batch))
        log_scores = predict(self.model, batch.images, batch.targets.shape[1]).log_scores
        targets = batch.targets + (batch.targets.sum(dim=1, keepdim=True) == 0)  # none: uniform
        return torch.nn.functional.cross_entropy(log_scores, targets / targets.sum(1, keepdim=True))
