"""Backbones, batch statistics and standardised pixels, as a suite uses them."""

import numpy as np
import pytest
import torch

from bench.errors import BadInput
from bench.trial.ranks import Ranks
from bench.trial.train import Trainer
from bench_models import Batch

# On these 8×8 images its last maps are 1×1, where batch statistics need two images.
BACKBONE = """
from torch import nn

def stem(image_shape, *, width: int = 8):
    return nn.Sequential(nn.Conv2d(image_shape[0], width, 8), nn.BatchNorm2d(width), nn.ReLU())
"""
ON_STEM = "{use: capsnet, name: null, size: tiny, backbone: {use: 'stem.py:stem', width: 6}}"
NORMALISED = "regimes.plain.augment=[{use: flip}, {use: crop, level: 0}, {use: normalize}]"


@pytest.fixture
def on_stem(toy, run):
    toy.write("stem.py", BACKBONE)
    return lambda *sets, **options: run(f"models.a={ON_STEM}", "seeds=1", *sets, **options)


@pytest.mark.slow
def test_a_plugin_backbone_learns_with_a_last_batch_of_one_and_an_edit_retrains(toy, on_stem):
    result = on_stem("train.epochs=8")
    assert result.trial("a").training.history[-1].validation_accuracy > 0.9
    assert result.model("a").first.shape == (6, 1, 1)
    toy.write("stem.py", BACKBONE.replace("ReLU", "Tanh"))
    assert on_stem("train.epochs=8").trial("a").key != result.trial("a").key


@pytest.mark.slow
def test_batch_statistics_resume_exactly(toy, on_stem, monkeypatch):
    whole = on_stem(out=toy.folder / "whole").model("a").state_dict()
    epoch, started = Trainer.epoch, []

    def interrupted(trainer):
        started.append((trainer.spec.model.use, trainer.epochs_done))
        if started[-1] == ("capsnet", 2) and started.count(started[-1]) == 1:
            raise KeyboardInterrupt
        return epoch(trainer)

    monkeypatch.setattr(Trainer, "epoch", interrupted)
    with pytest.raises(KeyboardInterrupt):
        on_stem()
    torch.testing.assert_close(on_stem().model("a").state_dict(), whole, atol=0, rtol=0)
    assert [done for use, done in started if use == "capsnet"] == [0, 1, 2, 2]


@pytest.mark.parametrize("rows", [1, 2, 3, 4])
def test_no_worker_gets_one_image_for_batch_statistics_and_each_image_counts_once(rows):
    batch = Batch(torch.arange(1.0, rows + 1), torch.zeros(rows))
    shares = [Ranks(rank, 2).share(batch, paired=True) for rank in range(2)]
    assert min(len(own.images) for own, _ in shares) == 2
    mean = np.mean([weight * own.images.mean() for own, weight in shares])
    assert mean == pytest.approx(batch.images.mean())


@pytest.mark.slow
def test_normalize_is_the_models_first_layer_so_attacks_stay_on_pixels(toy, run):
    spy = "def gap(output, batch): return batch.images.flatten(1).max(1).values"
    toy.write("m.py", f"import bench\n@bench.Metric('Top')\n{spy}")
    attacked = "conditions.attacked={use: fgsm, levels: [0.01], measure: ['m.py:gap']}"
    result = run(NORMALISED, attacked, "conditions.clean.measure=['m.py:gap']")
    clean, shown = (
        result.examples("a", name, metric="gap").value.to_numpy() for name in ("clean", "attacked")
    )
    assert np.abs(shown - clean).max() == pytest.approx(0.01, abs=1e-5)

    model, pixels = result.model("a"), np.load(toy.folder / "bars.npz")["x_train"] / 255
    assert model.pixel_mean.item() == pytest.approx(pixels.mean(), rel=0.02)
    assert model.pixel_std.item() == pytest.approx(pixels.std(), rel=0.02)
    images = torch.rand(2, 1, 8, 8)
    inside = model.network((images - model.pixel_mean) / model.pixel_std)
    torch.testing.assert_close(model(images), inside)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("regimes.plain.augment=[{use: normalize, mean: [0.5, 0.5]}]", "2 values in `mean`"),
        ("regimes.plain.augment=[{use: normalize, mean: 125}]", "mean"),
        ("regimes.plain.augment=[{use: normalize}, {use: normalize}]", "twice"),
        ("conditions.c.use=normalize", "belongs in a regime"),
        ("models.a={use: resnet, name: null, backbone: {use: resnet, depth: 18}}", "8, 14, 20"),
        ("models.a={use: resnet, name: null, backbone: resnett}", "resnet"),
    ],
)
def test_a_fault_is_named_before_any_training(toy, run, setting, message):
    with pytest.raises(BadInput, match=message):
        run(setting)
    assert toy.steps() == []
