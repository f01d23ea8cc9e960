import math
import subprocess
import sys
from functools import partial

import pytest
import torch
from torch import nn
from torch.nn import functional as F

import bench_models
from bench.trial.process import computing
from bench_models import EM, Batch, ConvCapsules, RoutingShape, Votes, plain_path
from bench_models.baselines.budget import count_parameters
from bench_models.layers.conv_capsules import RoutedMatrices
from bench_models.layers.windows import Windows
from bench_models.losses import spread_loss
from bench_models.matrix_capsules import MatrixCapsules
from bench_models.matrix_votes import MatrixVotes
from bench_models.routing.em import fit_gaussians

ROUTINGS = "Dynamic Uniform Shuffled EM SelfRouting Attention InvertedAttention Graph"


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


class Mean(nn.Module):
    """A plug-in that knows nothing of windows."""

    def __init__(self, shape):
        super().__init__()

    def forward(self, votes):
        poses = votes.dense().mean(1)
        return bench_models.Routed(poses, poses.norm(dim=-1).tanh())


def test_the_papers_small_network_has_its_68_thousand_parameters():
    by_hand = 2 * 25 * 64 + 64 + 65 * 8 * 17 + 16 * (9 * 8 * 16 + 9 * 16 * 16 + 16 * 5) + 2 * 37
    assert count_parameters(MatrixCapsules((2, 32, 32), 5)) == by_hand == 68_754


def test_pitfall_a_parent_with_one_child_keeps_a_variance():
    children = torch.randn(2, 4, 16, requires_grad=True)
    votes = MatrixVotes(children, torch.randn(4, 4, 4, 4), torch.ones(2, 4))
    _, _, variances, _ = fit_gaussians(votes, torch.eye(4).expand(2, 4, 4))
    assert variances.min() >= 1e-4
    routed = EM(RoutingShape(4, 4, 16, 16), iterations=9, tempered=False)(votes)
    routed.activations.sum().backward()
    assert children.grad.isfinite().all()


def test_pitfall_costs_do_not_grow_with_the_number_of_children():
    children, weight = 0.1 * torch.randn(3, 6, 8), torch.randn(6, 8, 4, 16)

    def activations(copies):
        shape = RoutingShape(6 * copies, 4, 8, 16, convolutional=True)
        return EM(shape)(Votes(children.repeat(1, copies, 1), weight.repeat(copies, 1, 1, 1)))

    few, many = activations(1).activations, activations(50).activations
    assert 0.52 < few.min() <= few.max() < 0.99
    torch.testing.assert_close(few, many, atol=1e-3, rtol=0)


@pytest.mark.parametrize(("stride", "padding"), [(1, 0), (2, 0), (1, 1), (2, 1), (2, 2)])
def test_pitfall_a_childs_couplings_sum_to_one_over_all_windows_that_see_it(stride, padding):
    layer = ConvCapsules(2, 3, "em", stride=stride, padding=padding, matrices=True)
    routed = layer(torch.randn(2, 5, 7, 2, 16), torch.rand(2, 5, 7, 2))
    for couplings in routed.history:
        totals = torch.zeros(2, 5 + 2 * padding, 7 + 2 * padding, 2)
        for row in range(couplings.shape[1]):
            for column in range(couplings.shape[2]):
                own = couplings[:, row, column].sum(-1).view(2, 3, 3, 2)
                totals[:, stride * row :, stride * column :][:, :3, :3] += own
        torch.testing.assert_close(totals, F.pad(torch.ones(2, 5, 7, 2), [0, 0, *[padding] * 4]))
    assert (routed.history[-1] - routed.history[0]).abs().max() > 0.01


@pytest.mark.parametrize(("stride", "padding"), [(1, 0), (1, 1), (2, 1), (4, 2)])
def test_pitfall_a_cost_is_divided_by_the_mean_number_of_real_children(stride, padding):
    windows = Windows(5, 7, 3, stride, torch.device("cpu"), padding)
    shares = windows.share(torch.zeros(math.prod(windows.grid), 9, 1))
    assert shares.sum(1).mean().item() == pytest.approx(9 / windows.overlap)


