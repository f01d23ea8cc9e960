"""Data-parallel training of one trial, with the same global batch as a single process takes."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import distributed, nn
from torch.nn.parallel import DistributedDataParallel

from bench_models.contract import Batch

# Gloo reports a closed connection as a plain RuntimeError.
_PEER_GONE = ("gloo", "ncclRemoteError", "remote process exited", "collective operation timeout")


@dataclass(frozen=True)
class Ranks:
    """Identifies one of the processes that train a trial together. Rank 0 is the leader."""

    rank: int = 0
    size: int = 1
    rendezvous: str = ""  # a file's name, the same for every rank; they share a node

    @contextmanager
    def joined(self, device: torch.device, folder: Path) -> Iterator[None]:
        """Join the other ranks in a process group, over loopback."""
        if self.size == 1:
            yield
            return
        for library in ("GLOO", "NCCL"):
            os.environ[f"{library}_SOCKET_IFNAME"] = "lo0" if sys.platform == "darwin" else "lo"
        backend = "nccl" if device.type == "cuda" else "gloo"
        meeting = (folder / self.rendezvous).as_uri()
        if distributed.is_initialized():  # left by a trial that failed
            distributed.destroy_process_group()
        distributed.init_process_group(backend, meeting, rank=self.rank, world_size=self.size)
        yield
        distributed.destroy_process_group()  # not after a fault: it could wait for a stuck peer

    def lost_a_peer(self, error: BaseException) -> bool:
        """Tell whether another rank went away. Other NCCL errors would only come again."""
        kinds = distributed.DistNetworkError, distributed.DistStoreError
        said = isinstance(error, RuntimeError) and any(text in str(error) for text in _PEER_GONE)
        return self.size > 1 and (said or isinstance(error, kinds))

    def wrap(self, objective: nn.Module) -> nn.Module:
        if self.size == 1:
            return objective
        return DistributedDataParallel(objective, find_unused_parameters=True)

    def share(self, batch: Batch, *, paired: bool = False) -> tuple[Batch, float]:
        """Return this rank's rows, and the weight that makes the ranks' mean loss the batch's.

        With `paired`, a single row is given twice, because batch normalisation needs two.
        """
        if self.size == 1:
            return batch, 1.0
        total = len(batch.images)
        count = len(range(self.rank, total, self.size))
        # A rank with no rows must still join in the exchange of gradients.
        rows: slice | list[int] = slice(self.rank, None, self.size) if count else slice(1)
        if paired and count < 2:
            rows = [self.rank * count] * 2
        masks = None if batch.masks is None else batch.masks[rows].contiguous()
        pose = {name: values[rows] for name, values in batch.pose.items()}
        own = Batch(batch.images[rows].contiguous(), batch.targets[rows], masks, pose=pose)
        return own, count * self.size / total

    def mean(self, value: torch.Tensor) -> float:
        if self.size > 1:
            distributed.all_reduce(value)
        return float(value) / self.size

    def leaders(self, value: float, device: torch.device) -> float:
        """Return rank 0's value on every rank, so that all take the same decision."""
        own = value * self.size if self.rank == 0 else 0
        return self.mean(torch.tensor(own, dtype=torch.float64, device=device))
