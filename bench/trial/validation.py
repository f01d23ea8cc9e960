"""Score a model on the validation images."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from bench.data.dataset import Dataset
from bench.data.views import Augmentation, View, seed_for
from bench.trial.evaluation import as_array
from bench.trial.measures.accuracy import correct
from bench.trial.measures.couplings import by_iteration, entropy
from bench.trial.model import predict


@dataclass(frozen=True)
class Validation:
    accuracy: float
    coupling_entropy: float | None  # at the last iteration, for a model that routes


@torch.no_grad()
def validate(
    model: nn.Module, data: Dataset, device: torch.device, augment: Augmentation | None = None
) -> Validation:
    """Score the model. With `augment`, the images are augmented, the same way at every check."""
    model.eval()
    generator = torch.Generator(device).manual_seed(seed_for("validation"))
    scores, targets, entropies = [], [], []
    for shown in View().chunks(data, data.validation):
        assert shown.targets is not None
        batch = (augment or Augmentation(()))(
            shown.images.to(device), shown.targets.to(device), generator
        )
        output = predict(model, batch.images, len(data.info.classes))
        scores.append(output.log_scores)
        targets.append(batch.targets)
        last = [*by_iteration(output).values()][-1:]
        entropies += [entropy(c.float()) for c in last if c.dim() == 3 and c.shape[2] > 1]
    seen = {"log_scores": as_array(torch.cat(scores)), "targets": as_array(torch.cat(targets))}
    right = correct(seen | {"valid": np.ones(len(data.validation), dtype=bool)})
    mean = float(torch.cat(entropies).mean()) if entropies else np.nan
    return Validation(
        float(np.nansum(right) / max(np.isfinite(right).sum(), 1)),
        round(mean, 6) if np.isfinite(mean) else None,
    )