@pytest.mark.parametrize("routing", ["dynamic", "self", "em"])
def test_padding_is_a_border_of_absent_children(routing):
    padded, plain = (ConvCapsules(2, 3, routing, stride=2, padding=n) for n in (1, 0))
    plain.load_state_dict(padded.state_dict())
    poses = (0.3 * torch.randn(2, 4, 2, 2, 8)).requires_grad_()
    routed = padded(poses)
    assert routed.poses.shape[1:3] == padded.grid(4, 2) == (2, 1)
    bordered = F.pad(poses, [0, 0, 0, 0, 1, 1, 1, 1])
    with pytest.MonkeyPatch.context() as patch:  # the border's cells are no children to count
        patch.setattr(Windows, "overlap", 2 * 3 * 3 / (4 * 2))
        expected = plain(bordered)
    torch.testing.assert_close(routed.poses, expected.poses)
    torch.testing.assert_close(routed.activations, expected.activations)
    assert torch.autograd.grad(routed.activations.sum(), poses)[0].isfinite().all()
    handed_down = padded.describe(routed, poses).to_children(torch.ones(2, 6, 1))
    torch.testing.assert_close(handed_down, torch.ones(2, 4 * 2 * 2, 1))
    with pytest.raises(ValueError, match="padding must be a number from 0 to 2, not 3"):
        ConvCapsules(2, 3, padding=3)


@pytest.mark.parametrize("batch", [3, 16, 21])
@pytest.mark.parametrize("shifted", [False, True])
def test_the_kernel_gives_the_sums_and_gradients_of_matrix_products(batch, shifted):
    parts = [torch.randn(batch, 5, 16), torch.randn(5, 3, 4, 4), torch.rand(batch, 5, 3)]
    parts += [torch.randn(batch, 3, 16), torch.randn(batch, 3, 16)]
    offsets = torch.randn(5, 16) if shifted else None

    def tuned(poses, matrices, weights, linear, square):
        votes = MatrixVotes(poses, matrices, offsets=offsets)
        return *votes.moments(weights), votes.quadratic(linear, square), votes.dense()

    def by_hand(poses, matrices, weights, linear, square):
        votes = (poses.view(batch, 5, 1, 4, 4) @ matrices).flatten(3)
        votes = votes + offsets[:, None] if shifted else votes
        moments = ((weights[..., None] * votes**power).sum(1) for power in (1, 2))
        return *moments, (votes * linear[:, None] + votes**2 * square[:, None]).sum(-1), votes

    found = []
    for compute, dtype in ((tuned, torch.float32), (by_hand, torch.float64)):
        inputs = [part.to(dtype).clone().requires_grad_() for part in parts]
        sums = compute(*inputs)
        total = sum((own * torch.arange(own.shape[-1]).cos()).sum() for own in sums)
        found.append([own.double() for own in (*sums, *torch.autograd.grad(total, inputs))])
    torch.testing.assert_close(*found, atol=1e-3, rtol=1e-4)


def assert_near_float64(compute, parts):
    """Hold float32's results and gradients, which take the kernels, within 1e-4 of the largest."""
    found = []
    for dtype in (torch.float32, torch.float64):
        inputs = [part.to(dtype).clone().requires_grad_() for part in parts]
        results = [own for own in compute(*inputs) if own is not None]
        total = sum((own.flatten() * torch.arange(own.numel()).cos()).sum() for own in results)
        found.append([*results, *torch.autograd.grad(total, inputs)])
    for tuned, exact in zip(*found, strict=True):
        assert (tuned - exact).abs().max() <= 1e-4 * exact.abs().max()


@pytest.mark.parametrize(("batch", "threads"), [(3, 1), (16, 2), (37, 3)])
@pytest.mark.parametrize("power", [0, 0.3])
def test_the_kernel_fits_the_gaussians_of_the_plain_path(batch, threads, power):
    parts = [torch.randn(batch, 7, 16), torch.randn(7, 3, 4, 4), torch.rand(batch, 7)]
    couplings, offsets = torch.rand(batch, 7, 3), torch.randn(7, 16)

    def fit(poses, matrices, activations, couplings):
        votes = MatrixVotes(poses, matrices, activations, offsets=offsets.to(poses))
        return fit_gaussians(votes, couplings, power)

    with computing(threads):
        assert_near_float64(fit, [*parts, couplings])


