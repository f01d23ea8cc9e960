"""What every trained baseline promises."""

import copy
import math
from functools import partial

import pytest
import torch

from bench_models import Batch, CapsNet
from bench_models.baselines.bag import BagCNN
from bench_models.baselines.blurpool import BlurPoolCNN
from bench_models.baselines.cnn import CNN
from bench_models.baselines.cnn_global import GlobalCNN
from bench_models.baselines.p4 import P4CNN

BASELINES = {
    "max": CNN,
    "average": partial(CNN, pooling="average"),
    "strided": partial(CNN, pooling="strided"),
    "global": GlobalCNN,
    "large-kernel": partial(GlobalCNN, design="large-kernel"),
    "bag": BagCNN,
    "blurpool": BlurPoolCNN,
    "p4": P4CNN,
}
SIZES = ["tiny", "compact", "paper"]


@pytest.fixture(params=BASELINES)
def build(request):
    torch.manual_seed(0)
    return BASELINES[request.param]


def parameters(model):
    return sum(parameter.numel() for parameter in model.parameters())


def batch_of(shape, classes, count=3):
    return Batch(torch.rand(count, *shape), torch.eye(classes)[torch.arange(count) % classes])


def answering(logits, **options):
    """A CNN whose logits are the given ones, whatever the image."""
    model = CNN((1, 20, 20), len(logits), size="tiny", **options)
    with torch.no_grad():
        model.classify.weight.zero_()
        model.classify.bias.copy_(torch.tensor(logits))
    return model


@pytest.mark.parametrize("size", SIZES)
def test_parameters_are_within_a_tenth_of_the_capsnets(build, size):
    cases = [((1, side, side), 10) for side in (28, 36, 40)] + [
        ((3, 24, 32), 2),
        ((3, 32, 32), 100),
        ((1, 20, 28), 200),
    ]
    for shape, classes in cases:
        with torch.device("meta"):
            capsnet = CapsNet(shape, classes, size=size, decoder=False)
            model = build(shape, classes, size=size)
        assert parameters(model) == pytest.approx(parameters(capsnet), rel=0.1), (shape, classes)


def test_the_paper_size_meets_the_published_counts():
    with torch.device("meta"):
        plain, decoding = CNN((1, 28, 28), 10), CNN((1, 28, 28), 10, decoder=True)
    assert parameters(plain) == pytest.approx(6_804_224, rel=1e-3)
    assert parameters(decoding) == pytest.approx(8_215_568, rel=1e-3)
    assert parameters(decoding.draw) == 8_215_568 - 6_804_224


@pytest.mark.parametrize("shape", [(3, 23, 30), (2, 31, 18)])
def test_every_parameter_learns_on_odd_shapes(build, shape):
    model = build(shape, 4, size="compact", decoder=True)
    batch = batch_of(shape, 4)
    output = model(batch.images)
    assert output.scores.shape == (3, 4)
    assert output.poses.shape == (3, 4, 16)
    assert list(output.layers) == ["first", "second", "top"]
    assert model.draw(output.poses, torch.arange(3)).shape == batch.images.shape
    model.loss(batch).backward()
    for name, parameter in model.named_parameters():
        assert 0 < parameter.grad.abs().sum() < math.inf, name


@pytest.mark.parametrize("size", SIZES)
def test_the_smallest_size_that_the_error_names_works(build, size):
    with pytest.raises(ValueError, match=r"3×40 images are too small") as error:
        build((1, 3, 40), 10, size=size)
    side = int(str(error.value).split("at least ")[1].split("×")[0])
    with pytest.raises(ValueError, match="too small"):
        build((1, side, side - 1), 10, size=size)
    with torch.device("meta"):
        model = build((1, side, side), 10, size=size)
        assert model(torch.zeros(2, 1, side, side)).scores.shape == (2, 10)


