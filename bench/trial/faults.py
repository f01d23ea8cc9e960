"""Find the faults of a model that would give wrong results without raising any error."""

from contextlib import suppress
from dataclasses import replace

import torch
from torch import Tensor, nn

from bench.trial.isolation import isolated, seed_everything
from bench.trial.model import Objective, own_loss
from bench.trial.normalised import Wrapper
from bench_models.contract import Batch, Output, is_softmax

RANDOM_IN_EVAL = (
    "gives other scores for the same images each time in eval mode, so its accuracy would be too "
    "low and attacks too weak. The usual cause is `F.dropout(x, p)` without "
    "`training=self.training`. If the model is meant to be random, set `stochastic = True` on it"
)
SCORES_AS_LOGITS = (
    "returns a bare tensor that stays between 0 and 1, as from a sigmoid or from capsule lengths. "
    "Cross-entropy would take those values for logits. Return logits, or `Output(scores)`"
)
LOSES_STATE = (
    "gives other scores once its weights are saved and loaded. Keep all that it learns, counts or "
    "anneals in parameters or buffers (`register_buffer` in `__init__`), and seed what it draws"
)


def is_stochastic(model: nn.Module) -> bool:
    """Say whether the model, or a module in it, declares that it is random in eval mode."""
    return any(getattr(module, "stochastic", False) is True for module in model.modules())


@torch.no_grad()
def _log_scores(model: nn.Module, images: Tensor, seed: int = 0) -> Tensor:
    model.eval()
    with isolated(model):
        seed_everything("randomness", seed)
        return Output.of(model(images.clone())).log_scores.clone()


def is_random_by_mistake(model: nn.Module, images: Tensor) -> bool:
    """Say whether its scores in eval mode depend on the seed, although it doesn't declare that."""
    scores = [_log_scores(model, images, seed) for seed in range(4)]
    same = all(torch.allclose(scores[0], other, 1e-5, 1e-7, equal_nan=True) for other in scores)
    return not same and not is_stochastic(model)


@torch.no_grad()
def gives_bare_scores(model: nn.Module, images: Tensor) -> bool:
    """Say whether it returns a tensor that stays in [0, 1] whatever its weights are.

    Sigmoids and capsule lengths do. A softmax doesn't count, because `Output.of` recognises one.
    """
    model.eval()
    varies = False
    for scale in (0, 0.1, 1, 10, 100):  # the first try is with its own weights
        with isolated(model):
            seed_everything("bounds", scale)
            for weight in model.parameters():
                if scale and weight.is_floating_point():
                    weight.normal_(std=scale)
            result = model(images.clone())
        if not isinstance(result, Tensor) or (not scale and is_softmax(result)):
            return False
        values = result.nan_to_num(0, 0, 0)  # large weights may overflow
        if values.min() < 0 or values.max() > 1 + 1e-5:
            return False
        varies |= bool(values.min() < values.max())
    return varies


def trains_scores_as_logits(model: nn.Module, images: Tensor) -> bool:
    """Say whether the default loss, cross-entropy, would take sigmoids or lengths for logits."""
    trains = own_loss(model) is None and any(weight.requires_grad for weight in model.parameters())
    return trains and gives_bare_scores(model, images)


def for_measuring(model: nn.Module, images: Tensor) -> nn.Module:
    """Return a trained model, behind `Output(scores)` if it gives bare sigmoids or lengths."""
    return _Scores(model).eval() if gives_bare_scores(model, images) else model


class _Scores(Wrapper):
    def forward(self, images: Tensor) -> Output:
        return Output(self.network(images))


def scores_differ(trained: nn.Module, reloaded: nn.Module, images: Tensor) -> bool:
    """Say whether a model scores otherwise once it is built again from its weights."""
    before, after = (_log_scores(model, images).exp() for model in (trained, reloaded))
    return not is_stochastic(trained) and not torch.allclose(before, after, 0, 1e-3, equal_nan=True)


@torch.no_grad()
def loses_state(model: nn.Module, untrained: nn.Module, batch: Batch) -> bool:
    """Say whether the last step of training would leave state that its `state_dict` lacks.

    `untrained` is a second model, built in the same way.
    """
    with suppress(Exception):  # a loss may need gradients, and a trial reports any other fault
        Objective(model).train()(replace(batch, progress=torch.tensor(1.0)))
    try:
        untrained.load_state_dict(model.state_dict())
    except RuntimeError:
        return True
    return scores_differ(model, untrained, batch.images)
