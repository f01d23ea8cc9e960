"""The CapsNet as a whole: its sizes, options, devices and precisions."""

import copy
import sys
from functools import partial

import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from bench_models import Batch, CapsNet, plain_path
from bench_models.routing.dynamic import Dynamic
from bench_models.routing.shuffled import Shuffled
from bench_models.routing.uniform import Uniform

SHAPE = (1, 28, 28)


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def batch_of(count, shape=SHAPE):
    return Batch(torch.rand(count, *shape), torch.eye(10)[torch.arange(count) % 10])


def gradients(model, batch):
    like = next(model.parameters())
    loss = model.loss(Batch(batch.images.to(like), batch.targets.to(like)))
    return loss.detach(), *torch.autograd.grad(loss, list(model.parameters()))


def error(actual, expected):
    return (actual.to(expected) - expected).norm() / expected.norm()


@pytest.mark.parametrize(
    ("shape", "options", "count"),
    [
        (SHAPE, {}, 8_215_568),
        (SHAPE, {"decoder": False}, 6_804_224),
        (SHAPE, {"decoder": False, "shared": True}, 6_804_224 - 1151 * 8 * 160),
        ((1, 40, 40), {"size": "compact", "decoder": False}, 82 * 32 + 801 * 32 + 144 * 8 * 160),
    ],
)
def test_parameter_counts(shape, options, count):
    with torch.device("meta"):
        assert sum(p.numel() for p in CapsNet(shape, 10, **options).parameters()) == count


def test_any_shape_colour_and_class_count_fills_the_output():
    model = CapsNet((3, 30, 41), 7, size="compact")
    output = model(torch.rand(2, 3, 30, 41))
    assert output.scores.shape == (2, 7)
    assert output.layers["first"].shape == (2, 32, 11, 17)
    assert output.layers["second"].shape == (2, 4 * 7 * 4, 8)
    assert output.routed.couplings.shape == (2, 4 * 7 * 4, 7)
    torch.testing.assert_close(output.scores, output.layers["top"].norm(dim=-1))
    assert model.draw(output.poses, torch.tensor([0, 6])).shape == (2, 3, 30, 41)


@pytest.mark.parametrize(("options", "smallest"), [({}, 17), ({"kernel": 3}, 7)])
def test_a_small_image_is_told_the_smallest_size_that_works(options, smallest):
    with pytest.raises(ValueError, match=f"at least {smallest}×{smallest}"):
        CapsNet((1, 40, smallest - 1), 10, size="compact", **options)
    model = CapsNet((1, smallest, smallest), 10, size="compact", **options)
    assert model(torch.rand(1, 1, smallest, smallest)).layers["second"].shape == (1, 4, 8)


@pytest.mark.parametrize(
    "options", [{"size": "huge"}, {"kernel": 0}, {"hidden": [4, 0]}, {"reconstruction": -1}]
)
def test_a_bad_option_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        CapsNet(SHAPE, 10, **options)


@pytest.mark.parametrize(
    "options",
    [
        {"size": "paper"},
        {"size": "compact"},
        {"size": "compact", "routing": Shuffled, "hidden": [6]},
        {"size": "tiny", "routing": Uniform, "shared": True},
        {"size": "tiny", "shared": True, "kernel": 4},
    ],
)
def test_the_tuned_loss_and_gradients_are_those_of_float64(options):
    model, batch = CapsNet(SHAPE, 10, **options), batch_of(2)
    exact = gradients(copy.deepcopy(model).double(), batch)
    for actual, expected in zip(gradients(model, batch), exact, strict=True):
        assert error(actual, expected) < 1e-4


@pytest.mark.parametrize("threads", [1, 3])
def test_a_step_repeats_bit_for_bit(threads):
    model, batch, before = CapsNet(SHAPE, 10, size="compact"), batch_of(37), torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        first, second = gradients(model, batch), gradients(model, batch)
    finally:
        torch.set_num_threads(before)
    assert all(map(torch.equal, first, second))


def test_the_plain_path_has_second_derivatives():
    model, images = CapsNet(SHAPE, 10, size="tiny"), torch.rand(2, *SHAPE, requires_grad=True)
    with plain_path():
        (slope,) = torch.autograd.grad(model(images).scores.sum(), images, create_graph=True)
    slope.square().sum().backward()
    assert model.first.weight.grad.norm() > 0


def test_under_bfloat16_the_routing_sums_stay_in_float32():
    model, batch = CapsNet(SHAPE, 10, size="compact"), batch_of(4)
    with torch.autocast("cpu", torch.bfloat16):
        output, loss = model(batch.images), model.loss(batch)
        sums = output.votes.total(), *output.votes.attend(output.poses)
    loss.backward()
    assert output.layers["first"].dtype == torch.bfloat16
    assert {tensor.dtype for tensor in (*sums, output.poses, loss)} == {torch.float32}
    assert error(output.scores, model(batch.images).scores) < 0.05
    assert all(p.grad.isfinite().all() for p in model.parameters())


