import pytest
import torch
from torch import nn

from bench_models import EM, CapsNet, ClassCapsules, PrimaryCapsules


class Assembled(nn.Module):
    def __init__(self, classes, **options):
        super().__init__()
        self.first = nn.Conv2d(1, 32, 9, 2)
        self.primary = PrimaryCapsules(32, types=4, kernel=5)
        self.top = ClassCapsules(self.primary.count(10, 10), classes, **options)

    def forward(self, images):
        return self.top(self.primary(self.first(images).relu()))


@pytest.mark.parametrize(("classes", "options"), [(10, {}), (30, {}), (4, {"routing": EM})])
def test_the_parts_make_the_capsnet(classes, options):
    whole = CapsNet((1, 28, 28), classes, size="compact", decoder=False, **options)
    parts, images = Assembled(classes, **options), torch.rand(3, 1, 28, 28)
    parts.load_state_dict(dict(zip(parts.state_dict(), whole.state_dict().values(), strict=True)))
    assert torch.allclose(parts(images).scores, whole(images).scores, atol=1e-5)


def test_children_of_another_number_are_named():
    with pytest.raises(ValueError, match=r"expected children \[B, 36, 8\], not \[2, 64, 8\]"):
        Assembled(10)(torch.rand(2, 1, 32, 32))
