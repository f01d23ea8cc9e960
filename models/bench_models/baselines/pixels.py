"""The lower bound for probes and segmentation: what the image gives with no learning."""

import math

from torch import Tensor, nn

from bench_models.contract import Batch, ImageShape, Output


class Pixels(nn.Module):
    """Raw pixels as the representation and equal scores for all classes; needs no training."""

    def __init__(self, image_shape: ImageShape, classes: int) -> None:
        super().__init__()
        self.image_shape, self.classes = tuple(image_shape), classes

    def forward(self, images: Tensor) -> Output:
        log_scores = images.new_full((images.shape[0], self.classes), -math.log(self.classes))
        poses = images.flatten(1)[:, None].expand(-1, self.classes, -1)  # [B, K, C × H × W]
        return Output(log_scores.exp(), log_scores, poses, {"top": images})

    def draw(self, poses: Tensor, classes: Tensor) -> Tensor:
        """Return the whole image, whichever class is asked for."""
        chosen = poses.take_along_dim(classes[:, None, None], dim=1)
        return chosen.reshape(len(poses), *self.image_shape)

    def loss(self, batch: Batch) -> Tensor:
        """Return the cross-entropy of equal scores, which is log K whatever the targets are."""
        return batch.images.new_full((), math.log(self.classes))
