"""The base classes of everything that a run folder keeps as JSON."""

from typing import Any, NamedTuple, Self

from pydantic import BaseModel, ConfigDict


class Stored(BaseModel):
    """An immutable value. The string below each field describes it."""

    model_config = ConfigDict(frozen=True)

    def updated(self, **changes: Any) -> Self:
        """Return a copy in which some fields have new values."""
        return self.model_copy(update=changes)


class ArmKey(NamedTuple):
    """The names of an arm, which is one model under one regime."""

    model: str
    regime: str


class OfArm(Stored):
    """A record about one arm."""

    model: str
    """The model's name in the suite."""
    regime: str
    """The regime's name in the suite."""

    @property
    def arm(self) -> ArmKey:
        return ArmKey(self.model, self.regime)
