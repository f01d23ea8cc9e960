"""No model makes the batched outer product that torch would hand to Triton on a GPU."""

from itertools import product

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

import bench_models as models
from bench_models.layers import matmul as module

ROUTINGS = ["Dynamic", "Shuffled", "EM", "SelfRouting", "Attention", "InvertedAttention", "Graph"]


class OuterProducts(TorchDispatchMode):
    """Counts the calls of `bmm` with shapes (B, M, 1) and (B, 1, N)."""

    count = 0

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        self.count += func is torch.ops.aten.bmm.default and args[0].shape[2] == 1
        return func(*args, **kwargs or {})


@pytest.fixture
def as_on_a_gpu(monkeypatch):
    monkeypatch.setattr(module, "TRITON_DEVICES", ("cpu",))


def outer_products_in_a_step(model, batch):
    with OuterProducts() as seen:
        model.loss(models.Batch(torch.rand(batch, 1, 20, 20), torch.eye(3)[:batch])).backward()
    return seen.count


def test_ordinary_products_do_make_them():
    assert outer_products_in_a_step(models.CapsNet((1, 20, 20), 3, size="tiny"), 2) > 0


@pytest.mark.parametrize("batch", [1, 2])
@pytest.mark.parametrize("routing", ROUTINGS)
@pytest.mark.parametrize("kind", [models.CapsNet, models.MatrixCapsules])
def test_a_step_on_a_gpu_makes_none(as_on_a_gpu, kind, routing, batch):
    model = kind((1, 20, 20), 3, size="tiny", routing=getattr(models, routing))
    assert outer_products_in_a_step(model, batch) == 0


@pytest.mark.parametrize(("m", "k", "n"), list(product([1, 3], repeat=3)))
def test_padding_changes_neither_the_product_nor_its_gradients(as_on_a_gpu, m, k, n):
    a, b = (torch.randn(2, *shape).requires_grad_() for shape in [(m, k), (k, n)])
    results = module.matmul(a, b), a @ b
    torch.testing.assert_close(*results)
    torch.testing.assert_close(*(torch.autograd.grad(r.square().sum(), (a, b)) for r in results))
