"""Register our classes as pytrees, so that `torch.export`, ONNX and `vmap` can return them."""

from collections.abc import Callable, Iterable
from dataclasses import fields
from typing import Any, TypeVar

from torch.utils import _pytree as pytree

T = TypeVar("T", bound=type)


def tensor_tree(*attributes: str) -> Callable[[T], T]:
    """Register a class that holds tensors in these attributes, or in a dataclass's fields.

    Attributes that are None are left out, since an exported graph returns tensors alone.
    """

    def register(kind: T) -> T:
        names = attributes or [field.name for field in fields(kind)]

        def flatten(value: object) -> tuple[list[Any], list[str]]:
            given = [name for name in names if getattr(value, name) is not None]
            return [getattr(value, name) for name in given], given

        def flatten_with_keys(value: object) -> tuple[list[tuple[Any, Any]], list[str]]:
            parts, given = flatten(value)
            return list(zip(map(pytree.GetAttrKey, given), parts, strict=True)), given

        def unflatten(parts: Iterable[Any], given: list[str]) -> object:
            # No constructor: torch may put anything in the leaves.
            value: object = object.__new__(kind)
            vars(value).update(dict.fromkeys(names), **dict(zip(given, parts, strict=True)))
            return value

        pytree.register_pytree_node(
            kind,
            flatten,
            unflatten,
            serialized_type_name=f"bench_models.{kind.__name__}",
            flatten_with_keys_fn=flatten_with_keys,
        )
        return kind

    return register
