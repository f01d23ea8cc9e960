"""The command line that opens a suite. It names no folder of this machine."""

import shlex
from dataclasses import dataclass, replace
from itertools import compress

from bench.names import fold


@dataclass(frozen=True)
class Command:
    suite: str
    profile: str
    seeds: tuple[int, ...] | None = None
    first_seed: int | None = None
    sets: tuple[str, ...] = ()

    def with_seeds(self, seeds: tuple[int, ...] | None, first_seed: int) -> "Command":
        keys = [fold(text.partition("=")[0]).rpartition(".")[2] for text in self.sets]
        kept = (key not in ("seeds", "first_seed") for key in keys)
        sets = tuple(compress(self.sets, kept))
        return replace(self, seeds=seeds, first_seed=first_seed, sets=sets)

    def __str__(self) -> str:
        words = ["bench", "run", self.suite, "--profile", self.profile]
        words += ["--seeds", ",".join(map(str, self.seeds))] if self.seeds else []
        words += [] if self.first_seed is None else ["--first-seed", str(self.first_seed)]
        return shlex.join([*words, *(word for text in self.sets for word in ("--set", text))])
