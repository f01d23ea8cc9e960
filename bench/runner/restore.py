"""Build a trained model again from a run folder and the store beside it."""

from pathlib import Path

from torch import nn

from bench.errors import BadInput, unknown
from bench.scoring.summarise import plugin_digest
from bench.store.records import STORE, Store
from bench.store.summary import Summary
from bench.suite.document import Document
from bench.suite.resolve import Resolver
from bench.suite.schema import Using
from bench.trial.state import load_weights


def restore(folder: Path, run: Summary, name: str, regime: str | None, seed: int) -> nn.Module:
    models = {model.name: model for model in run.models}
    if name not in models and "@" in name:
        name, _, regime = name.rpartition("@")
    regime = regime or run.regimes[0].name
    keys = {f"{t.model}@{t.regime} seed {t.seed}": t.key for t in run.trials}
    wanted = f"{name}@{regime} seed {seed}"
    if wanted not in keys:
        raise BadInput(f"{folder}: {unknown('trial', wanted, keys)}")

    store = Store(folder.resolve().parents[1] / STORE)
    record = store.get("trained", keys[wanted])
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
    if plugin_digest(ref) != models[name].source:
        raise BadInput(f"The plug-in of '{name}' has changed since it was trained. Run it again.")
    data = next(entry.dataset for entry in run.regimes if entry.name == regime)
    model: nn.Module = ref.bind()(data.image_shape, len(data.classes))
    load_weights(model, record.arrays)
    return model.eval()
