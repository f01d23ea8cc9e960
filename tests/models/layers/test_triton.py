"""Triton's routing kernels against float64. With TRITON_INTERPRET=1 they run on a CPU too."""

import os

import pytest
import torch

from bench_models import CapsNet, plain_path, squash
from bench_models.kernels import SWITCH, TritonRouting
from bench_models.kernels.cuda import dynamic

DEVICE = "cpu" if os.environ.get("TRITON_INTERPRET") else "cuda"
needs_a_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


@pytest.fixture(autouse=True)
def switched_on(monkeypatch):
    monkeypatch.setenv(SWITCH, "1")


def procedure_1(votes, iterations, scale):
    logits, history = votes.new_zeros(votes.shape[:3]), []
    for _ in range(iterations):
        history.append(logits.softmax(2))
        poses = squash((history[-1][..., None] * votes).sum(0))
        logits = logits + (votes * poses).sum(3) / scale
    return poses, torch.stack(history)[1:].transpose(1, 2)


@pytest.mark.gpu
@pytest.mark.skipif(DEVICE == "cuda" and not torch.cuda.is_available(), reason="needs a CUDA GPU")
@pytest.mark.parametrize("through_couplings", [False, True])
@pytest.mark.parametrize(
    ("shape", "iterations", "scale"),
    [((70, 3, 10, 16), 3, 1), ((5, 1, 3, 8), 1, 1), ((9, 2, 100, 16), 2, 10), ((1, 2, 7, 5), 5, 1)],
)
def test_outputs_and_gradients_match_the_paper(shape, iterations, scale, through_couplings):
    torch.manual_seed(0)
    exact = (0.5 * torch.randn(shape, dtype=torch.float64)).requires_grad_()
    votes = exact.detach().float().to(DEVICE).requires_grad_()
    ours, theirs = (
        TritonRouting.apply(votes, iterations, scale),
        procedure_1(exact, iterations, scale),
    )
    weights = [torch.randn_like(part) for part in theirs][
        : 1 + (through_couplings and iterations > 1)
    ]
    for parts in (ours, theirs):
        sum((part * w.to(part)).sum() for part, w in zip(parts, weights, strict=False)).backward()
    for found, wanted in zip((*ours, votes.grad), (*theirs, exact.grad), strict=True):
        torch.testing.assert_close(found.cpu().double(), wanted, rtol=1e-4, atol=1e-5)


@pytest.mark.gpu
@needs_a_gpu
def test_the_capsnet_takes_the_kernel_unless_told_not_to():
    model, images = CapsNet((1, 28, 28), 10, size="tiny").cuda(), torch.rand(2, 1, 28, 28).cuda()
    assert "TritonRouting" in model(images).poses.grad_fn.name()
    with plain_path():
        assert "TritonRouting" not in model(images).poses.grad_fn.name()


@pytest.mark.parametrize("missing", [None, "compiler", "header", "triton", "ampere"])
def test_triton_is_used_only_where_it_can_compile(missing, tmp_path, monkeypatch):
    if missing != "header":
        (tmp_path / "Python.h").touch()
    monkeypatch.delenv("CC", raising=False)
    monkeypatch.setattr("shutil.which", lambda name: None if missing == "compiler" else name)
    monkeypatch.setattr("sysconfig.get_path", lambda *names: tmp_path)
    monkeypatch.setattr(dynamic, "find_spec", lambda name: missing != "triton")
    capability = (7, 5) if missing == "ampere" else (8, 0)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: capability)
    assert dynamic._compiles.__wrapped__(torch.device("cuda:0")) == (missing is None)
