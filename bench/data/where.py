"""Choose examples by their attributes, as a suite's key `where` asks."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.data.prepare.attributes import Attributes, Column, column
from bench.data.prepare.text import read_numbers, same_spelling, some
from bench.errors import BadInput
from bench.names import fold, match

Mask = NDArray[np.bool_]
Value = str | float
MOST_SHOWN = 12


@dataclass(frozen=True)
class Span:
    """A range that includes both ends. It wraps, as angles do, if its start is the larger."""

    start: float = -math.inf
    end: float = math.inf

    def holds(self, values: Column, name: str) -> Mask:
        if values.dtype.kind == "U":
            try:
                values = np.array(read_numbers(values.tolist()))
            except ValueError as error:
                raise BadInput(f"'{name}' holds {error}.") from None
        above, below = values >= self.start, values <= self.end
        return above | below if self.start > self.end else above & below

    def __str__(self) -> str:
        ends = [f"from {self.start:.16g}"] if math.isfinite(self.start) else ["up"]
        return " ".join([*ends, f"to {self.end:.16g}"] if math.isfinite(self.end) else ends)


@dataclass(frozen=True)
class Among:
    """A list of values to keep."""

    values: tuple[Value, ...]

    def holds(self, values: Column, name: str) -> Mask:
        return np.asarray(np.any([_equal(values, value) for value in self.values], axis=0))

    def __str__(self) -> str:
        return some(self.values, MOST_SHOWN)


@dataclass(frozen=True)
class Where:
    """An example is kept if all the rules hold."""

    rules: tuple[tuple[str, Span | Among], ...] = ()

    @staticmethod
    def parse(value: Any) -> "Where":
        if not isinstance(value, dict):
            raise ValueError("expected a map such as {azimuth: {from: 300, to: 40}}")
        return Where(tuple((str(name), _rule(rule)) for name, rule in value.items()))

    @property
    def identity(self) -> str:
        """The rules for the digest of a saved choice, which holds the names of Span and Among."""
        return f"Where(rules={self.rules!r})"

    def with_value(self, name: str, value: Value) -> "Where":
        return Where((*self.rules, (name, Among((value,)))))

    def rows(self, attributes: Attributes, count: int, split: str) -> NDArray[np.intp]:
        """Return the rows of the examples that are kept, or refuse if there are none."""
        kept = np.ones(count, bool)
        for name, rule in self.rules:
            kept &= rule.holds(column(attributes, name), name)
        if not kept.any():
            names = dict.fromkeys(name for name, _ in self.rules)
            has = (f"'{name}' has {_listed(column(attributes, name))}" for name in names)
            raise BadInput(f"no {split} image has {self}. There, {'; '.join(has)}.")
        return np.flatnonzero(kept)

    def idle(self, attributes: Attributes, split: str) -> Iterator[str]:
        """Yield a note on each listed value that keeps nothing, and so may be mistyped."""
        for name, rule in self.rules:
            for value in rule.values if isinstance(rule, Among) else ():
                if not _equal(column(attributes, name), value).any():
                    yield f"`where` lists {name} {value}, which no {split} image has."

    def __str__(self) -> str:
        return " and ".join(f"{name} {rule}" for name, rule in self.rules)


EVERYWHERE = Where()


def _rule(given: Any) -> Span | Among:
    if isinstance(given, dict):
        ends = {fold(key): _number(end) for key, end in given.items()}
        if not ends or ends.keys() - {"from", "to"} or any(map(math.isnan, ends.values())):
            raise ValueError("a range has the keys `from` and `to`, or one of them, with numbers")
        return Span(ends.get("from", -math.inf), ends.get("to", math.inf))
    values = given if isinstance(given, list) else [given]
    if not values or not all(isinstance(value, str | int | float) for value in values):
        raise ValueError("expected a value, a list of values, or {from: ..., to: ...}")
    return Among(tuple(values))


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def _equal(values: Column, typed: Value) -> Mask:
    if values.dtype.kind != "U":
        whole = isinstance(typed, int) or str(typed).isdecimal()  # a float would round a long id
        return np.asarray(values == (int(typed) if whole else _number(typed)))
    known = np.unique(values).tolist()
    if isinstance(typed, str | bool):
        return np.asarray(values == match(same_spelling(str(typed)), known))
    # YAML has read 2.10 or 007 as a number, so its spelling is lost.
    alike = [x for x in known if (int(x) if x.isdecimal() else _number(x)) == typed]
    if len(alike) > 1:
        raise BadInput(f"{typed} could mean {some(alike)}. Put the one that you mean in quotes.")
    return np.isin(values, alike)


def _listed(values: Column) -> str:
    distinct = np.unique(values).tolist()
    if len(distinct) <= MOST_SHOWN or isinstance(distinct[0], str):
        return some(distinct, MOST_SHOWN)
    return f"{len(distinct):,} values from {distinct[0]:.16g} to {distinct[-1]:.16g}"
