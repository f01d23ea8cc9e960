"""Build a trained model again from a run folder and the store beside it."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from torch import nn

from bench.errors import BadInput
from bench.refs.objects import PythonObject
from bench.refs.ref import Ref
from bench.refs.snapshot import originals_if_unchanged
from bench.runner.apart import SECONDS_TO_PROBE, Apart, NoResult
from bench.store.facts import ModelInfo
from bench.store.migrations.keys import source_in_format_1
from bench.store.places import copy_of, home_of, store_of
from bench.store.summary import Summary, TrialInfo
from bench.suite.reference import resolve_reference
from bench.trial.fingerprint import matches, of_model, repeatable
from bench.trial.isolation import random_state_kept
from bench.trial.model import initial_model
from bench.trial.state import with_weights
from bench_models.backbones import standardising_trunks


def restore(
    folder: Path, run: Summary, trial: TrialInfo, objects: Sequence[PythonObject] = ()
) -> nn.Module:
    """Return the trial's model in eval mode. Raise BadInput if its code has changed since.

    `objects` are the Python objects of the run's suite, which only the run's own process has.
    """
    store = store_of(folder)
    record = store.trained(trial.key, trial.weights)
    if record is None and trial.reference:
        raise BadInput(
            f"{trial.model}@{trial.regime} seed {trial.seed} came from the reference "
            f"{trial.reference}, and a run folder holds no weights. Open that run beside its own "
            "store, or run this suite without the reference, which trains the model here."
        )
    if record is None:
        raise BadInput(
            f"{store.root} has no weights for {trial.model}@{trial.regime} seed {trial.seed}. A "
            f"run folder holds none: copy the store too, or train them with `{run.command}`."
        )
    info = next(model for model in run.models if model.name == trial.model)
    data = next(regime.dataset for regime in run.regimes if regime.name == trial.regime)
    ref = _resolve(folder, run, info, objects).at(trial.revisions, len(data.classes))
    if info.match:
        ref = ref.with_options(info.match.sizes[trial.regime])

    def changed(what: str) -> BadInput:
        return BadInput(
            f"{what} has changed since '{trial.model}' was trained, so its weights would give "
            f"wrong scores. Undo the change, or train it again with `{run.command}`."
        )

    if info.source not in (ref.plugin_digest, source_in_format_1(ref)):
        raise changed(f"The plug-in {ref.use}")
    if ref.revisions(len(data.classes), training=True).items() - trial.revisions.items():
        raise changed(f"A built-in that {ref.use} uses")
    if ref.has_plugin and (stored := record.info.get("fingerprint")):
        stored.pop("augmentation", None)
        with Apart() as apart, suppress(NoResult):  # building it below shows any fault
            now = apart.call(SECONDS_TO_PROBE, repeatable, partial(of_model, ref, data))
            if not matches(stored, now):
                raise changed(f"A file, an environment variable or a package that {ref.use} reads")
    with random_state_kept():
        model = initial_model(ref, data, trial.seed)
    if not trial.training.pretrained:  # up to release 0.2, every backbone saw raw pixels
        for trunk in standardising_trunks(model):
            if trunk.pretrained:
                trunk.take_pixels_as_given()
    try:
        return with_weights(model, record.arrays, data.image_shape)
    except RuntimeError:
        raise changed(f"The layout of {ref.use}") from None


def _resolve(folder: Path, run: Summary, info: ModelInfo, objects: Sequence[PythonObject]) -> Ref:
    """Import the model's code. An earlier run, or one without its plug-ins, uses its own copies."""
    home = home_of(folder)
    held = {str(x): x for x in originals_if_unchanged([x for x in objects if x in info.objects])}
    if missing := [text for text in info.objects if text not in held]:
        raise BadInput(
            f"{folder}: '{info.name}' was given as a Python object ({', '.join(missing)}), and a "
            f"run folder holds none. In its script or notebook, call `{run.command}` again, which "
            "trains nothing that is stored, and take the model from that result."
        )

    def place(relative: str) -> Path:
        original = (home / relative).resolve()
        if home == folder.resolve() and original.exists():
            return original
        return (copy_of(folder, run, original) or original).resolve()

    def placed(entry: Any) -> Any:
        if isinstance(entry, list):
            return [placed(item) for item in entry]
        if not isinstance(entry, dict):
            return held.get(entry, entry)
        file, _, name = str(entry.get("use", "")).rpartition(":")
        use = {"use": f"{place(file)}:{name}"} if file.lower().endswith(".py") else {}
        return {key: placed(value) for key, value in entry.items()} | use

    source = f"{folder / 'run.json'}: models.{info.name}"
    return resolve_reference(
        "model", placed(info.reference), [home, *map(place, info.folders)], source
    )
