"""Keep the code that measures a model from changing any other measurement.

The model is put back in place. A copy would not do: its hooks and closures would still point at
the original, and some models can't be copied.
"""

import random
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.parameter import is_lazy

from bench.data.views import seed_for
from bench.refs.torch_settings import settings_kept

Undo = Callable[[], object]
_NAMESPACES = ("SimpleNamespace", "Namespace")  # the standard library's holders of settings


def seed_everything(*parts: object) -> None:
    """Seed the global generators of torch, NumPy and Python from these values."""
    seed = seed_for(*parts)
    torch.default_generator.manual_seed(seed)
    if torch.cuda.is_available():  # `torch.manual_seed` takes milliseconds for each absent device
        torch.cuda.manual_seed_all(seed)
    np.random.seed(seed)
    random.seed(seed)


@contextmanager
def random_state_kept() -> Iterator[None]:
    """Give the caller its global generators back as they were, although the block seeds them."""
    gpus = torch.cuda.device_count() if torch.cuda.is_initialized() else 0
    with torch.random.fork_rng(range(gpus)), ExitStack() as stack:
        stack.callback(np.random.set_state, np.random.get_state())
        stack.callback(random.setstate, random.getstate())
        yield


@contextmanager
def isolated(model: nn.Module | None) -> Iterator[None]:
    """Undo what the block does to the model, to torch's global hooks and to torch's settings.

    That covers modes, weights, buffers, gradients, hooks, and attributes at any depth.
    """
    global_hooks = [v for k, v in vars(nn.modules.module).items() if k.startswith("_global_")]
    steps = list(_undo_steps([model, *global_hooks]))
    try:
        with settings_kept():
            yield
    finally:
        for step in steps:
            step()


def _undo_steps(waiting: list[Any]) -> Iterator[Undo]:
    """Yield a step that restores each mutable thing that can be reached from `waiting`."""
    seen: dict[int, object] = {}  # it holds the things too, so that no id is used twice
    while waiting:
        if id(thing := waiting.pop()) in seen:
            continue
        seen[id(thing)] = thing
        if isinstance(thing, Tensor):
            if thing.is_leaf and not (is_lazy(thing) or thing.is_meta or thing.is_inference()):
                data = thing.data
                yield partial(_reset, thing, data, data.clone(), thing.requires_grad, thing.grad)
                waiting += [thing.grad, thing._backward_hooks]
        elif isinstance(thing, np.ndarray):
            if thing.flags.writeable:
                yield partial(np.copyto, thing, thing.copy())
        elif isinstance(thing, torch.Generator):
            yield partial(thing.set_state, thing.get_state())
        elif isinstance(thing, dict):
            yield partial(_refill, thing, dict(thing))
            waiting += thing.values()
        elif isinstance(thing, list | set | deque):
            yield partial(_refill, thing, list(thing))
            waiting += thing
        elif isinstance(thing, tuple):
            waiting += thing
        elif isinstance(thing, torch.jit.ScriptModule):  # its state is not in its __dict__
            yield partial(setattr, thing, "training", thing.training)
            waiting += [*thing.children(), *thing.parameters(False), *thing.buffers(False)]
        elif _holds_attributes(thing):
            yield partial(_reclass, thing, type(thing))
            waiting.append(vars(thing))


def _holds_attributes(thing: object) -> bool:
    """Say whether it is a plain object. Loggers, files, classes and the like are left alone."""
    kind = type(thing)
    standard = kind.__module__.partition(".")[0] in sys.stdlib_module_names
    if isinstance(thing, type | ModuleType) or (standard and kind.__name__ not in _NAMESPACES):
        return False
    return hasattr(thing, "__dict__")


def _reclass(thing: object, kind: type) -> None:
    if type(thing) is not kind:  # torch's `parametrize` swaps the class of a module
        thing.__class__ = kind


def _ids(container: Any) -> list[int]:
    values = container.values() if isinstance(container, dict) else ()
    return [*map(id, container), *map(id, values)]


def _refill(container: Any, items: Any) -> None:
    if not (container or items) or _ids(container) == _ids(items):
        return  # so that a container that can't be changed is left alone
    container.clear()
    if isinstance(container, dict | set):
        container.update(items)
    else:
        container.extend(items)


def _reset(
    tensor: Tensor, data: Tensor, values: Tensor, requires_grad: bool, grad: Tensor | None
) -> None:
    tensor.data = data
    if data.layout != torch.strided or not torch.equal(data, values):
        with torch.no_grad():
            tensor.copy_(values)
    tensor.requires_grad, tensor.grad = requires_grad, grad
