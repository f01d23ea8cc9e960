"""A regime's request for standardised pixels."""

from typing import Annotated

from pydantic import BeforeValidator, Field
from torch import Generator, Tensor

from bench.data.perturbations.contract import Levels
from bench.fields import Positive, Real, listed

_Means = Annotated[list[Annotated[Real, Field(ge=0, le=1)]], BeforeValidator(listed)]
_Deviations = Annotated[list[Annotated[Positive, Field(le=1)]], BeforeValidator(listed)]


@Levels(most=1, whole=True)
def normalize(
    images: Tensor,
    level: Tensor,
    generator: Generator,
    *,
    mean: _Means | None = None,
    std: _Deviations | None = None,
) -> Tensor:
    """In a regime: its models first standardise each channel, by default as the training images'.

    That becomes their first layer, in tests too. So the images stay as they are here, and every
    other step and every attack works on pixels from 0 to 1.
    """
    return images
