"""The command line that opens a suite, for reports. It holds no absolute path."""

import json
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bench.names import fold


@dataclass(frozen=True)
class Command:
    """The arguments of `bench run` that decide which trials a suite plans."""

    suite: str
    profile: str
    seeds: tuple[int, ...] | None = None
    first_seed: int | None = None
    sets: tuple[str, ...] = ()
    from_python: bool = False  # the suite is a dict, so only a call can open it

    @property
    def changes(self) -> list[str]:
        """Each `--set` but those of `only`, which change no model."""
        return [text for text in self.sets if _key(text) != ["only"]]

    def with_seeds(self, seeds: tuple[int, ...] | None, first_seed: int) -> "Command":
        """Return the command with other seeds, and without any `--set` that would beat them."""
        sets = tuple(text for text in self.sets if _key(text)[-1] not in ("seeds", "first_seed"))
        return replace(self, seeds=seeds, first_seed=first_seed, sets=sets)

    def with_only(self, models: Sequence[str]) -> "Command":
        """Return the command that runs these models alone."""
        return replace(self, sets=(*self.changes, f"only={json.dumps(models, ensure_ascii=False)}"))

    def __str__(self) -> str:
        if self.from_python:
            seeds, sets = self.seeds and [*self.seeds], [*self.sets] or None
            given = {"seeds": seeds, "first_seed": self.first_seed, "set": sets}
            more = "".join(f", {name}={x!r}" for name, x in given.items() if x is not None)
            return f"bench.run({self.suite}, profile={self.profile!r}{more})"
        words = ["bench", "run", self.suite, "--profile", self.profile]
        words += ["--seeds", ",".join(map(str, self.seeds))] if self.seeds else []
        words += [] if self.first_seed is None else ["--first-seed", str(self.first_seed)]
        return shlex.join([*words, *(word for text in self.sets for word in ("--set", text))])


def _key(setting: str) -> list[str]:
    return fold(setting.partition("=")[0]).split(".")
