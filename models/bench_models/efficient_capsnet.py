"""The Efficient-CapsNet of Mazzia, Salvetti and Chiaberge 2021 (arXiv 2101.12491)."""

from dataclasses import dataclass, replace
from typing import Literal

from torch import Tensor, nn

from bench_models.contract import Batch, ImageShape, Output, Routing
from bench_models.decoder import Decoder
from bench_models.layers.capsules import CHILD_DIM, CLASS_DIM, ClassCapsules
from bench_models.layers.conv import Conv
from bench_models.losses import capsule_loss, check_reconstruction
from bench_models.routing.attention import Attention, exponential_squash

KERNELS = (5, 3, 3, 3)


@dataclass(frozen=True)
class Size:
    """The four convolutions. Every 8 channels of the last one become one primary capsule."""

    channels: tuple[int, int, int, int]
    first_stride: int


SIZES = {
    "tiny": Size((8, 8, 16, 64), first_stride=2),
    "compact": Size((16, 32, 32, 128), first_stride=2),
    "paper": Size((32, 64, 64, 128), first_stride=1),
}


class EfficientCapsNet(nn.Module):
    """Four convolutions, primary capsules that each see the whole image, and attention routing.

    With no options it has the paper's 161,824 parameters on 28×28 digits, without the decoder.
    `third_stride` is that of the third convolution, which the paper sets to 2 for MultiMNIST.
    """

    def __init__(
        self,
        image_shape: ImageShape,
        classes: int,
        *,
        size: Literal["tiny", "compact", "paper"] = "paper",
        routing: Routing | str = Attention,
        decoder: bool = True,
        reconstruction: float = 0.0005,
        third_stride: int = 1,
    ) -> None:
        super().__init__()
        if size not in SIZES:
            raise ValueError(f"size must be one of {', '.join(SIZES)}, not {size!r}")
        if third_stride < 1:
            raise ValueError(f"third_stride must be at least 1, not {third_stride}")
        plan = SIZES[size]
        strides = plan.first_stride, 1, third_stride, 2
        channels, rows, columns = image_shape
        blocks = []
        for outputs, kernel, stride in zip(plan.channels, KERNELS, strides, strict=True):
            if min(rows, columns) < kernel:
                raise ValueError(
                    f"{image_shape[1]}×{image_shape[2]} images are too small for this "
                    "Efficient-CapsNet: use a larger canvas"
                )
            conv = Conv(channels, outputs, kernel, stride, relu=True)
            nn.init.kaiming_normal_(conv.weight)
            blocks.append(nn.Sequential(conv, nn.BatchNorm2d(outputs)))
            rows, columns = (rows - kernel) // stride + 1, (columns - kernel) // stride + 1
            channels = outputs
        self.first, self.second = blocks[0], nn.Sequential(*blocks[1:])
        self.primary = nn.Conv2d(channels, channels, (rows, columns), groups=channels)  # depthwise
        self.capsules = ClassCapsules(channels // CHILD_DIM, classes, routing)
        # draw(poses [B, K, D], classes [B]) -> images [B, C, H, W]
        self.draw = Decoder(image_shape, classes, CLASS_DIM, size=size) if decoder else None
        self.reconstruction = check_reconstruction(reconstruction)

    def forward(self, images: Tensor) -> Output:
        features = self.first(images)
        numbers = self.primary(self.second(features))  # [B, channels, 1, 1]
        primary, _ = exponential_squash(numbers.flatten(1).unflatten(1, (-1, CHILD_DIM)))
        output: Output = self.capsules(primary)
        return replace(output, layers={"first": features, **output.layers})

    def loss(self, batch: Batch) -> Tensor:
        """Compute the margin loss plus the weighted reconstruction error, as a batch mean."""
        return capsule_loss(self(batch.images), batch, self.draw, self.reconstruction)
