"""Write a working plug-in, and a suite that sets it against the shipped baselines."""

import keyword
import re
from importlib.resources import files
from pathlib import Path
from string import Template

from bench.errors import BadInput, unknown
from bench.suite.file import open_suite
from bench.suite.shipped import shipped_suites

KINDS = ("routing", "model")
BASELINES = ("capsnet", "uniform", "cnn", "cnn-global")
_IMPORTED = ("Routed", "RoutingShape", "Votes", "Tensor")


def scaffold(kind: str, name: str, folder: Path) -> tuple[Path, str, Path]:
    """The plug-in's path, its class's name and the suite's path. Nothing is overwritten."""
    if kind not in KINDS:
        raise BadInput(unknown("kind", kind, KINDS))
    name = name.removesuffix(".py")
    class_name = "".join(word[:1].upper() + word[1:] for word in re.split(r"[-_]", name))
    if not class_name.isidentifier() or name.startswith("-"):
        raise BadInput(
            f"'{name}' can't name a class. Use letters, digits, - and _; a letter first."
        )
    if name.lower() in BASELINES:
        raise BadInput(f"'{name}' is the name of a baseline in the new suite. Choose another.")
    if keyword.iskeyword(class_name) or class_name in _IMPORTED:
        class_name += "Plugin"
    plugin, suite = folder / f"{name}.py", folder / f"{name}.yaml"
    if taken := [path for path in (plugin, suite) if path.exists() or path.is_symlink()]:
        raise BadInput(f"{taken[0]} exists already. Move it, or choose another name.")

    # The baselines are the shipped suite's, so they come tuned, and share its trained models.
    shipped = open_suite(shipped_suites()["robustness"]).document.value
    use = f'"{name}.py:{class_name}"'
    entry = ["use: capsnet", "size: compact", f"routing: {{use: {use}}}"]
    values = {
        "name": name,
        "Name": class_name,
        "epochs": shipped["train"]["epochs"],
        "entry": "\n".join(f"    {x}" for x in (entry if kind == "routing" else [f"use: {use}"])),
        "rate": shipped["models"]["capsnet"]["train"]["lr"],
        "baselines": "\n".join(f"  {b}: {_flow(shipped['models'][b])}" for b in BASELINES),
    }
    for path, template in ((plugin, f"{kind}.py.txt"), (suite, "suite.yaml.txt")):
        text = (files("bench.plugins") / "templates" / template).read_text(encoding="utf-8")
        with path.open("x", encoding="utf-8") as file:
            file.write(Template(text).substitute(values))
    return plugin, class_name, suite


def _flow(value: object) -> str:
    if isinstance(value, dict):
        return (
            "{"
            + ", ".join(f"{key}: {_flow(item)}" for key, item in value.items() if key != "about")
            + "}"
        )
    return str(value).lower() if isinstance(value, bool) else str(value)