def test_an_image_scores_the_same_alone_in_a_batch_and_in_a_copy(build):
    model = build((1, 28, 28), 5, size="tiny")
    images = torch.rand(4, 1, 28, 28)
    together = model(images).log_scores
    torch.testing.assert_close(model(images[2:3]).log_scores, together[2:3])
    with torch.no_grad():
        assert torch.equal(copy.deepcopy(model).eval()(images).log_scores, together)


def test_blank_images_give_finite_gradients_under_autocast(build):
    model = build((1, 28, 28), 3, size="tiny", decoder=True)
    batch = Batch(torch.zeros(3, 1, 28, 28), torch.eye(3))
    with torch.autocast("cpu", torch.bfloat16):
        assert model(batch.images).log_scores.dtype == torch.float32
        loss = model.loss(batch)
    loss.backward()
    assert all(parameter.grad.isfinite().all() for parameter in model.parameters())


def test_a_step_reads_no_value_and_makes_no_stray_cpu_tensor(build):
    model = build((1, 28, 28), 3, size="tiny", decoder=True).to("meta")
    batch = batch_of((1, 28, 28), 3)
    model.loss(Batch(batch.images.to("meta"), batch.targets.to("meta"))).backward()
    assert all(parameter.grad.is_meta for parameter in model.parameters())


@pytest.mark.parametrize(
    ("targets", "expected"),
    [
        ([1.0, 0.0, 0.0], math.log(2)),
        ([1.0, 1.0, 0.0], (math.log(2) + math.log(4)) / 2),
        ([0.0, 0.0, 0.0], (math.log(2) + 2 * math.log(4)) / 3),
    ],
)
def test_softmax_loss_spreads_the_target_over_the_classes_present_or_all(targets, expected):
    model = answering([math.log(2), 0.0, 0.0])  # probabilities 1/2, 1/4 and 1/4
    loss = model.loss(Batch(torch.rand(2, 1, 20, 20), torch.tensor([targets] * 2)))
    assert loss.item() == pytest.approx(expected)


def test_margin_loss_scores_each_class_on_its_own():
    model = answering([0.0, math.log(4), math.log(4)], loss="margin")
    batch = Batch(torch.rand(2, 1, 20, 20), torch.tensor([[1.0, 1.0, 0.0]] * 2))
    assert model(batch.images).scores[0].tolist() == pytest.approx([0.5, 0.8, 0.8])
    assert model.loss(batch).item() == pytest.approx(0.4**2 + 0.1**2 + 0.5 * 0.7**2)


@pytest.mark.parametrize("loss", ["softmax", "margin"])
def test_log_scores_survive_where_scores_underflow(loss):
    output = answering([0.0, -200.0, -300.0], loss=loss)(torch.rand(1, 1, 20, 20))
    assert output.log_scores[0, 1:].tolist() == [-200, -300]


def test_each_mask_is_reconstructed_from_its_own_class():
    model = answering([0.0, 0.0, 0.0], decoder=True, reconstruction=0.5)
    images, masks = torch.rand(1, 1, 20, 20), torch.rand(1, 2, 1, 20, 20)
    poses = model(images).poses
    drawn = torch.stack([model.draw(poses, torch.tensor([label])) for label in (0, 2)], dim=1)
    loss = model.loss(Batch(images, torch.tensor([[1.0, 0.0, 1.0]]), masks))
    torch.testing.assert_close(loss, math.log(3) + 0.5 * (drawn - masks).square().sum())


@pytest.mark.parametrize(
    ("model", "option", "value", "way_out"),
    [
        (CNN, "size", "huge", "tiny, compact, paper"),
        (CNN, "pooling", "min", "max, average, strided"),
        (CNN, "loss", "hinge", "softmax, margin"),
        (CNN, "reconstruction", -1, "0 or more"),
        (GlobalCNN, "design", "wide", "deep, large-kernel"),
    ],
)
def test_a_bad_option_is_refused_with_the_choices(model, option, value, way_out):
    with pytest.raises(ValueError, match=f"{option} must be .*{way_out}"):
        model((1, 28, 28), 10, **{option: value})
