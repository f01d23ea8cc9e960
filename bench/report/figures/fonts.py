"""The fonts of the figures: DejaVu Sans, which matplotlib ships, and a fallback for Chinese."""

import atexit
import logging
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from fontTools import subset  # type: ignore[import-untyped]
from matplotlib import get_data_path
from matplotlib.font_manager import FontEntry, fontManager

_LEAN = "DejaVu Sans for capsbench"
_COMMON = "".join(map(chr, range(0x20, 0x7F))) + "°±²×–−…←→✓✗“”"
_CJK_START = 0x2E80
# Only fonts with TrueType outlines can be embedded as Type 42, so they come first.
_TRUETYPE_CJK = ["Droid Sans Fallback", "WenQuanYi Zen Hei", "Microsoft YaHei", "Arial Unicode MS"]
_OTHER_CJK = ["Noto Sans CJK SC", "Noto Sans CJK JP", "Source Han Sans SC", "PingFang SC"]


def font_settings(text: str) -> dict[str, object]:
    """The rcParams that can set the scripts in `text`."""
    logging.getLogger("fontTools").setLevel(logging.ERROR)
    _register_lean_font()
    families = [_LEAN, "DejaVu Sans"]
    if any(ord(character) >= _CJK_START for character in text):
        installed = {font.name for font in fontManager.ttflist}
        families += [name for name in (*_TRUETYPE_CJK, *_OTHER_CJK) if name in installed][:1]
    return {"font.family": families, "pdf.fonttype": 3 if families[-1] in _OTHER_CJK else 42}


@cache
def _register_lean_font() -> None:
    """Cut DejaVu Sans down to the common characters, once.

    Each PDF embeds its own subset, and cutting that from the whole font would take a third of a
    report's time.
    """
    folder = TemporaryDirectory(prefix="capsbench-font-", ignore_cleanup_errors=True)
    atexit.register(folder.cleanup)
    path = str(Path(folder.name) / "lean.ttf")
    options = subset.Options(hinting=False, legacy_kern=True, glyph_names=True)
    options.drop_tables += ["GPOS", "GSUB", "GDEF", "MATH"]
    with subset.load_font(Path(get_data_path()) / "fonts/ttf/DejaVuSans.ttf", options) as font:
        cutter = subset.Subsetter(options)
        cutter.populate(text=_COMMON)
        cutter.subset(font)
        font.save(path)
    fontManager.ttflist.append(FontEntry(fname=path, name=_LEAN, weight=400, size="scalable"))
