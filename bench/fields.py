"""The kinds of value that a suite's keys take."""

import re
from decimal import Decimal
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


class Entry(BaseModel):
    """A map of known keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


def _not_a_truth(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("expected a number")
    return value


def _percentage(value: Any) -> Any:
    pattern = r"\s*([-+]?(?:\d+\.?\d*|\.\d+))\s*(%|pts?|pp|points?)\s*"
    found = re.fullmatch(pattern, value, re.IGNORECASE) if isinstance(value, str) else None
    return float(Decimal(found[1]) / 100) if found else value


def listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


Whole = Annotated[int, BeforeValidator(_not_a_truth)]
Real = Annotated[float, BeforeValidator(_not_a_truth), Field(allow_inf_nan=False)]
Fraction = Annotated[Real, BeforeValidator(_percentage)]  # 0.01, or 1%, or 1 pt
Count = Annotated[Whole, Field(ge=1)]
Amount = Annotated[Real, Field(ge=0)]
Positive = Annotated[Real, Field(gt=0)]
Share = Annotated[Fraction, Field(gt=0, le=1)]
