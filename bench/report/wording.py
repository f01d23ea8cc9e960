"""Numbers and lists as a reader sees them."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from bench.store.metrics import MISSING, MetricInfo

T = TypeVar("T")
SHADED_MARGIN = "a lead is too small to count if its whole interval is inside the shaded margin"


def distinct(items: Iterable[T]) -> list[T]:
    return list(dict.fromkeys(items))


def axis_label(metric: MetricInfo) -> str:
    return f"{metric.label} (%)" if metric.percent else metric.label


def level(x: float) -> str:
    return f"{x:g}".replace("-", "−")


def levels(xs: Sequence[float]) -> str:
    if len(xs) == 1:
        return f"level {level(xs[0])}"
    if len(xs) > 3:
        return f"mean of {len(xs)} levels from {extent(xs)}"
    return f"mean of levels {listed([level(x) for x in xs])}"


def layer(name: str) -> str:
    """Numbered layers are the iterations of a routing."""
    return f"iteration {name}" if name.isdigit() else f"{name} layer"


def p_value(p: float | None) -> str:
    if p is None:
        return MISSING
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def large(x: float) -> str:
    """Three significant figures and an SI prefix: 8,215,568 is `8.22M`."""
    x = float(f"{x:.3g}")
    for prefix in ("", "k", "M", "G", "T", "P"):
        if x < 1000:
            return f"{x:.3g}{prefix}"
        x /= 1000
    return f"{x:.3g}E"


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.{1 if seconds < 10 else 0}f} s"
    return f"{seconds / 60:.1f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def plural(noun: str) -> str:
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else plural(noun)}"


def listed(items: Sequence[str], most: int = 20) -> str:
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} more"]
    return "".join(items) if len(items) < 2 else f"{', '.join(items[:-1])} and {items[-1]}"


def _rounded(x: float) -> str:
    return f"{round(x, 2):,.10g}"


def extent(values: Iterable[float], show: Callable[[float], str] = _rounded) -> str:
    """`5`, or `3 to 5` when the values differ."""
    ordered = sorted(values)
    return " to ".join(distinct(show(x) for x in (ordered[0], ordered[-1])))


def mid_sentence(label: str) -> str:
    """Drop a text's capital, unless it belongs to an abbreviation such as `IoU` or `R²`."""
    first = label.split(" ")[0]
    return label[0].lower() + label[1:] if first[1:].islower() or first == "A" else label


def labels(metrics: Iterable[MetricInfo]) -> str:
    """Several labels as one phrase, with a shared start said once: `Probe R², x and y`."""
    first, *others = distinct(metric.label for metric in metrics)
    start = first.partition(", ")[0] + ", "
    return listed([first, *(mid_sentence(label.removeprefix(start)) for label in others)])


def meanings(metrics: Iterable[MetricInfo]) -> str:
    """A sentence for each metric, for a caption. Metrics with the same meaning share one."""
    sharing: dict[str, list[MetricInfo]] = {}
    for metric in metrics:
        sharing.setdefault(metric.meaning, []).append(metric)
    texts = (f"{labels(group)}: {mid_sentence(text)}" for text, group in sharing.items() if text)
    return " ".join(map(sentence, texts))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentence(text: str) -> str:
    text = text.strip()
    return text if not text or text[-1] in ".!?。" else text + "."
