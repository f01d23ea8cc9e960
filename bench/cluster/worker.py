"""The Ray task: check that this node runs the driver's code, then run one job."""

import gc
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

import ray
import torch

from bench.data.dataset import Dataset
from bench.refs import sources
from bench.trial.devices import gpu_problem, usable_gpus
from bench.trial.job import Event, Failed, Finished, Job
from bench.trial.process import keep_freed_memory
from bench.trial.ranks import Ranks
from bench.trial.run import Place, run_job

GRACE = 60  # seconds
_cards_used: set[str] = set()
own_digest = cache(sources.own_digest)
_installed_digest = cache(sources.installed_digest)


def trial(
    code: str, job: Job, device: str, threads: int, ranks: Ranks, *datasets: Dataset
) -> Iterator[Event]:
    cards = tuple(str(card) for card in ray.get_gpu_ids())
    real = bool(cards) and usable_gpus() > 0
    if foreign := foreign_code(code, job):
        yield Failed(
            f"its node has another version of {foreign} than the driver. Install the same."
        )
    elif device == "cuda" and cards and not real:
        yield Failed(f"Ray gave it a GPU, but {gpu_problem() or 'PyTorch finds none on that node'}")
    elif real and _spent(cards[0]):
        yield Failed("its worker must start afresh", kind="worker")
        time.sleep(GRACE)  # the driver ends this process, and sends the job again
        os._exit(1)
    else:
        _settle_in()
        where = torch.device("cuda", card_index(cards[0])) if real else torch.device("cpu")
        for event in run_job(job, datasets, Place(where, threads, cards, ranks)):
            if real and isinstance(event, Finished | Failed):
                with suppress(RuntimeError):  # the card's next trial may be in another worker
                    torch.cuda.empty_cache()
            yield event


@cache
def _settle_in() -> None:
    keep_freed_memory()
    gc.freeze()  # the modules, which each search for garbage would go through again


def _spent(card: str) -> bool:
    """A CUDA context lasts for the process's life: its memory on another card, and its errors."""
    _cards_used.add(card)
    try:
        if len(_cards_used) == 1 and torch.cuda.is_initialized():
            torch.cuda.synchronize(card_index(card))
    except RuntimeError:
        return True
    return len(_cards_used) > 1


def card_index(card: str) -> int:
    """Ray names a card as the node's CUDA_VISIBLE_DEVICES does; torch counts along that list."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return visible.split(",").index(card) if visible else int(card)


def foreign_code(code: str, job: Job) -> str | None:
    if own_digest() != code:
        return "capsbench"
    installed = {module: sha for ref in job.refs() for module, sha in ref.code.installed.items()}
    return next((name for name, sha in installed.items() if _installed_digest(name) != sha), None)
