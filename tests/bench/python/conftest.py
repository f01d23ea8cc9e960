import linecache
import sys
from itertools import count
from types import ModuleType

import pytest

_CELLS = count()


@pytest.fixture
def kernel(monkeypatch, tmp_path):
    """Starts a new `__main__`, runs each text in it as a cell, and returns its variables."""
    monkeypatch.chdir(tmp_path)

    def start(*cells):
        main = ModuleType("__main__")
        monkeypatch.setitem(sys.modules, "__main__", main)
        for text in cells:
            name = f"<cell {next(_CELLS)}>"
            linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
            exec(compile(text, name, "exec"), vars(main))
        return main

    return start
