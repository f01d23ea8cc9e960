"""The base class of everything that a run folder keeps as JSON."""

from pydantic import BaseModel, ConfigDict


class Stored(BaseModel):
    """An immutable value. The string below each field describes it."""

    model_config = ConfigDict(frozen=True)
