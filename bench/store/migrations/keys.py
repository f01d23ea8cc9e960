"""The keys under which release 0.1 stored its trained models.

Those keys covered the text of all imported source files. `keys.json` holds the digests of that
release's own files. Arms and references belong to higher layers, so they are typed as `Any` here.
"""

import json
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from bench.store.records import digest

_RECIPE = {"epochs", "batch_size", "lr", "weight_decay", "precision", "fraction", "stop_at"}


def key_in_format_1(arm: Any, seed: int) -> str | None:
    """Return the trial's key in release 0.1, or None if that release could not train it."""
    identity = _trained_as(arm)
    return identity and digest(identity, seed)


@lru_cache(maxsize=1)  # an arm's seeds are asked for one after the other
def _trained_as(arm: Any) -> str | None:
    spec, data = arm.spec, arm.data
    if (
        arm.weights
        or spec.variant
        or spec.recipe_changes.keys() - _RECIPE
        or spec.revisions(len(data.info.classes))
        or any(ref.files for ref in spec.refs())
        or any(step.fill_key(data.train.background) for step in spec.augment)
    ):
        return None
    steps = [(_identity(step.perturbation), step.level) for step in spec.augment]
    trained = _identity(spec.model), spec.recipe.model_dump(include=_RECIPE), steps
    return digest(1, data.training_digest, trained)


def source_in_format_1(ref: Any) -> str:
    """Return what release 0.1 wrote as the `source` of a model in `run.json`."""
    texts = [file.digest for part in ref.walk() for file in part.code.user_sources.values()]
    return digest(texts) if texts else ""


def _identity(ref: Any) -> object:
    changed = {k: _identity(v) if isinstance(v, type(ref)) else v for k, v in ref.changed.items()}
    return ref.name, _code_digest(ref.code), changed


def _code_digest(code: Any) -> str:
    if code.module in _release()["perturbations"]:
        return str(_release()["perturbations"][code.module])
    imported = [code.module, *(name for syntax in code.syntax.values() for name in syntax.imports)]
    texts = {name: file.digest for name, file in code.user_sources.items()}
    return digest(texts, code.installed | _with_imports(imported))


def _with_imports(names: Iterable[str]) -> dict[str, str]:
    """Return the digests of these modules of the release, and of all that they import."""
    modules, waiting, found = _release()["modules"], list(names), {}
    while waiting:
        if (name := waiting.pop()) in modules and name not in found:
            found[name] = modules[name]["digest"]
            waiting += modules[name]["imports"]
    return found


@cache
def _release() -> Any:
    return json.loads(Path(__file__).with_suffix(".json").read_bytes())
