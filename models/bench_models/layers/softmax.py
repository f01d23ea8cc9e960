"""The softmax over parents."""

from torch import Tensor

SHORTEST_ROW = 16  # with fewer values, torch's CPU softmax is up to ten times as fast down columns


def softmax(logits: Tensor) -> Tensor:
    """Compute `logits.softmax(dim=-1)` for logits [B, I, J], faster where J is small."""
    if logits.is_cpu and logits.dim() > 1 and logits.shape[-1] < SHORTEST_ROW:
        return logits.mT.softmax(dim=-2).mT.contiguous()
    return logits.softmax(dim=-1)
