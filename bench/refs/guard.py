"""Run what a suite names in the driver, without letting it end or hang the run."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from bench.errors import BadInput
from bench.refs.importer import users_traceback
from bench.refs.ref import Ref
from bench.refs.torch_settings import settings_kept
from bench.signals import OverTime, time_limit
from bench.stalls import Stalls


@dataclass(frozen=True)
class Guard:
    say: Callable[[str], None]
    seconds: float | None = None  # for the user's code; a built-in may take as long as it needs

    @contextmanager
    def running(self, *refs: Ref) -> Iterator[None]:
        """Run a block that calls these references, and raise any failure as BadInput."""
        name, stalls = _named(refs), Stalls(self.say)
        own = any(ref.has_plugin for ref in refs)
        stalls.progress(name)
        try:
            with settings_kept(), stalls.watching(), time_limit(self.seconds if own else None):
                yield
        except BadInput:
            raise
        except OverTime as error:
            raise BadInput(f"{name} failed: {error}.") from None
        except (Exception, SystemExit) as error:
            raise BadInput(f"{name} failed:\n{users_traceback(error)}") from None


def _named(refs: Sequence[Ref]) -> str:
    return f"{refs[0].kind} {', '.join(map(str, refs))}" if refs else "the clean view"
