"""The referee of the capsule-network debate.

Names load on first use, so that reading a result never imports torch or Ray.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bench import analysis
    from bench.data.dataset import About
    from bench.data.perturbations.contract import Levels, Perturbed
    from bench.errors import BadInput, NotApplicable
    from bench.runner.api import run
    from bench.runner.result import Result, load
    from bench.runner.tuning.api import tune
    from bench.tools.plugins.api import check
    from bench.trial.metric import Metric

__all__ = [
    "About",
    "BadInput",
    "Levels",
    "Metric",
    "NotApplicable",
    "Perturbed",
    "Result",
    "analysis",
    "check",
    "load",
    "run",
    "tune",
]

_HOMES = {
    "About": "bench.data.dataset",
    "BadInput": "bench.errors",
    "Levels": "bench.data.perturbations.contract",
    "Metric": "bench.trial.metric",
    "NotApplicable": "bench.errors",
    "Perturbed": "bench.data.perturbations.contract",
    "Result": "bench.runner.result",
    "check": "bench.tools.plugins.api",
    "load": "bench.runner.result",
    "run": "bench.runner.api",
    "tune": "bench.runner.tuning.api",
}


def __getattr__(name: str) -> Any:
    if name == "analysis":
        return import_module("bench.analysis")
    if name not in _HOMES:
        raise AttributeError(f"module 'bench' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)
