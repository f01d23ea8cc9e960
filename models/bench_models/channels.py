"""Widen or narrow a layer by a factor."""

import math

FEWEST = 4  # a layer with fewer filters would be a bottleneck, and its network an unfair rival


def scaled(channels: int, scale: float, *, multiple: int = 1, fewest: int = FEWEST) -> int:
    """Return `channels` times `scale`, in whole groups of `multiple` channels.

    It never narrows a layer to less than `fewest` groups.
    """
    if not 0 < scale < math.inf:
        raise ValueError(f"channel_scale must be above 0, not {scale}")
    groups = channels // multiple
    return multiple * max(round(groups * scale), min(groups, fewest))
