"""The base class of everything that a run folder keeps as JSON."""

from pydantic import BaseModel, ConfigDict


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True)