@pytest.mark.parametrize(("batch", "threads"), [(3, 1), (32, 3)])
@pytest.mark.parametrize(("stride", "padding"), [(1, 0), (2, 1), (4, 2)])
def test_the_kernel_shares_a_child_among_its_windows(batch, threads, stride, padding):
    windows = Windows(5, 7, 3, stride, torch.device("cpu"), padding)
    logits = 10 * torch.randn(math.prod(windows.grid) * batch, 9 * 2, 3) - 200
    with computing(threads):
        assert_near_float64(lambda logits: [windows.share(logits)], [logits])


def test_a_kernel_from_the_cache_is_as_right_as_one_just_compiled():
    """Only the cached copy has its routines optimised twice, which once lost a store."""
    test = test_the_kernel_fits_the_gaussians_of_the_plain_path
    test(16, 1, 0.3)
    found = f"runpy.run_path({__file__!r})[{test.__name__!r}]"
    script = f"import runpy, torch; torch.manual_seed(0); {found}(16, 1, 0.3)"
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("rows", "types", "learned"), [(1, 5, False), (40, 1, False), (40, 5, True)]
)
def test_broadcast_or_learned_parts_give_the_plain_paths_result(rows, types, learned):
    def fit(poses, matrices, activations, *offsets):
        votes = MatrixVotes(poses, matrices, activations, None, *offsets)
        means = fit_gaussians(votes, torch.ones(40, 5, 3).to(poses))[1]
        return [means.mul_(2)]  # in place, as an activation may be

    parts = [torch.randn(40, 5, 16), torch.randn(types, 3, 4, 4), torch.rand(rows, 5)]
    assert_near_float64(fit, parts + [torch.randn(5, 16)] * learned)


def test_the_network_is_the_same_on_the_plain_path():
    model, images = MatrixCapsules((1, 21, 21), 3, size="tiny"), torch.randn(4, 1, 21, 21)
    with plain_path():
        plain = model(images).scores
    torch.testing.assert_close(model(images).scores, plain, atol=1e-4, rtol=0)


@pytest.mark.parametrize("matrices", [False, True])
@pytest.mark.parametrize("routing", [*(getattr(bench_models, n) for n in ROUTINGS.split()), Mean])
def test_every_routing_runs_in_a_convolution_and_keeps_images_apart(routing, matrices):
    layer = ConvCapsules(2, 3, routing, stride=2, matrices=matrices).eval()
    poses = (0.3 * torch.randn(3, 5, 7, 2, 16 if matrices else 8)).requires_grad_()
    routed = layer(poses)
    assert (routed.poses.shape[:4], routed.activations.shape) == ((3, 2, 3, 3),) * 2
    assert 0 <= routed.activations.min() <= routed.activations.max() <= 1
    (routed.poses[0].sum() + routed.activations[0].sum()).backward()
    assert poses.grad[0].abs().amax((2, 3)).min() > 0 == poses.grad[1:].abs().max()


def test_a_parent_is_routed_from_its_own_window():
    layer, poses = ConvCapsules(2, 3, stride=2), 0.3 * torch.randn(2, 5, 7, 2, 8)
    alone = layer.layer(poses[:, 2:5, 4:7].flatten(1, 3), None)[1]
    torch.testing.assert_close(layer(poses).poses[:, 1, 2], alone.poses)


def test_a_child_adds_its_place_to_its_votes_for_the_classes():
    top = RoutedMatrices(RoutingShape(12, 3, 17, 16, (2, 3)), EM, coordinates=True)
    votes = top(torch.zeros(1, 12, 16))[0].dense().view(2, 3, 2, 3, 4, 4)
    expected = torch.zeros(4, 4)
    expected[:2, 3] = torch.tensor([0.75, 1 / 6])
    torch.testing.assert_close(votes[1, 0], expected.expand(2, 3, 4, 4))
    assert top.weight.shape == (2, 3, 4, 4)


def test_the_spread_loss_by_hand_and_its_rising_margin():
    scores, targets = torch.tensor([[0.7, 0.6, 0.1]]), torch.tensor([[1.0, 0, 0]])
    assert spread_loss(scores, targets, 0.5) == pytest.approx(0.4**2)
    model, images = MatrixCapsules((1, 17, 17), 3, size="tiny"), torch.rand(1, 1, 17, 17)
    at = partial(spread_loss, model(images).scores, targets)
    for done, margin in ((0.0, 0.2), (1.0, 0.9)):
        loss = model.loss(Batch(images, targets, progress=torch.tensor(done)))
        assert loss.item() == pytest.approx(at(margin).item())
