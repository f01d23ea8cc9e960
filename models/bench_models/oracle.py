"""The positive control for parse trees: a CapsNet that is trained to route as an oracle would."""

from typing import Literal

from torch import Tensor
from torch.nn import functional as F

from bench_models.capsnet import SIZES, CapsNet
from bench_models.contract import Batch, ImageShape, Routing
from bench_models.losses import capsule_loss
from bench_models.routing.dynamic import Dynamic

EPSILON = 1e-6


class OracleCapsNet(CapsNet):
    """A CapsNet whose loss also asks each child to couple to the object that it lies on.

    The oracle reads `batch.masks`, which `overlap` gives. With one object in an image, this is a
    plain CapsNet. In a test it sees only the image, like any other model.
    """

    def __init__(
        self,
        image_shape: ImageShape,
        classes: int,
        *,
        size: Literal["tiny", "compact", "paper"] = "paper",
        routing: Routing | str = Dynamic,
        decoder: bool = True,
        reconstruction: float = 0.0005,
    ) -> None:
        super().__init__(
            image_shape,
            classes,
            size=size,
            routing=routing,
            decoder=decoder,
            reconstruction=reconstruction,
        )
        plan = SIZES[size]
        # A primary capsule sees a square of `field` pixels, and the next lies `step` pixels on.
        self.field = plan.kernel + plan.stride * (plan.primary_kernel - 1)
        self.step, self.types = 2 * plan.stride, plan.types

    def oracle(self, masks: Tensor, targets: Tensor) -> Tensor:
        """Return the ink of each class in each child's receptive field, [B, I, K].

        Ink is whatever differs from the first pixel of an object's mask.
        """
        ink = (masks - masks[..., :1, :1]).abs().mean(dim=2)  # [B, P, H, W]
        seen = ink.unfold(2, self.field, self.step).sum(-1).unfold(3, self.field, self.step).sum(-1)
        # The n-th mask is that of the row's n-th class.
        places = (targets.cumsum(dim=1).long() - 1).clamp(0, masks.shape[1] - 1)
        owners = F.one_hot(places, masks.shape[1]) * targets[..., None]  # [B, K, P]
        by_class = (seen.flatten(2)[:, None] * owners[..., None]).sum(dim=2)  # [B, K, positions]
        return by_class.mT.repeat_interleave(self.types, dim=1)

    def loss(self, batch: Batch) -> Tensor:
        """Add the cross-entropy of the couplings with the oracle's, weighted by ink."""
        output = self(batch.images)
        loss = capsule_loss(output, batch, self.draw, self.reconstruction)
        couplings = output.routed_layers[0].couplings
        if batch.masks is None or batch.masks.shape[1] < 2 or couplings is None:
            return loss
        ink = self.oracle(batch.masks, batch.targets)
        shares = ink / (ink.sum(dim=(1, 2), keepdim=True) + EPSILON)
        errors: Tensor = -(shares * (couplings + EPSILON).log()).sum(dim=(1, 2))
        return loss + errors.mean()
