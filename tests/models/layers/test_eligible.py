"""A kernel takes only what it fully understands, and the rest gives the plain path's values."""

import copy
import runpy

import pytest
import torch
from torch import nn
from torch.autograd import forward_ad
from torch.autograd.functional import jacobian
from torch.fx.experimental.proxy_tensor import make_fx
from torch.nn.utils.parametrizations import spectral_norm
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves
from torch.utils.checkpoint import checkpoint
from torch.utils.flop_counter import FlopCounterMode

from bench_models import CapsNet, Votes, plain_path, squash
from bench_models.baselines.cnn_global import GlobalCNN
from bench_models.kernels import eligible

pytestmark = pytest.mark.slow
SHAPE = (1, 28, 28)


@pytest.fixture(params=[CapsNet, GlobalCNN])
def model(request):
    torch.manual_seed(0)
    return request.param(SHAPE, 10, size="compact", decoder=False)


@pytest.fixture
def images():
    return torch.rand(2, *SHAPE, generator=torch.Generator().manual_seed(0))


def convolutions(model):
    return [layer for layer in model.modules() if isinstance(layer, nn.Conv2d)]


def negated(tensor):
    """The same values, stored with the opposite sign."""
    return torch._neg_view(-tensor)


def assert_paths_agree(function, *arguments):
    tuned = copy.deepcopy(function)(*arguments)
    with plain_path():
        plain = function(*arguments)
    torch.testing.assert_close(tree_leaves(tuned), tree_leaves(plain), atol=1e-4, rtol=1e-4)


def settings(**values):
    return lambda conv: vars(conv).update(values)


def sliced(index, **values):
    def change(conv):
        conv.weight = nn.Parameter(conv.weight[index])
        vars(conv).update(values)

    return change


def doubled_by_a_subclass(conv):
    class Doubled(type(conv)):
        def _conv_forward(self, *arguments):
            return 2 * super()._conv_forward(*arguments)

    conv.__class__ = Doubled


def doubled_in_place(conv):
    forward = conv.forward
    conv.forward = lambda features: 2 * forward(features)


