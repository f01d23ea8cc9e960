"""A cached property that `torch.compile` can trace. Before Python 3.12, functools' takes a lock."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class cached(Generic[T]):
    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute, self.name = compute, compute.__name__

    def __get__(self, owner: object, kind: type | None = None) -> T:
        if owner is None:
            return self  # type: ignore[return-value]
        value = self.compute(owner)
        object.__setattr__(owner, self.name, value)  # it now hides this descriptor
        return value
