"""Import the user's code from the text that its key covers, on any machine.

Each plug-in becomes a private package, and its imports of files beside it are pointed there. So two
plug-ins may each have a `utils.py`, neither shadows anything, and an edit takes effect at once.
"""

import builtins
import importlib
import random
import sys
import traceback
from collections.abc import Sequence
from importlib.abc import MetaPathFinder, SourceLoader
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_loader
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import torch

from bench.refs.sources import Code, SourceFile
from bench.refs.torch_settings import settings_kept
from bench.store.records import digest

_PREFIX = "_plugin_"


def import_code(code: Code) -> ModuleType:
    """Import a built-in's or a plug-in's module, and undo its changes to torch's settings."""
    name = code.module
    if code.held:
        vars(module := ModuleType(name))[code.held.name] = code.held.value
        return module
    if source := code.user_sources.get(name):
        package = _PREFIX + digest(code.text_digest, source.path)[:12]
        if not any(getattr(finder, "name", None) == package for finder in sys.meta_path):
            sys.meta_path.insert(0, _Package(package, code.user_sources))
        name = f"{package}.{name}"
        if name not in sys.modules:  # what it draws on import is then the same in every process
            for seed in (torch.manual_seed, np.random.seed, random.seed):
                seed(0)
    with settings_kept():
        return importlib.import_module(name)


def forget_plugins() -> None:
    """Have every plug-in imported anew, because it may read its settings on import."""
    for name in [name for name in sys.modules if name.startswith(_PREFIX)]:
        del sys.modules[name]


def users_traceback(error: BaseException) -> str:
    """Format a traceback without our own frames and those of the import machinery."""
    ours = (str(Path(__file__).parents[1] / "_")[:-1], "<frozen ", importlib.__file__)
    report = traceback.TracebackException.from_exception(error)
    frames = [frame for frame in report.stack if not frame.filename.startswith(ours)]
    if frames or isinstance(error, SyntaxError):
        report.stack = traceback.StackSummary.from_list(frames)
    return "".join(report.format()).rstrip()


class _Package(MetaPathFinder, SourceLoader):  # type: ignore[misc]  # SourceLoader's own stubs clash
    def __init__(self, name: str, sources: dict[str, SourceFile]) -> None:
        self.name = name
        self.tops = {module.partition(".")[0] for module in sources}
        self.sources = {f"{name}.{module}": source for module, source in sources.items()}

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname == self.name:
            return ModuleSpec(fullname, None, is_package=True)
        return spec_from_loader(fullname, self) if fullname in self.sources else None

    def get_filename(self, fullname: str) -> str:
        return self.sources[fullname].path

    def get_data(self, path: str) -> bytes:
        return next(source.text for source in self.sources.values() if source.path == path)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": self.redirect}
        super().exec_module(module)

    def redirect(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        top = name.partition(".")[0]
        if level or top not in self.tops:
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = builtins.__import__(f"{self.name}.{name}", globals, locals, fromlist)
        return module if fromlist else sys.modules[f"{self.name}.{top}"]
