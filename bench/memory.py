"""How much memory this process may still take, and the refusal of what would need more."""

import sys
from collections.abc import Iterator
from pathlib import Path

import psutil

from bench.errors import BadInput

MEMBERSHIP, CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def usable_memory() -> int:
    """Return the bytes that are left under the limits of the machine, cgroups and `ulimit -v`.

    What this process holds is taken off. What others hold is not, so that a busy machine gives the
    same answer as an idle one.
    """
    held = psutil.Process().memory_info()
    room = [limit - held.rss for limit in (psutil.virtual_memory().total, *_cgroup_limits())]
    if sys.platform != "win32":
        import resource

        limit = resource.getrlimit(resource.RLIMIT_AS)[0]
        if limit != resource.RLIM_INFINITY:
            room.append(limit - held.vms)
    return max(int(min(room)), 0)


def require_memory(needed: int, what: str, way_out: str) -> None:
    """Refuse `what` if it needs more bytes than this process may use."""
    if needed > (usable := usable_memory()):
        raise BadInput(
            f"{what} would need about {in_units(needed)} of memory, and this process may use "
            f"{in_units(usable)}. {way_out}"
        )


def in_units(count: int) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:,.0f} MB"


def _cgroup_limits() -> Iterator[int]:
    """Yield the memory limits of this process's groups and their ancestors, in v1 and v2."""
    for line in _text(MEMBERSHIP).splitlines():
        _, controllers, group = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        name = "memory.limit_in_bytes" if controllers else "memory.max"
        own = Path(group.lstrip("/"))
        for folder in (own, *own.parents):
            if (limit := _text(CGROUPS / controllers / folder / name)).isdigit():
                yield int(limit)


def _text(path: Path) -> str:
    try:
        return path.read_text(errors="replace").strip()
    except OSError:
        return ""
