"""Build a trained model again from a run folder and the store beside it."""

import warnings
from pathlib import Path

from torch import nn

from bench.errors import BadInput, unknown
from bench.refs import format_1
from bench.store.records import STORE, Store
from bench.store.summary import Summary
from bench.suite.document import Document
from bench.suite.resolve import Resolver
from bench.suite.schema import Using
from bench.trial.state import load_weights


def restore(
    folder: Path, run: Summary, name: str, regime: str | None, seed: int | None
) -> nn.Module:
    models = {model.name: model for model in run.models}
    if name not in models and "@" in name:
        name, _, regime = name.rpartition("@")
    regime = regime or run.regimes[0].name
    trials = {f"{t.model}@{t.regime} seed {t.seed}": t for t in run.trials}
    if seed is None:
        finished = (t.seed for t in run.trials if (t.model, t.regime) == (name, regime))
        seed = min(finished, default=run.first_seed)
    wanted = f"{name}@{regime} seed {seed}"
    if wanted not in trials:
        raise BadInput(f"{folder}: {unknown('trial', wanted, trials)}")

    store = Store(folder.resolve().parents[1] / STORE)
    record = store.get("trained", trials[wanted].key)
    if record is None:
        raise BadInput(
            f"{store.root} has no weights for {wanted}. A run folder holds none: copy the store "
            f"too, or train them with `{run.command}`."
        )
    document = Document(str(folder / "run.json"))
    folders = [folder, *((folder / root).resolve() for root in models[name].folders)]
    entry = Using(**models[name].reference)
    ref = Resolver(document, folders).resolve("model", entry, ("models", name))
    document.raise_problems()
    assert ref is not None
    data = next(entry.dataset for entry in run.regimes if entry.name == regime)
    ref = ref.at(trials[wanted].revisions, len(data.classes))
    revised = (
        ref.revisions(len(data.classes), training=True).items() - trials[wanted].revisions.items()
    )
    edited = models[name].source not in (ref.plugin_digest, format_1.plugin_digest(ref))
    changed = f"The {'plug-in' if edited else 'code'} of '{name}' has changed since it was trained"
    model: nn.Module = ref.bind()(data.image_shape, len(data.classes))
    try:
        load_weights(model, record.arrays)
    except RuntimeError:
        raise BadInput(f"{changed}, and its weights no longer fit. Run it again.") from None
    if edited or revised:
        warnings.warn(f"{changed}: its weights fit, but it may score differently.", stacklevel=3)
    return model.eval()