@pytest.mark.parametrize("routing", [Dynamic, Uniform, Shuffled])
def test_a_step_on_the_meta_device_reads_no_value_and_counts_the_plain_arithmetic(routing):
    model = CapsNet(SHAPE, 10, routing=routing).to("meta")
    images, targets = torch.empty(1, *SHAPE, device="meta"), torch.empty(1, 10, device="meta")
    model.loss(Batch(images, targets, torch.empty(1, 2, *SHAPE, device="meta"))).backward()
    assert all(p.grad.is_meta for p in model.parameters())
    with FlopCounterMode(display=False) as counter:
        model(images)
    by_hand = 2 * 81 * 256 * (400 + 36 * 256) + 2 * 1152 * 8 * 160
    assert counter.get_total_flops() == pytest.approx(by_hand, rel=0.01)


def test_it_trains_under_distributed_data_parallel(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo" if sys.platform == "linux" else "lo0")
    model, images = CapsNet(SHAPE, 10, size="compact", decoder=False), torch.rand(3, *SHAPE)
    expected = torch.autograd.grad(model(images).scores.sum(), list(model.parameters()))
    torch.distributed.init_process_group(
        "gloo", (tmp_path / "group").as_uri(), rank=0, world_size=1
    )
    try:
        wrapped = torch.nn.parallel.DistributedDataParallel(model)
        for _ in range(2):  # the second step fails if the first left a gradient unreduced
            wrapped.zero_grad()
            wrapped(images).scores.sum().backward()
    finally:
        torch.distributed.destroy_process_group()
    torch.testing.assert_close([p.grad for p in model.parameters()], list(expected))


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_a_gpu_agrees_with_the_cpu():
    model, batch = CapsNet(SHAPE, 10, size="compact"), batch_of(8)
    with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        on_card = gradients(copy.deepcopy(model).cuda(), batch)
    for actual, expected in zip(on_card, gradients(model, batch), strict=True):
        assert error(actual, expected) < 1e-3


def test_the_authors_start_has_truncated_weights_and_divides_the_primary_convolution():
    torch.manual_seed(0)
    model = CapsNet((1, 28, 28), 10, size="compact", initialisation="authors")
    layers = {
        model.first: 0.05,
        model.primary: 0.1,
        model.capsules[0]: 0.1,
        model.draw.layers[2]: 0.1,
    }
    for layer, deviation in layers.items():
        assert layer.weight.abs().max() <= 2 * deviation
        assert layer.weight.std().item() == pytest.approx(0.88 * deviation, rel=0.05)
    output = model(torch.rand(2, 1, 28, 28))
    maps = torch.conv2d(output.layers["first"], model.primary.weight, stride=2) / 4 + 0.1
    first = maps[:, :8, 0, 0]
    length = first.norm(dim=1, keepdim=True)
    expected = first * length / (1 + length**2)
    torch.testing.assert_close(output.layers["second"][:, 0], expected, atol=1e-4, rtol=1e-4)


def test_a_parents_bias_enters_every_iteration_of_dynamic_routing():
    torch.manual_seed(0)
    model = CapsNet((1, 28, 28), 3, size="tiny", routing=partial(Dynamic, bias=True))
    output = model(torch.rand(2, 1, 28, 28))
    votes = output.votes.dense()
    logits = torch.zeros(votes.shape[:3])
    for _ in range(3):
        inputs = (logits.softmax(2)[..., None] * votes).sum(1) + 0.1
        length = inputs.norm(dim=2, keepdim=True)
        poses = inputs * length / (1 + length**2)
        logits = logits + (votes * poses[:, None]).sum(3)
    torch.testing.assert_close(output.poses, poses)


@pytest.mark.parametrize(("child_dim", "class_dim"), [(16, 32), (8, 5), (3, 16)])
@pytest.mark.parametrize("routing", ["dynamic", "em"])
def test_capsules_of_any_size_reach_the_decoder_and_equal_the_plain_path(
    routing, child_dim, class_dim
):
    sizes = {"child_dim": child_dim, "class_dim": class_dim}
    model, batch = (
        CapsNet(SHAPE, 10, size="tiny", routing=routing, hidden=[6], **sizes),
        batch_of(3),
    )
    output = model(batch.images)
    assert [layer.children.shape[2] for layer in output.routed_layers] == [child_dim] * 2
    assert output.poses.shape == (3, 10, class_dim)
    assert model.draw(output.poses, torch.arange(3)).shape == batch.images.shape
    with plain_path():
        plain = model.loss(batch)
    torch.testing.assert_close(model.loss(batch), plain)


def test_a_routing_by_name_is_that_routing_and_a_wrong_name_lists_them():
    model = CapsNet(SHAPE, 10, size="tiny", routing="Shuffled")
    assert type(model.capsules[0].routing) is Shuffled
    with pytest.raises(ValueError, match=r"one of dynamic, uniform, .* not 'me'"):
        CapsNet(SHAPE, 10, size="tiny", routing="me")
