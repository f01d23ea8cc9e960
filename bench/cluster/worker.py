"""The Ray task: check that this node runs the driver's code, then run one job."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

import ray
import torch

from bench.data.dataset import Dataset
from bench.refs import sources
from bench.trial.job import Event, Failed, Finished, Job
from bench.trial.process import keep_freed_memory
from bench.trial.ranks import Ranks
from bench.trial.run import Place, run_job

own_digest = cache(sources.own_digest)
_installed_digest = cache(sources.installed_digest)


def trial(
    code: str, job: Job, device: str, threads: int, ranks: Ranks, *datasets: Dataset
) -> Iterator[Event]:
    cards = tuple(str(card) for card in ray.get_gpu_ids())
    real = bool(cards) and torch.cuda.is_available()
    if foreign := foreign_code(code, job):
        yield Failed(
            f"its node has another version of {foreign} than the driver. Install the same."
        )
    elif device == "cuda" and cards and not real:
        yield Failed("Ray gave it a GPU, but PyTorch finds none on that node")
    else:
        keep_freed_memory()
        _leave_if_cuda_is_broken()
        where = torch.device("cuda", card_index(cards[0])) if real else torch.device("cpu")
        for event in run_job(job, datasets, Place(where, threads, cards, ranks)):
            if real and isinstance(event, Finished | Failed):
                with suppress(RuntimeError):  # the card's next trial may be in another worker
                    torch.cuda.empty_cache()
            yield event


def _leave_if_cuda_is_broken() -> None:
    """An earlier trial's CUDA error lasts for the process's life. The driver will send it again."""
    try:
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()
    except RuntimeError:
        os._exit(1)


def card_index(card: str) -> int:
    """Ray names a card as the node's CUDA_VISIBLE_DEVICES does; torch counts along that list."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return visible.split(",").index(card) if visible else int(card)


def foreign_code(code: str, job: Job) -> str | None:
    if own_digest() != code:
        return "capsbench"
    installed = {module: sha for ref in job.refs() for module, sha in ref.code.installed.items()}
    return next((name for name, sha in installed.items() if _installed_digest(name) != sha), None)
