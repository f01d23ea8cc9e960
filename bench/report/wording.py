"""Numbers and lists as a reader sees them."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from bench.names import plural as plural
from bench.store.metrics import BY_ITERATION, MetricInfo
from bench.store.metrics import level as level
from bench.store.metrics import mid_sentence as mid_sentence

T = TypeVar("T")


def distinct(items: Iterable[T]) -> list[T]:
    """Drop repeats, and keep the order."""
    return list(dict.fromkeys(items))


def axis_label(metric: MetricInfo) -> str:
    """Return a metric's label with its unit."""
    return f"{metric.label} (%)" if metric.percent else metric.label


def layer(metric: str) -> str:
    """Name the layer of a metric such as `probe/top`, or its iteration of a routing."""
    name, _, place = metric.partition("/")
    if name == BY_ITERATION:
        return f"iteration {place}"
    return f"layer {place}" if place.isdigit() else f"{place} layer"


def large(x: float) -> str:
    """Print three significant figures and an SI prefix: 8,215,568 is `8.22M`."""
    x = float(f"{x:.3g}")
    for prefix in ("", "k", "M", "G", "T", "P"):
        if x < 1000:
            return f"{x:.3g}{prefix}"
        x /= 1000
    return f"{x:.3g}E"


def duration(seconds: float) -> str:
    """Print a time in seconds, minutes or hours."""
    if seconds < 100:
        return f"{seconds:.{1 if seconds < 10 else 0}f} s"
    return f"{seconds / 60:.1f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def counted(count: int, noun: str) -> str:
    """Print `1 seed` or `3 seeds`."""
    return f"{count:,} {noun if count == 1 else plural(noun)}"


def listed(items: Sequence[str], most: int = 20) -> str:
    """Print `a, b and c`, with a count in place of the items beyond `most`."""
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} more"]
    return "".join(items) if len(items) < 2 else f"{', '.join(items[:-1])} and {items[-1]}"


def _rounded(x: float) -> str:
    return f"{round(x, 2):,.10g}"


def extent(values: Iterable[float], show: Callable[[float], str] = _rounded) -> str:
    """Print `5`, or `3 to 5` when the values differ."""
    ordered = sorted(values)
    return " to ".join(distinct(show(x) for x in (ordered[0], ordered[-1])))


def meanings(metrics: Iterable[MetricInfo]) -> str:
    """Define each metric in a sentence, for a caption. Metrics that mean the same share one."""
    sharing: dict[str, list[str]] = {}
    for metric in distinct(metric for metric in metrics if metric.meaning):
        sharing.setdefault(mid_sentence(metric.meaning), []).append(metric.label)
    return " ".join(sentence(f"{'; '.join(names)}: {text}") for text, names in sharing.items())


def capitalised(text: str) -> str:
    """Make the first letter a capital, and leave the others."""
    return text[:1].upper() + text[1:]


def sentence(text: str) -> str:
    """End a text with a full stop, unless it has its own ending."""
    text = text.strip()
    return text if not text or text[-1] in ".!?。" else text + "."
