"""A batched matrix product that needs no compiler on a GPU."""

from torch import Tensor
from torch.nn import functional as F

TRITON_DEVICES = ("cuda", "xpu")


def matmul(a: Tensor, b: Tensor) -> Tensor:
    """Compute `a @ b` for matrices [..., m, k] and [..., k, n].

    If m, k or n is 1, then the product or one of its gradients is a batched outer product. On a
    GPU, recent versions of torch hand that to Triton, which fails without a C compiler and Python's
    headers. Padding such a size to 2 with zeros keeps every product in torch's own kernels.
    """
    (m, k), n = a.shape[-2:], b.shape[-1]
    if a.device.type not in TRITON_DEVICES or 1 not in (m, k, n):
        return a @ b
    if 1 in (m, k):
        a = F.pad(a, (0, int(k == 1), 0, int(m == 1)))
    if 1 in (k, n):
        b = F.pad(b, (0, int(n == 1), 0, int(k == 1)))
    return (a @ b)[..., :m, :n]
