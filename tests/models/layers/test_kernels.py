"""Each tuned layer's outputs and gradients against stock torch operations in float64."""

import os
import subprocess
import sys
from types import SimpleNamespace
from unittest import mock

import pytest
import torch
from filelock import FileLock
from hypothesis import example, given, settings
from hypothesis import strategies as st
from torch.nn import functional as F

from bench_models import Dynamic, RoutingShape, Votes, softmax, squash
from bench_models.kernels.cpu import compiling, launch
from bench_models.layers import linear
from bench_models.layers.conv import Conv, conv_max, convolve

pytestmark = pytest.mark.slow

seeded = settings(max_examples=25, deadline=None, derandomize=True, database=None)
threads = st.integers(1, 3)
dimensions = st.sampled_from([8, 16, 32]) | st.integers(4, 32)


def children_and_weight(batch, count, parents, dim, size, shared):
    """Their votes are about as long at every size."""
    weight = torch.randn(1 if shared else count, dim, parents, size)
    return torch.randn(batch, count, dim), weight * (8 / dim * 16 / size) ** 0.5


def nodes(tensor):
    """The names of the operations that made a tensor."""
    seen, waiting = set(), [tensor.grad_fn]
    while waiting:
        if (node := waiting.pop()) is not None and node not in seen:
            seen.add(node)
            waiting += [earlier for earlier, _ in node.next_functions]
    return {node.name() for node in seen}


def check(tuned, plain, inputs, kernel, threads):
    inputs = [tensor.detach().requires_grad_() for tensor in inputs]
    exact = [tensor.detach().double().requires_grad_() for tensor in inputs]
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        result, reference = tuned(*inputs), plain(*exact)
        assert f"{kernel}Backward" in nodes(result)
        direction = torch.randn(result.shape)
        actual = result, *torch.autograd.grad(result, inputs, direction)
        expected = reference, *torch.autograd.grad(reference, exact, direction.double())
    finally:
        torch.set_num_threads(before)
    for ours, theirs in zip(actual, expected, strict=True):
        assert ours.shape == theirs.shape
        assert (ours - theirs).norm() <= 1e-4 * theirs.norm()


def check_conv(conv, images, kernel, threads):
    def tuned(images, weight, bias):
        return torch.func.functional_call(conv, {"weight": weight, "bias": bias}, images)

    def plain(images, weight, bias):
        result = F.conv2d(images, weight, bias, conv.stride)
        return result.relu() if conv.relu else result

    check(tuned, plain, (images, conv.weight, conv.bias), kernel, threads)


@seeded
@given(
    batch=st.integers(1, 7),
    channels=st.sampled_from([1, 3, 16, 48]),
    outputs=st.sampled_from([16, 32]),
    kernel=st.integers(1, 9),
    stride=st.integers(1, 3),
    margins=st.tuples(st.integers(0, 14), st.integers(0, 14)),
    relu=st.booleans(),
    layout=st.sampled_from([torch.contiguous_format, torch.channels_last]),
    threads=threads,
)
def test_direct_convolution(
    batch, channels, outputs, kernel, stride, margins, relu, layout, threads
):
    torch.manual_seed(0)
    images = torch.randn(batch, channels, *(kernel + margin for margin in margins))
    conv = Conv(channels, outputs, kernel, stride, relu=relu)
    check_conv(conv, images.contiguous(memory_format=layout), "DirectConv", threads)


@pytest.mark.parametrize("shape", [(37, 1, 28, 28), (2, 3, 60, 56)])
def test_the_gradient_of_many_or_large_images_is_whole(shape):
    torch.manual_seed(0)
    check_conv(Conv(shape[1], 16, 9, 1, relu=False), torch.randn(shape), "DirectConv", 1)


@seeded
@given(
    batch=st.integers(1, 7),
    channels=st.sampled_from([32, 64, 96]),
    outputs=st.sampled_from([32, 40, 64]),
    kernel=st.integers(5, 9),
    margins=st.tuples(st.integers(4, 26), st.integers(4, 26)),
    threads=threads,
)
@example(batch=2, channels=256, outputs=256, kernel=9, margins=(11, 11), threads=2)
@example(batch=1, channels=32, outputs=32, kernel=9, margins=(4, 4), threads=1)
def test_winograd_convolution(batch, channels, outputs, kernel, margins, threads):
    torch.manual_seed(0)
    images = torch.randn(batch, channels, *(kernel + margin for margin in margins)).relu()
    check_conv(Conv(channels, outputs, kernel, 2), images, "WinogradConv", threads)


