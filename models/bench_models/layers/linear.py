"""A linear layer that picks the faster way to compute itself."""

from typing import cast

from torch import Tensor, nn
from torch.nn import functional as F

from bench_models.kernels import PROCESSOR, DenseLayer, can_use_kernel, note

# torch's matrix products come from MKL, which leaves an AMD processor's AVX-512 unused.
SLOW_LIBRARY = PROCESSOR.name.startswith("znver") and PROCESSOR.lanes == 16
FEWEST = 1 << 22  # multiplications; with fewer, the kernel's overhead is larger than its gain


class Linear(nn.Linear):
    def forward(self, inputs: Tensor) -> Tensor:
        weight, bias = self.weight, self.bias
        if (
            SLOW_LIBRARY
            and bias is not None
            and can_use_kernel(inputs, weight, bias)
            and inputs.dim() == weight.dim() == 2
            and (*bias.shape, inputs.shape[1]) == weight.shape
            and inputs.shape[0] * weight.numel() >= FEWEST
        ):
            note("matrix product")
            return cast(Tensor, DenseLayer.apply(inputs, weight, bias))
        note(reason="our product gains only on large layers, on AMD with AVX-512")
        return F.linear(inputs, weight, bias)
