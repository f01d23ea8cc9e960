"""Write a working plug-in, and a suite that puts it to use beside the shipped baselines."""

import keyword
import re
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from string import Template

from bench.errors import BadInput, unknown
from bench.names import match
from bench.suite.file import open_suite
from bench.suite.read import read_suite
from bench.suite.shipped import shipped_references
from bench.trial.measure import all_measures, all_metrics

NETWORKS, FUNCTIONS = ("routing", "model"), ("metric", "perturbation", "dataset")
LEADERBOARD = "variants"
BASELINES = ("capsnet", "uniform", "cnn", "cnn-global")
_MATCHED_NAMES = ("cnn-matched", "cnn-global-matched")
_IMPORTED = ("Routed", "RoutingShape", "Votes", "Tensor", "bench", "torch", "np")
_MATCHED = """
  # Two rivals with as many parameters as yours. For FLOPs: match: {{model: "{name}", by: flops}}
  cnn-matched: {{use: cnn, match: "{name}", called: the matched CNN}}
  cnn-global-matched: {{use: cnn-global, match: "{name}", called: the matched global CNN}}"""


def scaffold(kind: str, name: str, folder: Path) -> tuple[Path, str, Path]:
    """Write both files, overwriting none. Return the plug-in's path and name, and the suite's."""
    if kind not in NETWORKS + FUNCTIONS:
        raise BadInput(unknown("kind", kind, NETWORKS + FUNCTIONS))
    name = name.removesuffix(".py")
    words = re.split(r"[-_]", name)
    defined = "".join(word[:1].upper() + word[1:] for word in words)
    if not defined.isidentifier() or name.startswith("-"):
        raise BadInput(
            f"'{name}' can't name a plug-in. Use letters, digits, - and _; a letter first."
        )
    defined = defined if kind in NETWORKS else "_".join(words)
    taken_by_kind = {
        "metric": [*all_measures(), *all_metrics()],
        "perturbation": ["clean"],
        "dataset": [],
    }
    field = open_suite(LEADERBOARD).tree
    if match(name, taken_by_kind.get(kind, [*field.at("models").entries, *_MATCHED_NAMES])):
        what = "baseline" if kind in NETWORKS else "built-in"
        raise BadInput(f"'{name}' is the name of a {what} in the new suite. Choose another.")
    if keyword.iskeyword(defined) or defined in _IMPORTED:
        defined += "Plugin" if kind in NETWORKS else "_plugin"
    plugin, suite = folder / f"{name}.py", folder / f"{name}.yaml"
    if taken := [path for path in (plugin, suite) if path.exists() or path.is_symlink()]:
        raise BadInput(f"{taken[0]} exists already. Move it, or choose another name.")

    use = f'"{name}.py:{defined}"'
    entry = f"use: capsnet\n    routing: {{use: {use}}}" if kind == "routing" else f"use: {use}"
    if kind == "model":
        entry += _MATCHED.format(name=name)
    values = {"name": name, "Name": defined, "use": use, "entry": entry}
    rivals = ["capsnet", *(_MATCHED_NAMES if kind == "model" else ("cnn", "cnn-global"))]
    values |= {
        "rivals": ", ".join(rivals),
        "inherited": ", ".join(f"{claim}: null" for claim in field.at("claims").entries),
        "unshipped": _small_profiles(field.at("models").entries),
        "learning_rates": _capsnet_learning_rates(name) if kind == "routing" else "",
    }
    layout = "network" if kind in NETWORKS else kind
    for path, template in ((plugin, f"{kind}.py.txt"), (suite, f"{layout}.yaml.txt")):
        text = (files("bench.tools.plugins") / "templates" / template).read_text(encoding="utf-8")
        with path.open("x", encoding="utf-8") as file:
            file.write(Template(text).substitute(values))
    return plugin, defined, suite


def _capsnet_learning_rates(name: str) -> str:
    """Write the profiles at which tuning has moved the CapsNet's learning rate, for a new routing.

    Otherwise a copy of dynamic routing could beat the CapsNet by its learning rate alone.
    """
    lines = ""
    for profile in shipped_references().get(LEADERBOARD, {}):
        file = open_suite(LEADERBOARD, profile)
        given, tuned = (
            read_suite(file, chosen=chosen).regimes["plain"].recipes["capsnet"].lr
            for chosen in (False, True)
        )
        if tuned != given:
            lines += (
                f"  # The CapsNet's learning rate. Until {name} is tuned, this beats any above.\n"
            )
            lines += f'  {profile}: {{models: {{"{name}": {{train: {{lr: {tuned}}}}}}}}}\n'
    return lines


def _small_profiles(models: Iterable[str]) -> str:
    """Write the profiles at which the leaderboard has no readings, with the baselines alone."""
    shipped = shipped_references().get(LEADERBOARD, {})
    first, *others = (name for name in ("paper", "full", "quick", "smoke") if name not in shipped)
    lines = [f"  {first}: &small", "    reference: null", "    models:"]
    lines += [f"      {name}: null" for name in models if name not in BASELINES]
    return "\n".join([*lines, *(f"  {name}: *small" for name in others)])
