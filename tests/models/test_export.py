"""Every built-in model leaves through `torch.export` and ONNX, with its whole `Output`."""

import io
from functools import cache, partial

import pytest
import torch
from torch.utils._pytree import tree_leaves

import bench_models
from bench_models import CapsNet, Output
from bench_models.baselines.equivariant import EquivariantCNN
from bench_models.baselines.pixels import Pixels
from tests.models.baselines.test_baseline import BASELINES

pytestmark = pytest.mark.slow
SHAPE = (1, 20, 24)
ROUTINGS = [
    "Dynamic",
    "Uniform",
    "Shuffled",
    "EM",
    "SelfRouting",
    "Attention",
    "InvertedAttention",
    "Graph",
]
MODELS = {
    **{
        name: partial(CapsNet, size="tiny", routing=getattr(bench_models, name))
        for name in ROUTINGS
    },
    "stack": partial(CapsNet, size="tiny", shared=True, hidden=[4]),
    **{name: partial(build, size="tiny", decoder=True) for name, build in BASELINES.items()},
    "pixels": Pixels,
    "capsnet-equivariant": partial(bench_models.EquivariantCapsNet, size="tiny"),
    "cnn-equivariant": partial(EquivariantCNN, size="tiny"),
    "efficient-capsnet": partial(bench_models.EfficientCapsNet, size="tiny"),
}


@cache
def exported(name):
    """A model, and its program for batches of any size."""
    torch.manual_seed(0)
    model = MODELS[name](SHAPE, 12).eval()
    batch = {0: torch.export.Dim("batch")}
    return model, torch.export.export(model, (torch.rand(2, *SHAPE),), dynamic_shapes=(batch,))


@pytest.mark.parametrize("name", MODELS)
def test_an_exported_model_gives_the_same_output_for_another_batch(name):
    model, program = exported(name)
    images = torch.rand(3, *SHAPE)
    output = program.module()(images)
    assert isinstance(output, Output)
    torch.testing.assert_close(
        tree_leaves(output), tree_leaves(model(images)), atol=1e-4, rtol=1e-4
    )


def test_a_saved_program_returns_votes_that_work():
    (model, program), file = exported("Dynamic"), io.BytesIO()
    torch.export.save(program, file)
    images = torch.rand(3, *SHAPE)
    output = torch.export.load(io.BytesIO(file.getvalue())).module()(images)
    sums = output.votes.weighted_sum(output.routed.couplings)
    torch.testing.assert_close(bench_models.squash(sums), model(images).poses)


# Conversion is slow, so it is tried on the models with the least usual operations.
ONNX = ["Dynamic", "EM", "Graph", "InvertedAttention", "global", "p4", "capsnet-equivariant"]


@pytest.mark.parametrize("name", ONNX)
def test_onnx_gives_the_same_tensors_with_the_scores_first(name):
    pytest.importorskip("onnxscript")
    pytest.importorskip("onnxruntime")
    model, program = exported(name)
    images = torch.rand(3, *SHAPE)
    found, expected = (
        torch.onnx.export(program, verbose=False, optimize=False)(images),
        model(images),
    )
    torch.testing.assert_close(found[0], expected.scores)
    torch.testing.assert_close(list(found), tree_leaves(expected), atol=1e-4, rtol=1e-4)
