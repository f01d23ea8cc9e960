"""Run the doctor's checks on one device."""

from collections.abc import Iterator
from functools import partial

import torch

from bench.refs.builtins import BUILTINS
from bench.tools.doctor import agreement, trials
from bench.tools.plugins.check import find
from bench.tools.plugins.outcomes import Check, Outcome, outcome_of, require
from bench.tools.speed.measure import measure
from bench.tools.speed.workload import Setup
from bench.trial.devices import gpu_problem, require_device, usable_gpus
from bench.trial.measure import all_measures
from bench.trial.process import computing

WAYS_OUT = {
    "cpu": "Don't trust this machine's results yet. Install capsbench and numba again, set "
    "NUMBA_CACHE_DIR to an empty folder, and try again. If it still fails, NUMBA_CPU_NAME=generic "
    "compiles slower kernels that use none of this processor's extensions.",
    "cuda": "Use --device cpu until the GPU passes. Try a newer driver or another torch.",
}


def devices_for(choice: str) -> list[torch.device]:
    """List the devices to check. A GPU that torch can't use is listed, so that it fails."""
    require_device(choice)
    devices = [] if choice == "cuda" else [torch.device("cpu")]
    if choice != "cpu" and (usable_gpus() or gpu_problem()):
        devices.append(torch.device("cuda:0"))
    return devices


def examine(device: torch.device) -> Iterator[Outcome]:
    if device.type == "cuda" and (problem := gpu_problem()):
        yield outcome_of("the GPU", partial(require, False, problem))
        return
    for check in _checks(device):
        with computing(1):
            outcome = outcome_of(*check)
        yield outcome


def _checks(device: torch.device) -> Iterator[Check]:
    own = [name for name in BUILTINS["model"] if name != "timm"]  # it is optional, and not our code
    models = {f"model {name}": find(name) for name in own}
    # A shallow ResNet: in a deep one, rounding flips some ReLU for every random input.
    models["model resnet"] = find("resnet", sets=["backbone={use: resnet, depth: 8, width: 4}"])
    for name in ("capsnet", "cnn"):
        models[f"model {name}, at the paper's size"] = find(name, sets=["size=paper"])
    for name in BUILTINS["routing"]:
        models[f"routing {name}"] = find("capsnet", sets=[f"routing={name}"])
    for name, ref in models.items():
        yield name, partial(agreement.model, ref, device)
    for name in BUILTINS["perturbation"]:
        yield f"perturbation {name}", partial(agreement.perturbation, find(name), device)
    for name in all_measures():
        yield f"measure {name}", partial(agreement.measure, name, device)
    yield "a trial, twice", partial(trials.repeats, device, stopped=False)
    yield "a trial, stopped and resumed", partial(trials.repeats, device, stopped=True)
    yield "a trial in bf16", partial(trials.trains_in_bf16, device)
    if device.type == "cuda":
        yield "a trial after running out of memory", partial(trials.recovers, device)
    yield "speed", partial(_speed, device)


def _speed(device: torch.device) -> str:
    race = measure(Setup("compact", 40, 64, str(device), 1, True), 3, memory=False)["training"]
    return (
        "the compact CapsNet trains on {tuned:,.0f} images a second, {ratio:.1f} times the "
        "textbook's {textbook:,.0f}"
    ).format(**race)
