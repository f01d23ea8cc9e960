"""Read what a function does from its bytecode, since a notebook's or a prompt's has no file."""

import dis
import inspect
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from types import CodeType

_IDLE = {"NOP", "EXTENDED_ARG", "PUSH_NULL"}  # they depend on the layout, or on the lines around
_ABOUT_THE_TEXT = {"__doc__", "__firstlineno__"}  # what a class's body notes about its source
_GLOBAL = {"LOAD_GLOBAL", "STORE_GLOBAL", "DELETE_GLOBAL", "LOAD_NAME"}
_NAMING = {*dis.hasname, *dis.haslocal, *dis.hasfree}
_JUMPING = {*dis.hasjrel, *dis.hasjabs}


def steps(code: CodeType) -> list[object]:
    """Return a function's parameters and instructions, without its docstring and line numbers."""
    bytecode = dis.Bytecode(code)
    kept: list[dis.Instruction] = []
    for step in bytecode:
        if step.opname == "STORE_NAME" and step.argval in _ABOUT_THE_TEXT:
            kept.pop()
        elif step.opname not in _IDLE:
            kept.append(step)
    offsets = [step.offset for step in kept]

    def argument(step: dis.Instruction) -> object:
        if step.opcode in dis.hasconst:
            return code.co_consts[step.arg or 0]
        if step.opcode in _JUMPING:
            return bisect_left(offsets, step.argval)
        return step.argval if step.opcode in _NAMING else step.arg

    handlers = [
        [bisect_left(offsets, place) for place in (entry.start, entry.end, entry.target)]
        for entry in vars(bytecode)["exception_entries"]
    ]
    # Python compiles `F.relu(x)` to either, by whether the same file or cell imports `F`.
    names = [step.opname.replace("LOAD_METHOD", "LOAD_ATTR") for step in kept]
    parameters = code.co_posonlyargcount, code.co_argcount, *inspect.getargs(code)
    return [parameters, handlers, names, [argument(step) for step in kept]]


def global_names(code: CodeType) -> list[str]:
    """Return the global names that a function uses, in the order of their first use."""
    return [*dict.fromkeys(step.argval for step in _all_steps(code) if step.opname in _GLOBAL)]


def all_names(code: CodeType) -> set[str]:
    """Return the globals, attributes and imports that a function names."""
    return {step.argval for step in _all_steps(code) if step.opcode in dis.hasname}


def imports(code: CodeType) -> Iterator[str]:
    """Yield the modules that a function imports. A relative one starts with a dot."""
    for (level, _), (_, step) in pairwise(pairwise(_all_steps(code))):
        if step.opname == "IMPORT_NAME":
            yield "." * level.argval + step.argval


@lru_cache(maxsize=256)
def _all_steps(code: CodeType) -> list[dis.Instruction]:
    """Return a function's instructions, and those of the functions and classes inside it."""
    own = [step for step in dis.get_instructions(code) if step.opname not in _IDLE]
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return own + [step for part in inner for step in _all_steps(part)]
