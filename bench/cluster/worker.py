"""The Ray task: check that this node runs the driver's code, then run one job."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module

from bench.imports import importing

with importing(freeze=False):  # the driver imports this file too
    import ray
    import torch

    from bench.data.dataset import Dataset
    from bench.refs import sources
    from bench.trial.devices import gpu_problem, usable_gpus
    from bench.trial.job import Event, Failed, Finished, Job
    from bench.trial.process import keep_freed_memory
    from bench.trial.ranks import Ranks
    from bench.trial.run import Place, run_job

GRACE = 60  # seconds that a worker waits for the driver to end it
own_digest = cache(sources.own_digest)
_installed_digest = cache(sources.installed_digest)
_gpus_used: set[str] = set()  # by this process's earlier trials


def trial(
    code: str, job: Job, device: str, threads: int, ranks: Ranks, *datasets: Dataset
) -> Iterator[Event]:
    """Run a job on the GPU that Ray granted, or on the CPU, and yield its events.

    With `--device auto`, a GPU that is only a number in Ray's books stands for the CPU. A real GPU
    that torch can't use is an error.
    """
    gpus = tuple(str(gpu) for gpu in ray.get_gpu_ids())
    real = bool(gpus) and usable_gpus() > 0
    if foreign := foreign_code(code, job):
        yield Failed(
            f"its node has another version of {foreign} than the driver. Install the same."
        )
    elif gpus and not real and (device == "cuda" or gpu_problem()):
        yield Failed(f"Ray gave it a GPU, but {gpu_problem() or 'PyTorch finds none on that node'}")
    elif real and (why := _reason_to_restart(gpus[0])):
        yield Failed(why, kind="worker")
        time.sleep(GRACE)  # the driver ends this process, and sends the job again
        os._exit(1)
    else:
        _prepare_process()
        _gpus_used.update(gpus)
        where = torch.device("cuda", gpu_index(gpus[0])) if real else torch.device("cpu")
        for event in run_job(job, datasets, Place(where, threads, gpus, ranks)):
            if real and isinstance(event, Finished | Failed):
                with suppress(RuntimeError):  # this GPU's next trial may be in another worker
                    torch.cuda.empty_cache()
            yield event


@cache
def _prepare_process() -> None:
    keep_freed_memory()
    with importing():
        import_module("torch._dynamo")  # every optimizer would


def _reason_to_restart(gpu: str) -> str | None:
    """Explain why this process can't take a trial on this GPU. None if it can.

    A CUDA context lasts as long as its process, with its memory and its errors. A process that has
    run no trial has no context, so it never asks for a restart: if its GPU is full or reserved, the
    trial itself fails with CUDA's message.
    """
    if not _gpus_used:
        return None
    if _gpus_used != {gpu}:
        return "its worker had used another GPU"
    try:
        torch.cuda.synchronize(gpu_index(gpu))
    except RuntimeError as error:
        return str(error).partition("\n")[0] or "CUDA reported an error"
    return None


def gpu_index(gpu: str) -> int:
    """Convert Ray's name for a GPU, an entry of CUDA_VISIBLE_DEVICES, to torch's index."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return visible.split(",").index(gpu) if visible else int(gpu)


def foreign_code(code: str, job: Job) -> str | None:
    """Name a package or module of which this node has another version than the driver."""
    if own_digest() != code:
        return "capsbench"
    installed = {module: sha for ref in job.refs() for module, sha in ref.code.installed.items()}
    return next((name for name, sha in installed.items() if _installed_digest(name) != sha), None)
