"""Mistakes that public CapsNets have made, one to a test."""

import pytest
import torch

from bench_models import Batch, CapsNet, squash
from bench_models.losses import margin_loss

SHAPE = (1, 28, 28)


@pytest.fixture
def model():
    torch.manual_seed(0)
    model = CapsNet(SHAPE, 10, size="compact")
    model.capsules[0].weight.data *= 5  # long votes, so that the couplings are far from uniform
    return model


def test_each_childs_couplings_sum_to_one_over_parents(model):
    history = model(torch.rand(3, *SHAPE)).routed.history
    assert history[-1].max() > 0.2
    for couplings in history:
        torch.testing.assert_close(couplings.sum(2), torch.ones(3, 36))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_squash_and_its_gradient_are_zero_at_zero(dtype):
    vectors = torch.tensor([[0, 0], [3, 4]], dtype=dtype, requires_grad=True)
    squashed = squash(vectors)
    squashed.sum().backward()
    assert squashed.flatten().tolist() == pytest.approx([0, 0, 15 / 26, 20 / 26])
    assert vectors.grad[0].tolist() == [0, 0]


def test_an_image_is_routed_the_same_alone_as_in_a_batch(model):
    images = torch.rand(19, *SHAPE)
    together = model(images).poses
    for index in (0, 7, 18):
        torch.testing.assert_close(model(images[index, None]).poses[0], together[index])


def test_a_primary_capsule_sees_one_location(model):
    images = torch.rand(1, *SHAPE, requires_grad=True)
    capsules = model(images).layers["second"].view(3, 3, 4, 8)  # rows, columns, types
    capsules[1, 2].sum().backward()
    seen = images.grad[0, 0].abs() > 1e-4 * images.grad.abs().max()
    rows, columns = seen.nonzero().T.tolist()
    assert (min(rows), max(rows), min(columns), max(columns)) == (4, 20, 8, 24)  # 17 wide, 4 apart


def test_the_decoder_draws_the_class_that_it_is_asked_for_and_needs_no_label(model):
    output = model.eval()(torch.rand(4, *SHAPE))
    assert (output.poses.norm(dim=-1) > 0).all()  # nothing is masked on the way out
    poses, predicted = output.poses.detach().requires_grad_(), output.scores.argmax(1)
    model.draw(poses, predicted).sum().backward()
    assert torch.equal(poses.grad.norm(dim=-1) > 0, torch.eye(10, dtype=torch.bool)[predicted])


def test_reconstruction_error_is_summed_over_pixels_and_averaged_over_images(model):
    torch.nn.init.zeros_(model.draw.layers[-2].weight)
    torch.nn.init.zeros_(model.draw.layers[-2].bias)  # every pixel is drawn as one half
    batch = Batch(torch.ones(3, *SHAPE), torch.eye(10)[:3])
    extra = model.loss(batch) - margin_loss(model(batch.images).scores, batch.targets)
    assert extra.item() == pytest.approx(0.0005 * 784 * 0.25, rel=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [{"size": "tiny"}, {"size": "compact"}, {"size": "compact", "hidden": [16]}],
)
def test_the_initial_weights_let_it_learn(options):
    torch.manual_seed(0)
    patterns = (torch.rand(10, *SHAPE) > 0.8).float()
    model = CapsNet(SHAPE, 10, **options)
    optimizer = torch.optim.Adam(model.parameters(), 3e-3, fused=True)

    def noisy():
        return 0.8 * patterns + 0.2 * torch.rand_like(patterns)

    for _ in range(60):
        optimizer.zero_grad()
        model.loss(Batch(noisy(), torch.eye(10))).backward()
        optimizer.step()
    assert (model(noisy()).scores.argmax(1) == torch.arange(10)).sum() >= 8
