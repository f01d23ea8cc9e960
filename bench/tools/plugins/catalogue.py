"""List everything that is built in, as its own code describes it."""

import inspect
from dataclasses import dataclass

from bench.refs.builtins import BUILTINS, Kind, builtin_name
from bench.refs.options import REQUIRED, Option, is_the_model, options_of
from bench.suite.file import open_suite
from bench.suite.reference import find_reference
from bench.suite.shipped import shipped_suites
from bench.trial.measure import all_measures, module_of


@dataclass(frozen=True)
class Item:
    name: str
    about: str
    options: list[str]


def catalogue() -> dict[str, list[Item]]:
    kinds = [kind for kind, names in BUILTINS.items() if names]
    return {
        "Suites": [_suite(name) for name in shipped_suites()],
        **{f"{kind.title()}s": [_builtin(kind, n) for n in BUILTINS[kind]] for kind in kinds},
        "Measures": [
            Item(name, _first_line(module_of(name)), [metric.name for metric in measure.metrics])
            for name, measure in all_measures().items()
        ],
    }


def _suite(name: str) -> Item:
    file = open_suite(shipped_suites()[name])
    return Item(name, file.about, [f"profiles: {', '.join(file.profiles)}"])


def _builtin(kind: Kind, name: str) -> Item:
    ref = find_reference(kind, name, [], name)
    options = [o for o in options_of(ref.target, kind).values() if not is_the_model(o, kind)]
    return Item(name, _first_line(ref.target), [*map(_option, options)])


def _first_line(thing: object) -> str:
    return (inspect.getdoc(thing) or "").partition("\n")[0]


def _option(option: Option) -> str:
    if option.default is REQUIRED:
        return f"{option.name} (required)"
    default = builtin_name(option.default) or option.default
    shown = {"None": "null", "True": "true", "False": "false", "()": "[]"}.get(
        str(default), default
    )
    others = [str(choice) for choice in option.choices if choice != default]
    return f"{option.name}: {shown}" + (f" (or {' | '.join(others)})" if others else "")
