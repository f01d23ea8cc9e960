"""Keep a user's names as text, in each format that would otherwise act on them."""

import re
import unicodedata
from itertools import groupby

_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&$~#]|^[-+=](?=[-= ]|$)|(?<=:)(?=[\w+-]+:)")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")

# Every replacement works in LaTeX's default font encoding, with no package. Those of
# pylatexenc do not: some need a package, and it leaves `|`, `[` and `*` as they are.
_LATEX = {character: "\\" + character for character in "&%#_{}"} | {
    "$": r"\textup{\char36}",  # `\$` brings in a bitmap font, which many venues refuse
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\texttt{\char18}",
    # After a row's end these would be read as its options.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "±": r"\ensuremath{\pm}",
    "×": r"\ensuremath{\times}",
    "−": r"\ensuremath{-}",
    "°": r"\ensuremath{^\circ}",
    "²": r"\textsuperscript{2}",
    "–": r"\textendash{}",
    "—": r"\textemdash{}",
    "…": r"\ldots{}",
    "\N{RIGHT SINGLE QUOTATION MARK}": "'",
    "ε": r"\ensuremath{\varepsilon}",
    "ß": r"\ss{}",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030c\u0327", "`'^~\"vc", strict=True))


def one_line(text: str) -> str:
    """Turn line breaks, terminal escapes and other control characters into spaces."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]", " ", text)


def markdown(text: str) -> str:
    """Escape a text for GitHub's Markdown, on one line."""
    # The empty match is inside `:name:`, which GitHub draws as an emoji unless a tag splits it.
    escaped = _MARKDOWN.sub(lambda m: "\\" + m[0] if m[0] else "<wbr>", one_line(text).strip())
    return _LIST_NUMBER.sub(r"\1\\\2", escaped)


def fenced(text: str) -> str:
    """Make a Markdown code block that nothing in `text` can close."""
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"


def latex(text: str) -> str:
    """Escape a text for LaTeX. A script that pdfLaTeX has no font for shows as code points."""
    parts = []
    for known, group in groupby(one_line(text), key=lambda c: _latex_letter(c) is not None):
        if known:
            parts += [_latex_letter(character) or "" for character in group]
        else:
            word = "".join(group)
            points = " ".join(f"U+{ord(character):04X}" for character in word)
            parts.append(rf"{{\ifdefined\Umathchar {word}\else[{points}]\fi}}")
    return re.sub(r"([-',])(?=\1)", r"\1{}", "".join(parts))  # no ligatures


def _latex_letter(character: str) -> str | None:
    if character.isascii() or character in _LATEX:
        return _LATEX.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return None


def file_stems(names: list[str]) -> list[str]:
    """Make distinct stems that are safe on any file system, in a URL and in `\\includegraphics`."""
    stems: list[str] = []
    for name in names:
        base = "-".join(re.findall("[a-z0-9]+", name.lower()))[:80].strip("-") or "unnamed"
        stem, copy = base, 1
        while stem in stems:
            copy += 1
            stem = f"{base}-{copy}"
        stems.append(stem)
    return stems