@seeded
@given(
    batch=st.integers(1, 4),
    shape=st.sampled_from([(128, 128, 3), (96, 96, 4), (96, 64, 5)]),
    padding=st.integers(0, 2),
    margins=st.tuples(st.integers(2, 14), st.integers(2, 14)),
    threads=threads,
)
@example(batch=2, shape=(512, 256, 5), padding=0, margins=(11, 11), threads=2)
def test_wide_convolution_at_stride_one(batch, shape, padding, margins, threads):
    torch.manual_seed(0)
    images = torch.randn(batch, shape[0], *(shape[2] + margin for margin in margins)).relu()
    conv = torch.nn.Conv2d(*shape, padding=padding)

    def tuned(images, weight, bias):
        conv._parameters.update(weight=weight, bias=bias)
        return convolve(conv, images).mul_(2)  # in place, as a block's ReLU is

    def plain(images, weight, bias):
        return 2 * F.conv2d(images, weight, bias, padding=padding)

    check(tuned, plain, (images, conv.weight, conv.bias), "WinogradConv", threads)


@settings(seeded, max_examples=60)
@given(
    batch=st.integers(1, 7),
    channels=st.sampled_from([1, 3, 8, 20]),
    outputs=st.sampled_from([5, 8, 16, 21, 24, 40]),
    kernel=st.integers(1, 6),
    padding=st.integers(0, 2),
    margins=st.tuples(st.integers(0, 14), st.integers(0, 14)),
    window=st.sampled_from([2, 3, None]),
    relu=st.booleans(),
    layout=st.sampled_from([torch.contiguous_format, torch.channels_last]),
    threads=threads,
)
def test_convolution_with_max_pooling(
    batch, channels, outputs, kernel, padding, margins, window, relu, layout, threads
):
    torch.manual_seed(0)
    images = torch.randn(batch, channels, *(kernel + margin for margin in margins))
    conv = torch.nn.Conv2d(channels, outputs, kernel, padding=padding)

    def tuned(images, weight, bias):
        conv._parameters.update(weight=weight, bias=bias)
        return conv_max(conv, images, window, relu=relu)

    def plain(images, weight, bias):
        maps = F.conv2d(images, weight, bias, padding=padding)
        pooled = F.max_pool2d(maps, window or maps.shape[2:], ceil_mode=True)
        return pooled.relu() if relu else pooled

    inputs = images.contiguous(memory_format=layout), conv.weight, conv.bias
    exact = [(64 * t).round() / 64 for t in inputs]  # so that no rounding picks another winner
    check(tuned, plain, exact, "ConvMax", threads)


@seeded
@given(sizes=st.tuples(*[st.integers(1, 100)] * 3), transposed=st.booleans(), threads=threads)
def test_linear_layer(sizes, transposed, threads):
    torch.manual_seed(0)
    (batch, width, outputs), layer = sizes, linear.Linear(*sizes[1:])
    inputs = torch.randn(width, batch).T if transposed else torch.randn(batch, width)

    def tuned(inputs, weight, bias):
        with mock.patch.multiple(linear, SLOW_LIBRARY=True, FEWEST=0):
            return torch.func.functional_call(layer, {"weight": weight, "bias": bias}, inputs)

    operands = inputs, torch.randn(outputs, width), layer.bias
    check(tuned, F.linear, operands, "DenseLayer", threads)


def test_a_large_result_can_be_changed_in_place():
    conv, images = Conv(1, 256, 3), torch.rand(6, 1, 30, 30)
    conv(images).mul_(2).sum().backward()
    assert conv.bias.grad.tolist() == [2 * 6 * 28 * 28] * 256


@pytest.mark.parametrize("pixel", [(0, 0), (0, 1), (1, 1)])
def test_max_pooling_hides_no_nan(pixel):
    images = torch.rand(1, 1, 2, 4)
    images[(0, 0, *pixel)] = torch.nan
    pooled = conv_max(torch.nn.Conv2d(1, 8, 1), images, 2, relu=True)
    assert pooled.isnan()[0, :, 0].tolist() == [[True, False]] * 8


@seeded
@given(
    batch=st.integers(1, 50),
    count=st.integers(1, 21),
    parents=st.integers(1, 12),
    dim=dimensions,
    size=dimensions,
    shared=st.booleans(),
    threads=threads,
)
def test_sums_over_votes(batch, count, parents, dim, size, shared, threads):
    torch.manual_seed(0)
    operands = children_and_weight(batch, count, parents, dim, size, shared)
    couplings = torch.rand(parents, batch, count).permute(1, 2, 0)
    poses = 0.2 * torch.randn(batch, parents, size)

    def dense(children, weight):
        return torch.einsum("bid,idje->bije", children, weight.expand(count, -1, -1, -1))

    def weighted_sum(children, weight, couplings):
        return (dense(children, weight) * couplings[..., None]).sum(1)

    def agreement(children, weight, poses):
        return (dense(children, weight) * poses[:, None]).sum(3)

    def attend(children, weight, poses):
        couplings = agreement(children, weight, poses).softmax(2)
        return joined(couplings, weighted_sum(children, weight, couplings))

    def joined(*tensors):
        return torch.cat([tensor.flatten() for tensor in tensors])

    for tuned, plain, operand, kernel in [
        (lambda u, w, c: Votes(u, w).weighted_sum(c), weighted_sum, couplings, "_Sum"),
        (lambda u, w, p: Votes(u, w).agreement(p), agreement, poses, "_Sum"),
        (lambda u, w, p: joined(*Votes(u, w).attend(p)), attend, poses, "_Attend"),
    ]:
        check(tuned, plain, (*operands, operand), kernel, threads)


