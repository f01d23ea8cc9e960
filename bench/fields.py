"""The kinds of value that a suite's keys take."""

import re
from decimal import Decimal
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)"


class Entry(BaseModel):
    """A map of known keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


def _refuse_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("expected a number")
    return value


def _percentage(value: Any) -> Any:
    pattern = rf"\s*({_NUMBER})\s*(%|pts?|pp|points?)\s*"
    found = re.fullmatch(pattern, value, re.IGNORECASE) if isinstance(value, str) else None
    return float(Decimal(found[1]) / 100) if found else value


def divided(value: Any) -> Any:
    """Turn text such as `8/255` into its number, also in a list. Leave any other value as it is."""
    if isinstance(value, list):
        return [divided(item) for item in value]
    pattern = rf"\s*({_NUMBER})\s*/\s*({_NUMBER})\s*"
    found = re.fullmatch(pattern, value) if isinstance(value, str) else None
    return float(found[1]) / float(found[2]) if found and float(found[2]) else value


def listed(value: Any) -> Any:
    """Accept a single value in place of a list of one."""
    return value if isinstance(value, list) else [value]


def lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


Whole = Annotated[int, BeforeValidator(_refuse_boolean)]
Real = Annotated[
    float, BeforeValidator(_refuse_boolean), BeforeValidator(divided), Field(allow_inf_nan=False)
]
Fraction = Annotated[Real, BeforeValidator(_percentage)]  # 0.01, or 1%, or 1 pt
Count = Annotated[Whole, Field(ge=1)]
Amount = Annotated[Real, Field(ge=0)]
Positive = Annotated[Real, Field(gt=0)]
Share = Annotated[Fraction, Field(gt=0, le=1)]
