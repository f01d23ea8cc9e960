"""Identities as format 1 had them, so that its stored models can still be found.

They covered the text of all imported source. `format_1.json` has the digests of that release's own.
"""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from bench.refs.ref import Ref
from bench.store.records import digest


def identity(ref: Ref) -> object:
    changed = {name: identity(v) if isinstance(v, Ref) else v for name, v in ref.changed.items()}
    return ref.name, _code_digest(ref), changed


def plugin_digest(ref: Ref) -> str:
    """The `source` of a model in `run.json`."""
    texts = [file.digest for part in ref.walk() for file in part.code.user_sources.values()]
    return digest(texts) if texts else ""


def _code_digest(ref: Ref) -> str:
    code = ref.code
    if code.module in _release()["perturbations"]:
        return str(_release()["perturbations"][code.module])
    imported = [code.module, *(name for syntax in code.syntax.values() for name in syntax.imports)]
    texts = {name: file.digest for name, file in code.user_sources.items()}
    return digest(texts, code.installed | _closure(imported))


def _closure(names: Iterable[str]) -> dict[str, str]:
    modules, waiting, found = _release()["modules"], list(names), {}
    while waiting:
        if (name := waiting.pop()) in modules and name not in found:
            found[name] = modules[name]["digest"]
            waiting += modules[name]["imports"]
    return found


@cache
def _release() -> Any:
    return json.loads(Path(__file__).with_suffix(".json").read_bytes())