@seeded
@given(
    batch=st.integers(1, 50),
    count=st.integers(1, 21),
    parents=st.integers(2, 12),
    dim=dimensions,
    size=dimensions,
    shared=st.booleans(),
    iterations=st.integers(1, 5),
    scale=st.sampled_from([1.0, 2.5]),
    asked=st.sampled_from([slice(None), slice(1), slice(-1, None)]),
    threads=threads,
)
def test_dynamic_routing(
    batch, count, parents, dim, size, shared, iterations, scale, asked, threads
):
    torch.manual_seed(0)
    operands = children_and_weight(batch, count, parents, dim, size, shared)
    routing = Dynamic(RoutingShape(count, parents, dim, size, (1, 1), scale), iterations=iterations)

    def routed(children, weight):
        found = routing(Votes(children / 3, weight / 3))
        return torch.cat([part.flatten() for part in (found.poses, *found.history[1:])[asked]])

    check(routed, routed, operands, "DynamicRouting", threads)


@seeded
@given(
    shape=st.lists(st.integers(1, 17), min_size=1, max_size=3),
    scale=st.sampled_from([1e-4, 1, 5]),
    threads=threads,
)
def test_squash(shape, scale, threads):
    def plain(vectors):
        squared = vectors.square().sum(-1, keepdim=True)
        return squared / (1 + squared) * vectors / squared.sqrt()

    torch.manual_seed(0)
    check(squash, plain, [scale * torch.randn(shape)], "Squash", threads)


@pytest.mark.parametrize("shape", [(3,), (2, 5, 10), (2, 5, 16)])
def test_softmax_is_torchs_over_the_last_axis(shape):
    logits = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    torch.testing.assert_close(softmax(logits), logits.softmax(-1), check_stride=True)


def test_the_fused_softmax_survives_huge_logits():
    torch.manual_seed(0)
    votes, poses = Votes(torch.randn(3, 9, 8), torch.randn(9, 8, 4, 16)), torch.randn(3, 4, 16)
    winners = F.one_hot(votes.agreement(poses).argmax(2), 4).float()
    torch.testing.assert_close(votes.attend(1e6 * poses)[0], winners)


def test_a_routing_may_run_its_early_iterations_without_gradients():
    def routed(children, weight):
        votes = Votes(children, weight)
        with torch.no_grad():
            couplings, _ = votes.attend(children.new_full((2, 3, 16), 0.1))
        return votes.weighted_sum(couplings)

    torch.manual_seed(0)
    check(routed, routed, (torch.randn(2, 5, 8), torch.randn(5, 8, 3, 16)), "_Sum", 1)


@pytest.mark.parametrize("shape", [(2, 3, 20, 20), (2, 32, 4, 20)])
def test_malformed_images_reach_torch_and_no_kernel(shape):
    with pytest.raises(RuntimeError, match=r"channels|Kernel size"):
        Conv(32, 32, 5, 2)(torch.rand(shape))


def test_kernels_run_without_openmp(monkeypatch):
    monkeypatch.setattr(launch, "_openmp", lambda: None)
    torch.manual_seed(0)
    check_conv(Conv(1, 16, 3), torch.randn(5, 1, 8, 8), "DirectConv", 3)


def test_kernels_run_when_no_cache_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    nowhere = {
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
        "NUMBA_CACHE_DIR": str(tmp_path / "file" / "cache"),
    }
    code = "import torch, bench_models; print(bench_models.squash(torch.ones(1)).item())"
    printed = subprocess.check_output([sys.executable, "-c", code], env=os.environ | nowhere)
    assert float(printed) == 0.5


def test_a_process_compiles_another_kernel_while_its_own_is_taken(tmp_path, monkeypatch):
    compiled = []

    def stand_in(function):
        found = SimpleNamespace(py_func=function, overloads={})
        found.stats = SimpleNamespace(cache_path=tmp_path)
        found.compile = lambda kinds: compiled.append((function.__name__, len(kinds)))
        return found

    wanted, other = stand_in(nodes), stand_in(check)
    monkeypatch.setattr(compiling, "_kernels", [wanted, other])
    with FileLock(tmp_path / f"{__name__}.nodes.lock"):
        compiling.prepare(wanted)
    compiling.prepare(wanted)
    assert compiled == [("check", 5), ("nodes", 1)]
