"""Check a device with a small trial: repeated, resumed, in bfloat16, and after a memory error."""

from dataclasses import replace
from functools import cache

import torch
from torch import nn

from bench.data.views import Step
from bench.store.records import Kind, Record
from bench.tools.plugins.check import find
from bench.tools.plugins.outcomes import Unusual, require
from bench.tools.plugins.sample_data import sample_data
from bench.trial.devices import has_bf16, is_out_of_memory
from bench.trial.job import Failed, Job, Keep, TrainingSpec
from bench.trial.model import TrialError, build
from bench.trial.recipe import Recipe
from bench.trial.run import Place, placed, run_job
from bench.trial.state import load_weights

BF16_GAP = 0.2  # as a share of the loss


def repeats(device: torch.device, *, stopped: bool) -> str:
    """Check that a trial gives the same weights again. With `stopped`, it resumes midway."""
    whole = _first(device)
    start = whole["checkpoint"] if stopped else None
    again = _run(replace(_job(), checkpoint=start), device)["trained"]
    if again.info["weights"] == whole["trained"].info["weights"]:
        return "the bits repeat"
    losses = _last_loss(whole["trained"]), _last_loss(again)
    differ = "the bits differ, and the last loss is {:.6g} against {:.6g}".format(*losses)
    require(device.type == "cuda" and abs(losses[0] - losses[1]) < 0.05 * losses[0], differ)
    raise Unusual(f"{differ}. That is usual on a GPU")


def trains_in_bf16(device: torch.device) -> str:
    """Check that a trial in bfloat16 ends near the loss of the same trial in float32."""
    if not has_bf16(gpus=device.type == "cuda"):
        return "this device only emulates bf16, so a suite that asks for it trains in float32"
    spec = _job().spec
    spec = replace(spec, recipe=spec.recipe.model_copy(update={"precision": "bf16"}))
    ours = _last_loss(_run(replace(_job(), spec=spec), device)["trained"])
    exact = _last_loss(_first(device)["trained"])
    found = f"the last loss is {ours:.4g}, and in float32 {exact:.4g}"
    require(abs(ours - exact) < BF16_GAP * exact, found)
    return found


def recovers(device: torch.device) -> str:
    """Run out of GPU memory on purpose, and check that a trial runs afterwards."""
    try:
        torch.empty(2 * torch.cuda.mem_get_info(device)[1], dtype=torch.uint8, device=device)
    except RuntimeError as error:
        require(is_out_of_memory(error), f"a run would not try again after this error: {error}")
    else:
        raise Unusual(
            "the driver lends the GPU more memory than it has, so a large trial slows down"
        )
    torch.cuda.empty_cache()
    _run(_job(), device)
    return "a trial ran after it"


def trained_model(device: torch.device) -> nn.Module:
    """Return a small trained CapsNet, with the same weights on every device."""
    ref = _job().spec.model
    model = build(ref, sample_data())
    load_weights(model, _first(torch.device("cpu"))["trained"].arrays)
    return placed(model, ref, device).eval()


def _last_loss(trained: Record) -> float:
    return float(trained.info["training"]["history"][-1]["loss"])


@cache
def _job() -> Job:
    recipe = Recipe(epochs=3, batch_size=32, lr=0.01)
    return Job("", 0, TrainingSpec(find("capsnet"), recipe, (Step(find("shift"), 2),)), ())


@cache
def _first(device: torch.device) -> dict[Kind, Record]:
    return _run(_job(), device)


def _run(job: Job, device: torch.device) -> dict[Kind, Record]:
    """Run the job, and return its first checkpoint and its trained weights."""
    kept: dict[Kind, Record] = {}
    for event in run_job(job, [sample_data()], Place(device)):
        if isinstance(event, Failed):
            raise TrialError(f"the trial failed: {event.cause}")
        if isinstance(event, Keep) and event.records:
            kept.setdefault(event.kind, event.records[job.key])
    return kept
