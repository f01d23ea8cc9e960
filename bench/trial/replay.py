"""Record a training step once as a CUDA graph, and replay it with a single launch."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache

import torch
from torch import Tensor

from bench.refs.ref import Ref
from bench_models.kernels import switched_on


def replayable(refs: Iterable[Ref]) -> bool:
    """Tell whether a step may be replayed. That skips its Python, so a plug-in must opt in."""
    return switched_on() and all(
        getattr(ref.target, "replayable", ref.is_builtin and not ref.sees_model) for ref in refs
    )


@cache
def _stream(device: torch.device) -> torch.cuda.Stream:
    return torch.cuda.Stream(device)


@dataclass
class Replay:
    """Runs the first step of each batch size as usual, records the second, and replays it.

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
        """Run a step on the recording stream, so that the libraries allocate their workspaces."""
        torch.cuda.synchronize(rows.device)
        with torch.cuda.stream(_stream(rows.device)):
            loss = step(rows)
        torch.cuda.synchronize(rows.device)
        return loss
