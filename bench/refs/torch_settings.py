"""Keep a plug-in from changing torch for the code that runs after it."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch


@contextmanager
def settings_kept() -> Iterator[None]:
    """Undo a plug-in's changes to torch's global settings, which would reach the next trial."""
    dtype, precision = torch.get_default_dtype(), torch.get_float32_matmul_precision()
    device, gradients = torch.get_default_device(), torch.is_grad_enabled()
    anomalies = torch.is_anomaly_enabled()
    try:
        yield
    finally:
        torch.set_default_dtype(dtype)
        torch.set_float32_matmul_precision(precision)
        torch.set_grad_enabled(gradients)
        torch.set_anomaly_enabled(anomalies)
        if torch.get_default_device() != device:
            torch.set_default_device(device)
