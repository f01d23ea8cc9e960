"""The CNN of popular accounts of capsules: it finds parts, and cannot tell where they are."""

from torch import nn

from bench_models.baselines.baseline import Baseline, Loss, Stages
from bench_models.baselines.blocks import Dense, initialise
from bench_models.baselines.budget import Size, check_size
from bench_models.baselines.cnn import Layout
from bench_models.baselines.cnn_global import GlobalPool, PooledTop
from bench_models.channels import scaled
from bench_models.contract import ImageShape

# The two pooled blocks, after which a position sees 10×10 pixels, and the kinds of part that a 1×1
# convolution looks for there.
LAYOUTS = {
    "tiny": (Layout(8, 3, 16, 3), 64),
    "compact": (Layout(8, 3, 24, 3), 256),
    "paper": (Layout(128, 3, 256, 3), 1024),
}


class BagCNN(Baseline):
    """A bag of parts: features that see 10×10 pixels, each pooled over the whole image.

    The dense layer learns which parts occur together, but never their arrangement. No convolution
    is padded, since a border would tell a feature where it is. The options are those of `cnn`.
    """

    def __init__(
        self,
        image_shape: ImageShape,
        classes: int,
        *,
        size: Size = "paper",
        loss: Loss = "softmax",
        decoder: bool = False,
        reconstruction: float = 0.0005,
        parameters: int | None = None,
        channel_scale: float = 1.0,
        top_width: int | None = None,
    ) -> None:
        check_size(image_shape, size)
        layout, parts = LAYOUTS[size]
        layout, parts = layout.scaled(channel_scale), scaled(parts, channel_scale)

        def stages(width: int) -> Stages:
            conv = nn.Conv2d(layout.second, parts, 1)
            initialise(conv.weight, conv.bias)
            top = PooledTop(conv, GlobalPool(parts, "max"), Dense(parts, width))
            return *layout.blocks(image_shape[0], "max"), top

        super().__init__(
            image_shape, classes, stages, size, loss, decoder, reconstruction, parameters, top_width
        )
