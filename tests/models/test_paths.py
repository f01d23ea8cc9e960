"""Whole models behave the same on the tuned path and the plain one, or say that they can't."""

import pytest
import torch
from torch.nn.utils import prune

from bench_models import Batch, CapsNet, plain_path
from bench_models.baselines.blocks import Block
from bench_models.baselines.cnn import CNN
from bench_models.baselines.cnn_global import GlobalCNN

pytestmark = pytest.mark.slow


def inked(side):
    """A blank canvas, whose equal values tie in every pooling, with a patch of ink."""
    torch.manual_seed(0)
    images = torch.zeros(3, 1, side, side)
    images[..., 4:24, 4:24] = torch.rand(3, 1, 20, 20)
    return Batch(images.requires_grad_(), torch.eye(10)[:3])


def gradients(model, batch, *, penalty):
    loss = model.loss(batch)
    if penalty:
        loss = loss + torch.autograd.grad(loss, batch.images, create_graph=True)[0].norm()
    return torch.autograd.grad(loss, [batch.images, *model.parameters()])


@pytest.mark.parametrize("penalty", [False, True])
@pytest.mark.parametrize("side", [28, 37, 64])
@pytest.mark.parametrize("kind", [CNN, GlobalCNN])
def test_a_cnn_has_the_same_gradients_on_both_paths(kind, side, penalty):
    batch, model = inked(side), kind((1, side, side), 10, size="compact")
    tuned = gradients(model, batch, penalty=penalty)
    with plain_path():
        plain = gradients(model, batch, penalty=penalty)
    for ours, theirs in zip(tuned, plain, strict=True):
        assert (ours - theirs).norm() <= 1e-4 * theirs.norm()


@pytest.mark.parametrize("penalty", [False, True])
def test_a_wide_block_has_the_same_gradients_on_both_paths(penalty):
    torch.manual_seed(0)
    block, images = Block(96, 64, 5, "average"), torch.rand(2, 96, 12, 12, requires_grad=True)
    block.conv.bias.data += 10  # far from the ReLU's corner, where rounding would tip it
    block.loss = lambda batch: block(batch.images).sin().sum()
    tuned = gradients(block, Batch(images, None), penalty=penalty)
    with plain_path():
        plain = gradients(block, Batch(images, None), penalty=penalty)
    for ours, theirs in zip(tuned, plain, strict=True):
        assert 0 < (ours - theirs).norm() <= 1e-4 * theirs.norm()


def test_a_block_that_is_used_twice_counts_each_use_once_under_create_graph():
    torch.manual_seed(0)
    block, images = Block(8, 8, 3, "max"), torch.rand(2, 8, 14, 14)
    kept, plain = (
        torch.autograd.grad(block(block(images)).sum(), block.conv.weight, create_graph=keep)
        for keep in (True, False)
    )
    torch.testing.assert_close(kept, plain)


def test_hooks_on_a_cnns_convolution_are_called():
    batch, model, shapes = inked(28), CNN((1, 28, 28), 10, size="tiny"), []
    model.second.conv.register_forward_hook(lambda conv, inputs, out: shapes.append(out.shape))
    prune.l1_unstructured(model.first.conv, "weight", 0.5)
    for _ in range(2):
        model.loss(batch).backward()
    assert shapes == [(3, 8, 10, 10)] * 2


def test_a_second_derivative_of_the_capsnet_is_refused_and_never_dropped():
    batch, model = inked(40), CapsNet((1, 40, 40), 10, size="compact")
    (kept,) = torch.autograd.grad(model.loss(batch), batch.images, create_graph=True)
    torch.testing.assert_close(kept, gradients(model, batch, penalty=False)[0])
    with pytest.raises(RuntimeError, match="plain_path"):
        gradients(model, batch, penalty=True)
    with plain_path():
        assert gradients(model, batch, penalty=True)[0].isfinite().all()
