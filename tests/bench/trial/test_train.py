from functools import partial
from pathlib import Path

import pytest
import torch
from torch import nn

from bench.data.datasets.mnist_5k import mnist_5k
from bench.data.prepare.assemble import LoadOptions, assemble
from bench.data.views import Step, View
from bench.refs.builtins import BUILTINS
from bench.tools.plugins.check import find
from bench.trial.cost import cost_of
from bench.trial.job import Finished, Job, Keep, TrainingSpec
from bench.trial.job import Test as Measurement
from bench.trial.model import build
from bench.trial.optimizers import one_cycle
from bench.trial.ranks import Ranks
from bench.trial.recipe import Recipe
from bench.trial.run import Place, channels_last, run_job
from bench.trial.train import Trainer
from bench_models import Batch

CPU = torch.device("cpu")
TRAINED = [("model", name) for name in BUILTINS["model"] if name not in ("pixels", "timm")]
TRAINED += [("routing", name) for name in BUILTINS["routing"]]
needs_a_card = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA card")


@pytest.fixture(scope="module")
def digits():
    cut = LoadOptions(canvas=(32, 32), validation=200, train_size=1000, test_size=100)
    return assemble("d", partial(mnist_5k, Path()), cut)


def tiny(kind, name):
    routing = [f"routing={name}"] if kind == "routing" else []
    return find("capsnet" if routing else name, sets=["size=tiny", *routing])


def trained(spec, data, device=CPU):
    job = Job("key", 0, spec, (Measurement.of(View(), "accuracy", data),))
    *events, last = run_job(job, [data], Place(device))
    assert last == Finished()
    return next(e.records["key"] for e in events if isinstance(e, Keep) and e.kind == "trained")


@pytest.mark.parametrize(("kind", "name"), TRAINED)
@pytest.mark.slow
def test_a_step_has_no_stray_cpu_tensor_and_never_waits_for_the_device(digits, kind, name):
    """On the meta device, reading a value or mixing in a CPU tensor raises."""
    meta = torch.device("meta")
    used = [p for p in BUILTINS["perturbation"] if p != "distractor"] if name == "capsnet" else []
    spec = TrainingSpec(tiny(kind, name), Recipe(), tuple(Step(find(p), 1) for p in used))
    model = build(spec.model, digits).to(meta)
    trainer = Trainer(model, spec, digits, 0, meta, Ranks())
    loss = trainer.step(torch.arange(8, device=meta), torch.Generator())
    assert loss.is_meta
    assert all(weight.grad.is_meta for weight in model.parameters())


@pytest.mark.parametrize("name", ["capsnet", "cnn"])
@pytest.mark.slow
def test_bf16_learns_as_well_as_fp32_and_keeps_float32_weights(digits, name):
    exact, rough = (
        trained(
            TrainingSpec(tiny("model", name), Recipe(epochs=2, lr=0.01, precision=precision)),
            digits,
        )
        for precision in ("fp32", "bf16")
    )
    accuracies = [record.info["training"]["validation_accuracy"] for record in (exact, rough)]
    assert accuracies[0] > 0.6
    assert accuracies[1] == pytest.approx(accuracies[0], abs=0.05)
    assert exact.info["weights"] != rough.info["weights"]
    assert {str(array.dtype) for array in rough.arrays.values()} == {"float32"}


@pytest.mark.parametrize(("kind", "name"), TRAINED[:5])
def test_the_gpus_weight_layout_changes_no_score(digits, kind, name):
    model, images = build(tiny(kind, name), digits), View().chunk(digits, 0).images
    before = model(images).scores
    channels_last(model)
    assert torch.allclose(model(images).scores, before, atol=1e-5)


@pytest.mark.gpu
@needs_a_card
@pytest.mark.parametrize(("kind", "name"), TRAINED)
def test_a_card_trains_to_the_cpus_loss(digits, kind, name):
    spec = TrainingSpec(
        tiny(kind, name), Recipe(epochs=3, batch_size=1000, lr=1e-3)
    )  # no order to differ
    here, there = (trained(spec, digits, d).info["training"] for d in (CPU, torch.device("cuda:0")))
    assert there["history"][-1]["loss"] == pytest.approx(here["history"][-1]["loss"], rel=1e-3)


def test_a_fraction_of_the_data_keeps_the_number_of_steps(digits):
    whole, tenth = (
        trained(TrainingSpec(tiny("model", "cnn"), Recipe(epochs=1, fraction=f)), digits).info[
            "training"
        ]
        for f in (1, 0.1)
    )
    assert (whole["examples"], tenth["examples"]) == (1000, 100)
    assert whole["training_flops"] == tenth["training_flops"]


def test_the_rate_peaks_a_quarter_of_the_way_and_ends_at_zero():
    rates = [one_cycle(step, 1000) for step in (0, 124, 250, 624, 999)]
    assert rates == pytest.approx([0, 0.5, 1, 0.5, 0], abs=0.003)


def test_cost_matches_a_hand_count(digits):
    def make(shape, classes):
        return nn.Sequential(nn.Conv2d(1, 2, 4, 4), nn.Flatten(), nn.Linear(128, classes))

    cost, conv, dense = cost_of(make(None, 10), make, digits.info), 2 * 128 * 16, 2 * 128 * 10
    assert (cost.parameters, cost.flops) == (34 + 1290, conv + dense)
    assert cost.training_flops == 2 * conv + 3 * dense  # the image needs no gradient


@pytest.mark.parametrize(("rows", "size"), [(7, 2), (1, 2), (5, 4)])
def test_the_ranks_weighted_means_add_up_to_the_batchs_mean(rows, size):
    batch = Batch(torch.rand(rows, 1, 1, 1), torch.ones(rows, 1))
    shares = [Ranks(rank, size).share(batch) for rank in range(size)]
    total = sum(own.images.mean() * weight for own, weight in shares) / size
    assert total == pytest.approx(batch.images.mean())
