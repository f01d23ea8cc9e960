"""What the trained baselines have in common: the CapsNet's budget, losses and decoder."""

from bisect import bisect_left
from collections.abc import Callable
from typing import Literal, get_args

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from bench_models.baselines.budget import Size, budget_for, check_count, count_parameters
from bench_models.capsnet import CLASS_DIM
from bench_models.contract import Backbone, Batch, ImageShape, Output
from bench_models.decoder import Decoder
from bench_models.losses import check_reconstruction, margin_loss, reconstruction_loss

Loss = Literal["softmax", "margin"]
Stages = tuple[nn.Module, nn.Module, nn.Module]

NARROWEST = 8  # a top with fewer units often cannot learn, so it may exceed the budget instead


def outputs_for(classes: int, decoder: bool) -> int:
    """Count the last layers' outputs: the logits, and the poses that a decoder reads."""
    return classes * (1 + CLASS_DIM * decoder)


def check_width(width: int) -> int:
    if width < 1:
        raise ValueError(f"top_width must be at least 1, not {width}")
    return width


class Baseline(nn.Module):
    """Three stages and a linear classifier, as wide as the CapsNet's parameter count allows.

    `stages(width)` builds the first block, the second block and the top, which ends in `width`
    features. The layer that feeds a decoder is paid for from the same budget, as the CapsNet's
    poses are. `parameters` is another count to match, to within 10%. A `width` overrides the
    search for one. With a `backbone`, the budget is that of the CapsNet on that backbone. A
    baseline that is the twin of another network gives that network's count as its `budget`.
    """

    top_width: int | None  # what the option of that name would be to give this network
    has_dense_top = True  # then `top_width` adds many parameters, but few FLOPs

    def __init__(
        self,
        image_shape: ImageShape,
        classes: int,
        stages: Callable[[int], Stages],
        size: Size,
        loss: Loss,
        decoder: bool,
        reconstruction: float,
        parameters: int | None = None,
        width: int | None = None,
        backbone: Backbone | None = None,
        budget: int | None = None,
    ) -> None:
        super().__init__()
        if loss not in get_args(Loss):
            raise ValueError(f"loss must be one of {', '.join(get_args(Loss))}, not {loss!r}")
        outputs = outputs_for(classes, decoder)

        def cost(width: int) -> int:
            with torch.device("meta"):
                return count_parameters(*stages(width)) + (width + 1) * outputs

        if width is None:
            asked = budget if parameters is None else parameters
            budget = budget_for(image_shape, classes, size, asked, backbone)
            widths = range(max(budget, NARROWEST + 1))
            above = bisect_left(widths, budget, lo=NARROWEST + 1, key=cost)
            width = min(above - 1, above, key=lambda width: abs(cost(width) - budget))

        self.top_width = check_width(width)
        if parameters is not None:
            check_count(cost(width), parameters)
        self.first, self.second, self.top = stages(width)
        self.classify = nn.Linear(width, classes)
        self.multi_label = loss == "margin"
        if self.multi_label:
            nn.init.constant_(self.classify.bias, -2.0)  # start near the 0.1 of an absent class
        self.pose = nn.Linear(width, classes * CLASS_DIM) if decoder else None
        # draw(poses [B, K, D], classes [B]) -> images [B, C, H, W]
        self.draw = Decoder(image_shape, classes, CLASS_DIM, size=size) if decoder else None
        self.reconstruction = check_reconstruction(reconstruction)

    def forward(self, images: Tensor) -> Output:
        # Convolution and pooling are about three times as fast with channels last. Only a copy
        # makes PyTorch see a one-channel image as laid out that way, and `vmap` refuses that
        # format by name.
        pixels = images.permute(0, 2, 3, 1).clone(memory_format=torch.contiguous_format)
        first = self.first(pixels.permute(0, 3, 1, 2))
        second = self.second(first)
        top = self.top(second)  # [B, width]
        precision = self.classify.weight.dtype  # autocast would round close scores into ties
        logits = self.classify(top).to(precision)
        log_scores = F.logsigmoid(logits) if self.multi_label else logits.log_softmax(dim=1)
        poses = None
        if self.pose is not None:
            # Not squashed: their length is no score here, and would saturate and slow the decoder.
            poses = self.pose(top).to(precision).unflatten(1, (-1, CLASS_DIM))
        layers = {"first": first, "second": second, "top": top}
        return Output(log_scores.exp(), log_scores, poses, layers)

    def loss(self, batch: Batch) -> Tensor:
        """Compute cross-entropy or the margin loss, plus any reconstruction error."""
        output = self(batch.images)
        if self.multi_label:
            loss = margin_loss(output.scores, batch.targets)
        else:
            targets = batch.targets + (batch.targets.sum(1, keepdim=True) == 0)  # none: uniform
            loss = -((targets * output.log_scores).sum(1) / targets.sum(1)).mean()
        if self.draw is None:
            return loss
        return loss + self.reconstruction * reconstruction_loss(self.draw, output.poses, batch)
