import pytest
import torch

from bench_models.baselines.p4 import P4CNN


@pytest.mark.parametrize("side", [28, 29, 30, 31])  # even and odd maps before each pooling
def test_scores_do_not_change_under_quarter_turns_but_do_under_a_mirror(side):
    torch.manual_seed(0)
    model = P4CNN((3, side, side), 5, size="compact").double()
    with torch.no_grad():
        for parameter in model.parameters():
            parameter.add_(0.05 * torch.randn_like(parameter))  # biases start at zero
    images = torch.rand(2, 3, side, side, dtype=torch.float64)
    upright = model(images).log_scores
    for turn in (1, 2, 3):
        turned = model(images.rot90(turn, (2, 3))).log_scores
        torch.testing.assert_close(turned, upright, rtol=0, atol=1e-12)
    assert (model(images.flip(3)).log_scores - upright).abs().max() > 1e-3


def test_an_oblong_image_is_centred_so_that_a_half_turn_changes_nothing():
    model = P4CNN((1, 20, 30), 5, size="tiny").double()
    images = torch.rand(2, 1, 20, 30, dtype=torch.float64)
    torch.testing.assert_close(model(images.flip(2, 3)).log_scores, model(images).log_scores)
