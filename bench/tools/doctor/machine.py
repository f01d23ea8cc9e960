"""Describe a machine's hardware and software, as a bug report needs them."""

import platform

import torch

from bench.cores import usable_cores
from bench.memory import in_units, usable_memory
from bench.trial.devices import device_name, gpu_problem, installed, nvidia_driver, usable_gpus
from bench_models.kernels import PROCESSOR


def describe() -> dict[str, str | int]:
    gpus = [device_name(torch.device("cuda", n)) for n in range(usable_gpus())]
    versions = [f"{name} {installed(name)}" for name in ("capsbench", "torch", "numba", "ray")]
    return {
        "processor": f"{device_name(torch.device('cpu'))} ({PROCESSOR.name})",
        "vectors": f"{32 * PROCESSOR.lanes} bits, in {PROCESSOR.registers} registers",
        "cores": usable_cores(),
        "memory": in_units(usable_memory()),
        "gpus": ", ".join(gpus) or gpu_problem() or "none",
        "driver": f"{nvidia_driver() or 'none'}; torch is built for CUDA {torch.version.cuda}",
        "system": f"{platform.system()} {platform.machine()}",
        "versions": ", ".join([f"Python {platform.python_version()}", *versions]),
    }
