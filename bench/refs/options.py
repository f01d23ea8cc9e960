"""Read a callable's options, and their types, from its signature."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import PydanticUserError, TypeAdapter

from bench.names import match
from bench.refs.builtins import ARGUMENTS, RUNNER_KEYWORDS, SEE_THE_MODEL, Kind
from bench.refs.objects import unwrapped

REQUIRED = inspect.Parameter.empty


@dataclass(frozen=True)
class Option:
    name: str
    annotation: Any = Any
    # As a plain default, `inspect` reads this as none at all, and Python 3.11.2 then raises.
    default: Any = field(default_factory=lambda: REQUIRED)

    @property
    def is_path(self) -> bool:
        return Path in (self.annotation, *get_args(self.annotation))

    @property
    def choices(self) -> tuple[Any, ...]:
        return get_args(self.annotation) if get_origin(self.annotation) is Literal else ()

    def convert(self, value: Any) -> Any:
        """Convert a YAML value to the option's type, or raise pydantic's ValidationError."""
        words = [choice for choice in self.choices if isinstance(choice, str)]
        kind, value = self.annotation, unwrapped(value)
        if words:
            value = match(value, words) or value
        if kind is Any and isinstance(value, str) and type(self.default) in (bool, int, float):
            kind = bool if isinstance(self.default, bool) else int | float
        try:
            return TypeAdapter(kind).validate_python(value)
        except PydanticUserError:  # a type that YAML can't express, so pass the value as it is
            return value


def options_of(target: Callable[..., Any], kind: Kind) -> dict[str, Option]:
    parameters = list(inspect.signature(target).parameters.values())
    reserved = runner_keywords(target) if kind == "perturbation" else []
    if kind == "backbone":
        reserved = ["image_shape"]
    return {
        p.name: Option(p.name, _evaluated(p.annotation, target), p.default)
        for place, p in enumerate(parameters)
        if p.name not in reserved
        and (
            p.kind is p.KEYWORD_ONLY
            or (p.kind is p.POSITIONAL_OR_KEYWORD and place >= len(ARGUMENTS[kind]))
        )
    }


def runner_keywords(perturbation: Callable[..., Any]) -> list[str]:
    """Return the keywords that the runner passes to this perturbation.

    `background` is one only with a `Background` as its default. Otherwise it is a plain option.
    """
    return [
        name
        for name, parameter in inspect.signature(perturbation).parameters.items()
        if name in RUNNER_KEYWORDS
        or (name == "background" and type(parameter.default).__name__ == "Background")
    ]


def sees_model(bound: Callable[..., Any]) -> bool:
    """Say whether it names a `model` that neither a default nor the suite has filled in."""
    parameter = inspect.signature(bound).parameters.get("model")
    return parameter is not None and parameter.default is REQUIRED


def is_the_model(option: Option, kind: Kind) -> bool:
    """Say whether this is the `model` argument, which the runner fills in if a suite doesn't."""
    return kind in SEE_THE_MODEL and option.name == "model" and option.default is REQUIRED


def takes_any_option(target: Callable[..., Any]) -> bool:
    return any(p.kind is p.VAR_KEYWORD for p in inspect.signature(target).parameters.values())


def takes_arguments(target: Callable[..., Any], kind: Kind) -> bool:
    try:
        inspect.signature(target).bind_partial(*ARGUMENTS[kind])
    except (TypeError, ValueError):
        return False
    return True


def _evaluated(annotation: Any, target: Callable[..., Any]) -> Any:
    if isinstance(annotation, str):
        function = getattr(target, "__init__", None) if inspect.isclass(target) else target
        scope = getattr(function, "__globals__", None) or vars(sys.modules[target.__module__])
        try:
            return eval(annotation, {"Annotated": Annotated, **scope})
        except (NameError, AttributeError, TypeError):  # imported for type checkers only
            return Any
    return Any if annotation is REQUIRED else annotation
