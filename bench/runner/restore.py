"""Build a trained model again from a run folder and the store beside it."""

import warnings
from pathlib import Path

import torch
from torch import nn

from bench.errors import BadInput
from bench.refs import format_1
from bench.store.records import STORE, Store
from bench.store.summary import Summary, TrialInfo
from bench.suite.reference import resolve_reference
from bench.trial.normalised import Normalised
from bench.trial.state import load_weights


def restore(folder: Path, run: Summary, trial: TrialInfo) -> nn.Module:
    models = {model.name: model for model in run.models}
    name, regime = trial.model, trial.regime
    wanted = f"{name}@{regime} seed {trial.seed}"
    store = Store(folder.resolve().parents[1] / STORE)
    record = store.get("trained", trial.key)
    if record is None:
        raise BadInput(
            f"{store.root} has no weights for {wanted}. A run folder holds none: copy the store "
            f"too, or train them with `{run.command}`."
        )
    folders = [folder, *((folder / root).resolve() for root in models[name].folders)]
    source = f"{folder / 'run.json'}: models.{name}"
    ref = resolve_reference("model", models[name].reference, folders, source)
    data = next(entry.dataset for entry in run.regimes if entry.name == regime)
    ref = ref.at(trial.revisions, len(data.classes))
    revised = ref.revisions(len(data.classes), training=True).items() - trial.revisions.items()
    edited = models[name].source not in (ref.plugin_digest, format_1.plugin_digest(ref))
    changed = f"The {'plug-in' if edited else 'code'} of '{name}' has changed since it was trained"
    model: nn.Module = ref.bind()(data.image_shape, len(data.classes))
    if trial.normalised:
        model = Normalised(model, *map(torch.empty, [data.image_shape[0]] * 2))
    try:
        load_weights(model, record.arrays)
    except RuntimeError:
        raise BadInput(f"{changed}, and its weights no longer fit. Run it again.") from None
    if edited or revised:
        warnings.warn(f"{changed}: its weights fit, but it may score differently.", stacklevel=3)
    return model.eval()
