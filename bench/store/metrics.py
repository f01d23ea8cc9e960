"""What a metric is: its name, direction and range, and how its numbers are printed."""

import math
from collections.abc import Iterable

from bench.store.stored import Stored

MISSING = "–"
BY_ITERATION = "coupling_entropy"  # the one metric whose "layers" are the iterations of a routing
NEARLY_PERFECT = 0.99  # above this, one decimal of a percentage hides most of the error
MOST_DECIMALS = 8
_NAMES = {"Brier", "Dice", "Euclidean", "Gaussian", "Jaccard"}


class MetricInfo(Stored):
    """A metric. One taken from a layer is called `name/layer` in cells and in `metrics.csv`."""

    name: str
    """Its name in suites and in `metrics.csv`."""
    label: str
    """Its name on an axis: "Accuracy"."""
    meaning: str
    """One sentence that explains it in a caption."""
    higher_is_better: bool = True
    """Whether a higher value is the better one."""
    percent: bool = False
    """Whether it is stored as a fraction and shown as a percentage."""
    perfect: float | None = None
    """The value of a perfect model, if there is one."""
    lowest: float | None = None
    """The lowest value that it can take. None if it has no lower bound."""
    highest: float | None = None
    """The highest value that it can take. None if it has no upper bound."""
    primary: bool = False
    """Whether this is the metric that a text means by "scores", unless it names another."""

    @property
    def scale(self) -> int:
        return 100 if self.percent else 1

    @property
    def bounds(self) -> tuple[float, float]:
        return (
            -math.inf if self.lowest is None else self.lowest,
            math.inf if self.highest is None else self.highest,
        )

    @property
    def widest(self) -> float:
        """The largest difference that two of its values can have."""
        return self.bounds[1] - self.bounds[0]

    def clip(self, value: float) -> float:
        return min(max(value, self.bounds[0]), self.bounds[1])

    def clip_difference(self, difference: float) -> float:
        return min(max(difference, -self.widest), self.widest)

    def decimals(self, values: Iterable[float | None]) -> int:
        """Return one number of decimals for values that are shown together."""
        if not self.percent:
            largest = max((abs(x) for x in values if x), default=1)
            unbounded = self.lowest is None and self.highest is None  # a plug-in's, of any scale
            return (
                min(max(2 - math.floor(math.log10(largest)), 3), MOST_DECIMALS) if unbounded else 3
            )
        return 2 if any(x is not None and NEARLY_PERFECT < x < 1 for x in values) else 1

    def deciding_decimals(self, differences: Iterable[float | None], margin: float) -> int:
        """Return the fewest decimals that round no difference onto or past zero or the margin."""
        shown = [x * self.scale for x in differences if x is not None]
        lines = (-margin * self.scale, 0, margin * self.scale)
        for places in range(self.decimals([]), MOST_DECIMALS):
            if all(_sign(round(x, places) - at) == _sign(x - at) for x in shown for at in lines):
                return places
        return MOST_DECIMALS

    def number(self, x: float | None, places: int, *, signed: bool = False) -> str:
        """Format a value without its unit, for a column whose heading has the unit."""
        if x is None:
            return MISSING
        shown = round(x * self.scale, places)
        sign = "−" if shown < 0 else "+" if signed and shown > 0 else ""
        return f"{sign}{abs(shown):.{places}f}"

    def value(self, x: float | None, places: int | None = None) -> str:
        """Format a value with its unit: `91.7%`."""
        text = self.number(x, self.decimals([x]) if places is None else places)
        return text + "%" if self.percent and x is not None else text

    def span(
        self, low: float | None, high: float | None, places: int, *, signed: bool = False
    ) -> str:
        """Format an interval: `0.4 to 1.2`."""
        if low is None or high is None:
            return ""
        return " to ".join(self.number(end, places, signed=signed) for end in (low, high))

    def amount(self, margin: float) -> str:
        """Format a margin with its unit: `0.6 points`."""
        text = f"{margin * self.scale:.6g}"
        if not self.percent:
            return text
        return "1 point" if text == "1" else f"{text} points"

    @property
    def noun(self) -> str:
        """The label inside a sentence."""
        return mid_sentence(self.label)


def level(x: float) -> str:
    """Print a level in full: `20240101`, `0.25`, or `8/255` for the usual sizes of an attack."""
    text = str(int(x)) if x == int(x) else f"{x:.15g}"
    if len(text) > 14 and "." in text and x == round(255 * x) / 255:
        text = f"{round(255 * x)}/255"
    return text.replace("-", "−")


def mid_sentence(text: str) -> str:
    """Drop a text's first capital, unless it starts an abbreviation such as `IoU`, or a name."""
    first = text.partition(" ")[0]
    is_word = (first[1:].islower() or first == "A") and first not in _NAMES
    return text[0].lower() + text[1:] if is_word else text


def _sign(x: float) -> int:
    return (x > 1e-12) - (x < -1e-12)
