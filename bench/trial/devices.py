"""The processor and the cards of this machine."""

import os
import platform
import warnings
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import joblib
import torch

from bench.errors import BadInput, unknown

DEVICES = ("auto", "cpu", "cuda")
_OUT_OF_MEMORY = ("out of memory", "CUBLAS_STATUS_ALLOC_FAILED", "CUDNN_STATUS_ALLOC_FAILED")


def installed(package: str) -> str:
    """Its version. A machine that only runs inline may lack Ray."""
    try:
        return version(package)
    except PackageNotFoundError:
        return "not installed"


def usable_cores() -> int:
    """Under `taskset`, a container's quota, or a SLURM job's share of its node."""
    granted = os.environ.get("SLURM_CPUS_ON_NODE", "")
    cores = int(joblib.cpu_count())
    return max(min(cores, int(granted)), 1) if granted.isdecimal() else cores


@cache
def device_name(device: torch.device) -> str:
    """The make of a card or processor, as a paper would give it."""
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor() or platform.machine())


def gpu_problem() -> str | None:
    """Why the installed torch can't use a card that is here. It takes no memory on any."""
    with warnings.catch_warnings(action="ignore"):
        if not torch.cuda.is_available():
            # Without a working driver, torch still counts the cards through NVML.
            if not torch.cuda.device_count():
                return None
            return (
                f"this machine has a GPU, but its driver is too old for torch {torch.__version__} "
                f"(CUDA {torch.version.cuda}), or is not loaded. Update the driver, or install a "
                "torch built for an older CUDA."
            )
        kinds = (name.rstrip("af").partition("_") for name in torch.cuda.get_arch_list())
        built = [int(number) for _, _, number in kinds if number.isdecimal()]
        for card in range(torch.cuda.device_count()):
            major, minor = torch.cuda.get_device_capability(card)
            if built and 10 * major + minor < min(built):
                return (
                    f"the {torch.cuda.get_device_name(card)} (compute capability {major}.{minor}) "
                    f"is too old for torch {torch.__version__}. Install a torch built for an "
                    "older CUDA, or hide the card with CUDA_VISIBLE_DEVICES."
                )
    return None


def usable_gpus() -> int:
    return torch.cuda.device_count() if torch.cuda.is_available() and not gpu_problem() else 0


def is_out_of_memory(error: BaseException) -> bool:
    """On a card. The allocator has an error of its own; the driver and the libraries don't."""
    said = isinstance(error, RuntimeError) and any(text in str(error) for text in _OUT_OF_MEMORY)
    return said or isinstance(error, torch.OutOfMemoryError)


def require_device(device: str, *, here: bool = True) -> None:
    """Check `--device`. With `here`, a card that it names must be in this machine."""
    if device not in DEVICES:
        raise BadInput(f"--device: {unknown('device', device, DEVICES)}")
    if here and device == "cuda" and not usable_gpus():
        why = gpu_problem() or "PyTorch finds no GPU here. Use --device cpu, or auto."
        raise BadInput(f"--device cuda: {why}")
