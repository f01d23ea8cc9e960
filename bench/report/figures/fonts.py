"""The fonts of the figures: DejaVu Sans, which matplotlib ships, and a fallback for Chinese."""

import warnings
from collections.abc import Iterable
from functools import cache
from textwrap import wrap

from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.textpath import text_to_path

from bench.report.escape import one_line

FONT_SIZE = 8
# Only fonts with TrueType outlines can be embedded as Type 42, so they come first.
TRUETYPE_CJK = ["Droid Sans Fallback", "WenQuanYi Zen Hei", "Microsoft YaHei", "Arial Unicode MS"]
OTHER_CJK = ["Noto Sans CJK SC", "Noto Sans CJK JP", "Source Han Sans SC", "PingFang SC"]


def families() -> list[str]:
    """Return the main font, and a fallback if one is installed."""
    installed = {font.name for font in fontManager.ttflist}
    return ["DejaVu Sans", *(name for name in TRUETYPE_CJK + OTHER_CJK if name in installed)][:2]


def inches(texts: Iterable[str]) -> float:
    """Return the width of the longest line, in inches."""
    return max((_width(line) for text in texts for line in text.splitlines()), default=0)


def wrapped(text: str, width: float, most_lines: int = 2) -> str:
    """Wrap `text` on lines of at most `width` inches, and cut it if it needs too many."""
    lines = text = one_line(text)
    letters = len(text) + 1
    while letters > 4 and (over := inches([lines]) / width) > 1:
        letters = max(4, min(letters - 1, int(1.1 * max(map(len, lines.split("\n"))) / over)))
        lines = "\n".join(wrap(text, letters, max_lines=most_lines, placeholder="…"))
    return lines


def short(text: str, most: int = 30) -> str:
    """Shorten a long name in the middle, because names often differ at the end."""
    text = one_line(text)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-(most // 2 - 1) :]}"


@cache
def _width(line: str) -> float:
    font = FontProperties(family=families(), style="normal", weight="normal", size=FONT_SIZE)
    with warnings.catch_warnings(action="ignore"):  # of glyphs that no font has
        return text_to_path.get_text_width_height_descent(line, font, ismath=False)[0] / 72
