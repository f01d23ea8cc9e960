"""A CNN that is trained to tell an object's pose: the positive control for pose probes."""

from torch import Tensor, nn, stack
from torch.nn import functional as F

from bench_models.baselines.budget import Size
from bench_models.baselines.cnn import CNN
from bench_models.contract import Batch, ImageShape

# Each quantity's value in an unchanged image, and the change that counts as an error of 1.
UNITS = {"x": (0, 2), "y": (0, 2), "angle": (0, 15), "scale": (1, 0.1)}


class PoseCNN(CNN):
    """The plain CNN, with a linear head that regresses the pose that augmentation applied.

    Its top layer must hold the pose in linear form, so a probe that finds none there is broken.
    Train it in a regime whose last step reports its pose, such as `affine`.
    """

    def __init__(
        self,
        image_shape: ImageShape,
        classes: int,
        *,
        size: Size = "paper",
        channel_scale: float = 1.0,
        top_width: int | None = None,
    ) -> None:
        super().__init__(
            image_shape, classes, size=size, channel_scale=channel_scale, top_width=top_width
        )
        self.regress = nn.Linear(self.classify.in_features, len(UNITS))

    def loss(self, batch: Batch) -> Tensor:
        """Add the pose's squared error to the cross-entropy, as a mean over the batch."""
        output = self(batch.images)
        unchanged = batch.images.new_zeros(len(batch.images))
        pose = [  # [B] each
            (batch.pose[name] - origin) / unit if name in batch.pose else unchanged
            for name, (origin, unit) in UNITS.items()
        ]
        error = self.regress(output.layers["top"]) - stack(pose, dim=1)
        targets = F.normalize(batch.targets, p=1, dim=1)
        loss: Tensor = (error.square().sum(1) - (targets * output.log_scores).sum(1)).mean()
        return loss