CHANGES = {
    "dilation": settings(dilation=(2, 2), padding=(2, 2)),
    "padding": settings(padding=(1, 1)),
    "uneven padding": settings(padding=(1, 2)),
    "padding by name": settings(padding="valid"),
    "padding as one number": settings(padding=1),
    "circular": settings(
        padding=(1, 1), padding_mode="circular", _reversed_padding_repeated_twice=[1] * 4
    ),
    "uneven stride": settings(stride=(2, 1)),
    "stride as one number": settings(stride=1),
    "groups": sliced((slice(None), slice(0, None, 2)), groups=2),
    "oblong kernel": sliced((..., slice(1, None))),
    "no bias": lambda conv: setattr(conv, "bias", None),
    "negated weight": lambda conv: setattr(conv, "weight", nn.Parameter(negated(conv.weight))),
    "parametrization": spectral_norm,
    "subclass": doubled_by_a_subclass,
    "replaced forward": doubled_in_place,
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_convolution_computes_what_torch_does(model, change):
    """The second one, which would otherwise take the Toom-Cook or the pooling kernel."""
    conv = convolutions(model)[1]
    layer = conv if isinstance(model, CapsNet) else model.second
    features = torch.rand(2, conv.in_channels, 14, 14)
    CHANGES[change](conv)
    assert_paths_agree(layer, features)


def test_a_dilated_first_convolution_is_not_taken_by_the_direct_kernel(model, images):
    conv = convolutions(model)[0]
    conv.dilation, conv.padding = (2, 2), (conv.kernel_size[0] // 2,) * 2
    assert_paths_agree(model, images)


def test_a_changed_global_pooling_is_not_fused(images):
    model = GlobalCNN(SHAPE, 10, size="compact")
    model.top[1].reduction = "average"
    assert_paths_agree(model, images)


def test_a_hook_on_all_modules_sees_every_convolution(model, images):
    seen = []
    with nn.modules.module.register_module_forward_hook(lambda layer, *_: seen.append(layer)):
        model(images)
    assert set(convolutions(model)) <= set(seen)


def unaligned(tensor):
    memory = bytearray(b"\0" + tensor.numpy().tobytes())
    return torch.frombuffer(memory, dtype=torch.float32, offset=1).view_as(tensor)


@pytest.mark.parametrize("disguise", [negated, unaligned])
def test_images_are_read_by_value_and_not_by_memory(model, images, disguise):
    torch.testing.assert_close(model(disguise(images)).scores, model(images).scores)


def test_votes_read_their_operands_by_value_and_under_a_later_transform():
    votes = Votes(torch.randn(2, 6, 8), torch.randn(6, 8, 3, 16) / 8)
    couplings, poses = torch.rand(2, 6, 3), torch.randn(2, 3, 16)
    for method, operand in [
        (votes.weighted_sum, couplings),
        (votes.agreement, poses),
        (lambda poses: votes.attend(poses)[1], poses),
    ]:
        expected = method(operand)
        torch.testing.assert_close(method(negated(operand)), expected)
        torch.testing.assert_close(torch.vmap(method)(operand[None])[0], expected)


def test_a_negated_gradient_is_read_by_value(model, images):
    second = model(images.requires_grad_()).layers["second"]
    grad = torch.randn_like(second)
    found = [torch.autograd.grad(second, images, g, True) for g in (grad, negated(grad))]
    torch.testing.assert_close(*found, atol=1e-4, rtol=1e-4)


def test_batched_gradients_are_right_or_refused_with_the_way_out(images):
    cnn = GlobalCNN(SHAPE, 3, size="tiny")
    found = [jacobian(lambda x: cnn(x).scores, images, vectorize=v) for v in (True, False)]
    torch.testing.assert_close(*found)
    with pytest.raises(RuntimeError, match="plain_path"):
        jacobian(squash, torch.rand(3), vectorize=True)


def test_a_trace_and_vmap_hold_for_other_images(model, images):
    def scores(images):
        return model(images).scores

    expected = scores(1 - images)
    torch.testing.assert_close(make_fx(scores)(images)(1 - images), expected)
    torch.testing.assert_close(torch.vmap(model)(1 - images[:, None]).scores[:, 0], expected)


def test_forward_mode_gives_the_slope_that_reverse_mode_does(model, images):
    direction = torch.randn_like(images)
    with forward_ad.dual_level():
        score = model(forward_ad.make_dual(images, direction)).scores[0, 0]
        slope = forward_ad.unpack_dual(score).tangent
    (grad,) = torch.autograd.grad(model(images.requires_grad_()).scores[0, 0], images)
    torch.testing.assert_close(slope, (grad * direction).sum())


def test_a_checkpointed_model_has_the_same_gradient(model, images):
    scores = checkpoint(model, images.requires_grad_(), use_reentrant=False).scores
    found = [torch.autograd.grad(s[0, 0], images) for s in (scores, model(images).scores)]
    torch.testing.assert_close(*found)


def test_modes_see_every_convolution(model, images):
    class Watcher(TorchFunctionMode):
        def __torch_function__(self, function, types, arguments=(), options=None):
            seen.append(function)
            return function(*arguments, **(options or {}))

    seen = []
    with Watcher():
        model(images)
    assert seen.count(torch.conv2d) == len(convolutions(model))
    with FlopCounterMode(display=False) as on_cpu:
        model(images)
    with FlopCounterMode(display=False) as on_meta:
        model.to("meta")(images.to("meta"))
    assert on_cpu.get_total_flops() == on_meta.get_total_flops()


def test_ordinary_settings_keep_the_kernels(images):
    for context in (torch.no_grad(), torch.inference_mode(), torch.device("cpu")):
        with context:
            assert eligible.can_use_kernel(images[:, :, ::2] + 1, nn.Parameter(images))
    assert not eligible.can_use_kernel(images.to_sparse())
    with eligible.plain_path():
        assert not eligible.can_use_kernel(images)


@pytest.mark.parametrize(
    "name",
    [
        "torch._C.DispatchKeySet",
        "torch._C._dispatch_keys",
        "torch._C._dispatch_tls_local_include_set",
        "torch._C._autograd._top_saved_tensors_default_hooks",
        "torch.autograd.forward_ad._current_level",
        "torch.overrides._get_current_function_mode_stack",
    ],
)
def test_a_private_name_that_torch_lacks_means_the_plain_path(name, monkeypatch):
    monkeypatch.delattr(name)
    imported_again = runpy.run_path(eligible.__file__)
    assert not imported_again["can_use_kernel"](torch.ones(3))


def test_a_model_gives_the_same_scores_without_a_private_name(model, images, monkeypatch):
    tuned = model(images).scores
    monkeypatch.delattr("torch._C._dispatch_tls_local_include_set")
    torch.testing.assert_close(model(images).scores, tuned)


def test_a_module_whose_hooks_cannot_be_read_is_not_skipped(monkeypatch):
    conv = nn.Conv2d(1, 1, 1)
    assert eligible.skippable(conv, nn.Conv2d)
    monkeypatch.delattr("torch.nn.modules.module._global_backward_pre_hooks")
    assert not eligible.skippable(conv, nn.Conv2d)
