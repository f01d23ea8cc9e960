import pytest
import torch

from bench_models import Batch, EfficientCapsNet


def test_it_has_the_papers_parameter_count_without_its_decoder():
    with torch.device("meta"):
        model = EfficientCapsNet((1, 28, 28), 10, decoder=False)
    assert sum(parameter.numel() for parameter in model.parameters()) == 161_824


def test_each_of_16_primary_capsules_sees_the_whole_image():
    model = EfficientCapsNet((1, 36, 36), 10, size="compact", third_stride=2).eval()
    images = torch.rand(1, 1, 36, 36, requires_grad=True)
    primary = model(images).layers["second"]
    assert primary.shape == (1, 16, 8)
    (gradient,) = torch.autograd.grad(primary[0, 5].sum(), images)
    assert gradient[..., :8, :8].any()
    assert gradient[..., 22:, 22:].any()


def test_every_parameter_learns_on_an_oblong_colour_image():
    torch.manual_seed(0)
    model = EfficientCapsNet((3, 21, 30), 4, size="tiny")
    model.loss(Batch(torch.rand(4, 3, 21, 30), torch.eye(4))).backward()
    assert all(parameter.grad.any() for parameter in model.parameters())


def test_a_small_image_is_refused():
    with pytest.raises(ValueError, match="9×28 images are too small"):
        EfficientCapsNet((1, 9, 28), 10)
