"""A training step recorded once as a CUDA graph, since a card waits for each small launch."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache

import torch
from torch import Tensor

from bench.refs.ref import Ref
from bench_models.kernels import switched_on


def replayable(refs: Iterable[Ref]) -> bool:
    """A replay skips the Python in a step, so a plug-in must say that it can do without."""
    return switched_on() and all(
        getattr(ref.target, "replayable", ref.is_builtin and not ref.sees_model) for ref in refs
    )


@cache
def _stream(device: torch.device) -> torch.cuda.Stream:
    return torch.cuda.Stream(device)


@dataclass
class Replay:
    """For each size of batch, the first step runs as usual, and the second is recorded.

    It is handed the step at each call: holding it would make a cycle, and the collector might then
    free a graph while another is being recorded.
    """

    generator: torch.Generator  # the step's own, beside torch's default one
    _seen: set[int] = field(default_factory=set)
    _graphs: dict[int, tuple[torch.cuda.CUDAGraph, Tensor, Tensor]] = field(default_factory=dict)

    def __call__(self, step: Callable[[Tensor], Tensor], rows: Tensor) -> Tensor:
        if len(rows) not in self._seen:
            self._seen.add(len(rows))
            return self._warm_up(step, rows)
        if len(rows) not in self._graphs:
            graph, slot = torch.cuda.CUDAGraph(), rows.clone()
            graph.register_generator_state(self.generator)
            with torch.cuda.graph(graph, stream=_stream(rows.device)):
                self._graphs[len(rows)] = graph, slot, step(slot)
        graph, slot, loss = self._graphs[len(rows)]
        slot.copy_(rows)
        graph.replay()
        return loss.clone()

    @staticmethod
    def _warm_up(step: Callable[[Tensor], Tensor], rows: Tensor) -> Tensor:
        """On the stream that records, for which the libraries then have their workspaces."""
        torch.cuda.synchronize(rows.device)
        with torch.cuda.stream(_stream(rows.device)):
            loss = step(rows)
        torch.cuda.synchronize(rows.device)
        return loss
