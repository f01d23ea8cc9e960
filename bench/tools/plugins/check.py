"""Test any reference against the contract of its kind."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from bench.data.dataset import Dataset
from bench.errors import BadInput, unknown
from bench.names import match
from bench.refs.builtins import ARGUMENTS, BUILTINS, Kind
from bench.refs.options import options_of
from bench.refs.ref import Ref
from bench.store.facts import DatasetInfo
from bench.suite.python import from_python
from bench.suite.reference import find_reference, resolve_reference
from bench.tools.plugins.data_checks import DatasetChecks, PerturbationChecks
from bench.tools.plugins.metric_checks import MetricChecks
from bench.tools.plugins.model_checks import ModelChecks
from bench.tools.plugins.outcomes import Check, Outcome, run_checks
from bench.tools.plugins.routing_checks import RoutingChecks
from bench.tools.plugins.sample_data import sample_data
from bench.trial.process import computing
from bench_models import CapsNet


def find(thing: Any, kind: str | None = None, sets: Sequence[str] = ()) -> Ref:
    """Resolve a reference, a class, a function or a suite's entry, and find out its kind."""
    entry = dict(thing) if isinstance(thing, Mapping) else {"use": thing}
    # Like a dataset, it is not copied yet: only its kind tells whether it has to be.
    use = from_python({"use": entry["use"]}, "bench check", is_dataset=True)["use"]
    known = next((k for k in BUILTINS if k == kind), None)
    if kind and not known:
        raise BadInput(f"--kind: {unknown('kind', kind, BUILTINS)}")
    known = known or next((k for k in BUILTINS if match(use, BUILTINS[k])), None)
    if not known and ":" not in str(use):
        names = [name for names in BUILTINS.values() for name in names]
        raise BadInput(f"{unknown('built-in', use, names)} Or name your own, as file.py:Name.")
    bare = find_reference(known or "model", use, [Path.cwd()], "bench check")
    known = known or _kind_of(bare)
    if bare.is_builtin and "size" in options_of(bare.target, known):
        entry.setdefault("size", "compact")
    entry = from_python(entry, "bench check", is_dataset=known == "dataset")
    return resolve_reference(known, entry, [Path.cwd()], "bench check", sets)


def _kind_of(ref: Ref) -> Kind:
    """Tell a plug-in's kind from the names of its arguments, or else from their number."""
    if hasattr(ref.target, "metric") and not inspect.isclass(ref.target):
        return "metric"
    parameters = inspect.signature(ref.target).parameters.values()
    positional = [p for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]
    names, required = [p.name for p in positional], sum(p.default is p.empty for p in positional)
    if names in ([], ["image_shape"]):
        return "backbone"
    by_number = [
        k for k, usual in ARGUMENTS.items() if max(required, 1) <= len(usual) <= len(names)
    ]
    by_number.sort(key=lambda kind: len(ARGUMENTS[kind]))
    by_name = [kind for kind in by_number if ARGUMENTS[kind][-1] in names]
    if not by_number:
        usual = "; ".join(f"a {kind} takes ({', '.join(a)})" for kind, a in ARGUMENTS.items() if a)
        raise BadInput(f"{ref.use} takes ({', '.join(names)}), but {usual}.")
    return by_name[-1] if by_name else by_number[0]


def check(ref: Ref, data_dir: Path | None = None, data: Dataset | None = None) -> Iterator[Outcome]:
    data = data or sample_data()
    with computing(1):
        for number, outcome in enumerate(run_checks(_checks(ref, data_dir or Path.cwd(), data))):
            if number == 0 and outcome.status == "failed" and ref.kind != "dataset":
                outcome = replace(outcome, detail=f"{outcome.detail}\n{_other_sizes(data.info)}")
            yield outcome


def _other_sizes(info: DatasetInfo) -> str:
    return (
        f"It was tried on {'x'.join(map(str, info.image_shape))} images of {len(info.classes)} "
        "classes. If it is made for others, say so, as in --shape 1x28x28 --classes 10."
    )


def _checks(ref: Ref, root: Path, data: Dataset) -> list[Check]:
    match ref.kind:
        case "model":
            return ModelChecks(ref.bind(), data).all()
        case "backbone":
            return ModelChecks(partial(CapsNet, size="compact", backbone=ref.bind()), data).all()
        case "routing":
            return RoutingChecks(ref.bind(), data).all()
        case "perturbation":
            return PerturbationChecks(ref, data).all()
        case "metric":
            return MetricChecks(ref, data).all()
        case "dataset":
            return DatasetChecks(ref.use, ref.bind(), root).all()
