"""Find the faults of a model that would give wrong results without raising any error."""

import torch
from torch import Tensor, nn

from bench.data.dataset import Dataset
from bench.data.views import View
from bench.trial.evaluation import Evaluation
from bench.trial.isolation import isolated, seed_everything
from bench.trial.model import TrialError, own_loss
from bench_models.contract import Output, is_softmax

RANDOM_IN_EVAL = (
    "gives other scores for the same images each time in eval mode, so its accuracy would be too "
    "low and attacks too weak. The usual cause is `F.dropout(x, p)` without "
    "`training=self.training`. If the model is meant to be random, set `stochastic = True` on it"
)
SCORES_AS_LOGITS = (
    "returns a bare tensor that stays between 0 and 1, as from a sigmoid or from capsule lengths. "
    "Cross-entropy would take those values for logits. Return logits, or `Output(scores)`"
)


def is_stochastic(model: nn.Module) -> bool:
    """Say whether the model, or a module in it, declares that it is random in eval mode."""
    return any(getattr(module, "stochastic", False) is True for module in model.modules())


@torch.no_grad()
def is_random_by_mistake(model: nn.Module, images: Tensor) -> bool:
    """Say whether its scores in eval mode depend on the seed, although it doesn't declare that."""
    model.eval()
    scores = []
    for seed in range(4):
        with isolated(model):
            seed_everything("randomness", seed)
            scores.append(Output.of(model(images.clone())).log_scores)
    same = all(torch.allclose(scores[0], other, 1e-5, 1e-7, equal_nan=True) for other in scores)
    return not same and not is_stochastic(model)


@torch.no_grad()
def trains_scores_as_logits(model: nn.Module, images: Tensor) -> bool:
    """Say whether cross-entropy would get outputs that stay in [0, 1] whatever the weights are."""
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    if own_loss(model) is not None or not weights:
        return False
    model.eval()
    results = []
    for scale in (0.1, 1, 10, 100):
        with isolated(model):
            seed_everything("bounds", scale)
            for weight in weights:
                weight.normal_(std=scale)
            results.append(model(images.clone()))
    if not isinstance(results[0], Tensor) or is_softmax(results[0]):
        return False
    values = torch.cat(results).nan_to_num()  # large weights may overflow
    return bool(0 <= values.min() < values.max() <= 1)


@torch.no_grad()
def require_reloadable(
    trained: nn.Module, reloaded: nn.Module, data: Dataset, device: torch.device
) -> None:
    """Raise TrialError if the model scores otherwise once it is built again from its weights."""
    trained.eval()
    images = View().chunk(data, 0, data.test[:8]).images
    before, after = (
        Evaluation(model, data, View(), device).ask(images).scores for model in (trained, reloaded)
    )
    if not is_stochastic(trained) and not torch.allclose(before, after, 0, 1e-3, equal_nan=True):
        raise TrialError(
            "its scores change when its weights are saved and loaded. Keep all that it learns or "
            "counts in parameters or buffers (`register_buffer`), and seed what it draws"
        )
