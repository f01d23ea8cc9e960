"""A public dataset that is not on this machine yet."""

from collections.abc import Callable
from pathlib import Path

from bench.data.prepare.assemble import Reader
from bench.errors import BadInput


class NotOnDisk(BadInput):
    """Its files are neither under the root nor in the cache. The driver may fetch them.

    A `stand_in` gives images of the real size and number, which is enough to plan a run.
    """

    def __init__(
        self,
        problem: str,
        name: str,
        cache: Path,
        download: Callable[[], None],
        stand_in: Reader | None = None,
    ) -> None:
        super().__init__(problem)
        self.name, self.cache, self.download, self.stand_in = name, cache, download, stand_in
