"""The loss terms against hand calculations."""

from functools import partial

import pytest
import torch

from bench_models import Batch
from bench_models.losses import margin_loss, reconstruction_loss, spread_loss


def paint_by_number(poses, classes):
    """A decoder of 2×2 images whose pixels all equal the class."""
    return classes.float().view(-1, 1, 1, 1).expand(-1, 1, 2, 2)


def test_margin_loss_takes_rows_with_two_classes_or_none():
    scores = torch.tensor([[0.5, 0.95, 0.3], [0.05, 0.1, 0.7]])
    targets = torch.tensor([[1.0, 1, 0], [0, 0, 0]])
    by_hand = (0.4**2 + 0.5 * 0.2**2 + 0.5 * 0.6**2) / 2
    assert margin_loss(scores, targets).item() == pytest.approx(by_hand)


def test_a_row_with_no_class_is_not_reconstructed():
    batch = Batch(torch.full((2, 1, 2, 2), 0.5), torch.tensor([[0.0, 0, 1], [0, 0, 0]]))
    loss = reconstruction_loss(paint_by_number, torch.zeros(2, 3, 16), batch)
    assert loss.item() == pytest.approx(4 * 1.5**2 / 2)


def test_each_mask_is_drawn_from_its_own_class():
    targets = torch.tensor([[0.0, 1, 0, 1], [0, 0, 1, 0]])
    masks = torch.tensor([[1, 0.5], [0.25, 1]]).view(2, 2, 1, 1, 1).expand(2, 2, 1, 2, 2)
    loss = reconstruction_loss(
        paint_by_number, torch.zeros(2, 4, 16), Batch(masks[:, 0], targets, masks)
    )
    assert loss.item() == pytest.approx(4 * (0 + 2.5**2 + 1.75**2) / 2)


@pytest.mark.parametrize("loss", [margin_loss, partial(spread_loss, margin=0.9)])
def test_integer_labels_give_the_loss_of_their_rows_and_other_shapes_are_refused(loss):
    scores, labels = torch.linspace(0, 1, 9).view(3, 3), torch.tensor([2, 0, 0])
    rows = torch.tensor([[0.0, 0, 1], [1, 0, 0], [1, 0, 0]])
    for targets in (labels, labels[:, None], rows.bool(), rows.long()):
        assert loss(scores, targets) == loss(scores, rows)
    for wrong in ((scores, labels.float()), (scores, rows[:1]), (scores[..., None], rows)):
        with pytest.raises(ValueError, match="multi-hot targets"):
            loss(*wrong)
