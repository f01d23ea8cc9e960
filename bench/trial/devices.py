"""Find out which CPU and GPUs this machine has, and whether torch can use them."""

import os
import platform
import subprocess
import warnings
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from subprocess import DEVNULL

import torch

from bench.errors import BadInput, unknown

DEVICES = ("auto", "cpu", "cuda")
_AMPERE = 8  # the major compute capability of the first NVIDIA GPUs that have bfloat16
_BF16_FEATURES = ("avx512_bf16", "amx_bf16", "bf16")  # the last one is ARM's
_CUDA_WHEELS = "https://download.pytorch.org/whl/cu130"
_OUT_OF_MEMORY = ("out of memory", "CUBLAS_STATUS_ALLOC_FAILED", "CUDNN_STATUS_ALLOC_FAILED")


def installed(package: str) -> str:
    """Return a package's version. A machine that only runs inline may lack Ray."""
    try:
        return version(package)
    except PackageNotFoundError:
        return "not installed"


@cache
def device_name(device: torch.device) -> str:
    """Return the product name of a GPU or CPU, as a paper would give it."""
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor() or platform.machine())


def gpu_problem() -> str | None:
    """Explain why the installed torch can't use this machine's GPU. It takes no GPU memory.

    The result is None if the GPUs work, and also if there are none.
    """
    with warnings.catch_warnings(action="ignore"):
        if not torch.cuda.is_available():
            return _why_unavailable()
        kinds = (name.rstrip("af").partition("_") for name in torch.cuda.get_arch_list())
        built = [int(number) for _, _, number in kinds if number.isdecimal()]
        for gpu in range(torch.cuda.device_count()):
            major, minor = torch.cuda.get_device_capability(gpu)
            if built and 10 * major + minor < min(built):
                return (
                    f"the {torch.cuda.get_device_name(gpu)} (compute capability {major}.{minor}) "
                    f"is too old for torch {torch.__version__}. Install a torch built for an "
                    "older CUDA, or hide this GPU with CUDA_VISIBLE_DEVICES."
                )
    return None


def _why_unavailable() -> str | None:
    if torch.cuda.device_count():  # without a working driver, torch still counts them through NVML
        return (
            "this machine has a GPU, but its driver is too old for torch "
            f"{torch.__version__} (CUDA {torch.version.cuda}), or is not loaded. Its NVIDIA driver "
            f"is {nvidia_driver() or 'unknown'}. Update it, or install a torch built for an older "
            "CUDA."
        )
    hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    if torch.version.cuda or hidden or not nvidia_driver():
        return None
    return (
        f"this machine has an NVIDIA GPU, but torch {torch.__version__} was built without CUDA, "
        "as PyPI's torch for Windows is. Install a CUDA build: pip install --force-reinstall "
        f"torch --index-url {_CUDA_WHEELS}"
    )


def nvidia_driver() -> str | None:
    """Ask `nvidia-smi` for the driver's version. None if it is missing, or finds no GPU."""
    query = ["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"]
    try:
        return subprocess.check_output(query, stderr=DEVNULL, text=True, timeout=30).split("\n")[0]
    except (OSError, subprocess.SubprocessError):
        return None


def usable_gpus() -> int:
    return torch.cuda.device_count() if torch.cuda.is_available() and not gpu_problem() else 0


def has_bf16(gpus: bool) -> bool:
    """Tell whether this machine has bfloat16 in hardware. Elsewhere torch emulates it, slowly.

    With `gpus` the answer is for all of its usable GPUs, if it has any. Otherwise it is the CPU's.
    """
    if gpus and (count := usable_gpus()):
        oldest = min(torch.cuda.get_device_capability(gpu)[0] for gpu in range(count))
        return bool(torch.version.hip) or oldest >= _AMPERE
    features = torch.cpu.get_capabilities()
    return torch.backends.mkldnn.is_available() and any(map(features.get, _BF16_FEATURES))


def is_out_of_memory(error: BaseException) -> bool:
    """Tell whether a GPU ran out of memory. Only torch's allocator has an error type for it."""
    said = isinstance(error, RuntimeError) and any(text in str(error) for text in _OUT_OF_MEMORY)
    return said or isinstance(error, torch.OutOfMemoryError)


def require_device(device: str, *, here: bool = True) -> None:
    """Check `--device`. With `here`, `cuda` is refused unless this machine has a usable GPU."""
    if device not in DEVICES:
        raise BadInput(f"--device: {unknown('device', device, DEVICES)}")
    if here and device == "cuda" and not usable_gpus():
        why = gpu_problem() or "PyTorch finds no GPU here. Use --device cpu, or auto."
        raise BadInput(f"--device cuda: {why}")
