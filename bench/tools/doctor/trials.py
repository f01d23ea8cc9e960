"""A small trial on a device: do its bits repeat, and does it outlive running out of memory?"""

from dataclasses import replace
from functools import cache

import torch
from torch import nn

from bench.data.views import Step
from bench.store.records import Kind, Record
from bench.tools.plugins.check import find
from bench.tools.plugins.outcomes import Unusual, require
from bench.tools.plugins.sample_data import sample_data
from bench.trial.devices import is_out_of_memory
from bench.trial.job import Failed, Job, Keep, TrainingSpec
from bench.trial.model import TrialError, build
from bench.trial.recipe import Recipe
from bench.trial.run import Place, placed, run_job
from bench.trial.state import load_weights


def repeats(device: torch.device, *, stopped: bool) -> str:
    whole = _first(device)
    start = whole["checkpoint"] if stopped else None
    again = _run(replace(_job(), checkpoint=start), device)["trained"]
    if again.info["weights"] == whole["trained"].info["weights"]:
        return "the bits repeat"
    losses = [r.info["training"]["history"][-1]["loss"] for r in (whole["trained"], again)]
    differ = "the bits differ, and the last loss is {:.6g} against {:.6g}".format(*losses)
    require(device.type == "cuda" and abs(losses[0] - losses[1]) < 0.05 * losses[0], differ)
    raise Unusual(f"{differ}. That is usual on a card")


def recovers(device: torch.device) -> str:
    try:
        torch.empty(2 * torch.cuda.mem_get_info(device)[1], dtype=torch.uint8, device=device)
    except RuntimeError as error:
        require(is_out_of_memory(error), f"a run would not try again after this error: {error}")
    else:
        raise Unusual("the driver lends the card more memory than it has, and will only slow down")
    torch.cuda.empty_cache()
    _run(_job(), device)
    return "a trial ran after it"


def trained_model(device: torch.device) -> nn.Module:
    """The same weights for every device."""
    ref = _job().spec.model
    model = build(ref, sample_data())
    load_weights(model, _first(torch.device("cpu"))["trained"].arrays)
    return placed(model, ref, device).eval()


@cache
def _job() -> Job:
    recipe = Recipe(epochs=3, batch_size=32, lr=0.01)
    return Job("", 0, TrainingSpec(find("capsnet"), recipe, (Step(find("shift"), 2),)), ())


@cache
def _first(device: torch.device) -> dict[Kind, Record]:
    return _run(_job(), device)


def _run(job: Job, device: torch.device) -> dict[Kind, Record]:
    """Its first checkpoint, and its weights."""
    kept: dict[Kind, Record] = {}
    for event in run_job(job, [sample_data()], Place(device)):
        if isinstance(event, Failed):
            raise TrialError(f"the trial failed: {event.cause}")
        if isinstance(event, Keep) and event.records:
            kept.setdefault(event.kind, event.records[job.key])
    return kept
