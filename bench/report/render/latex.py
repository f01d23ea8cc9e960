"""Render a table as booktabs floats."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from textwrap import wrap

from bench.report.blocks import Table, TableCell
from bench.report.escape import latex

_LINES_A_PAGE = 38
_LETTERS_A_LINE, _NARROWEST = 75, 16  # the line of a table, and a column of wrapped text
_COMMENT = r"% Written by capsbench. Needs \usepackage{booktabs}; with graphicx, it shrinks to fit."
_FLOAT = r"""
\begin{table}[tbp]
\centering\small
\setlength{\tabcolsep}{5pt}
\providecommand{\resizebox}[3]{#3}
%(caption)s
\smallskip
\sbox0{\begin{tabular}{@{}%(align)s@{}}
\toprule
%(header)s
%(body)s
\bottomrule
\end{tabular}}
\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi
\end{table}
"""


def render(table: Table, label: str) -> str:
    """Write a float for each page of the table. A paper refers to it as `tab:LABEL`."""
    caption = rf"\caption{{{latex(table.title)}. {latex(table.caption)}}}\label{{tab:{label}}}"
    text, parts = _COMMENT, {"align": table.align, "header": _line(map(latex, table.header))}
    for body in _pages(table):
        text += _FLOAT % (parts | {"caption": caption, "body": "\n".join(body)})
        caption = rf"\caption{{{latex(table.title)} (continued).}}"
    # Notes stay outside the floats, where a page can break among them.
    return text + "".join(
        rf"{{\footnotesize\noindent {latex(note)}\par}}" + "\n" for note in table.notes
    )


def _pages(table: Table) -> Iterator[list[str]]:
    """Cut the rows into parts that each fit a page, because a float can't break."""
    lines: list[str] = []
    widths = _widths(table)
    for heading, rows in table.groups:
        first, *others = [
            rf"\multicolumn{{{len(table.header)}}}{{@{{}}l}}{{\emph{{{latex(part)}}}}} \\"
            for part in _wrapped(heading, max(_LETTERS_A_LINE, sum(widths) + len(widths)))
        ] or [""]
        for place, row in enumerate(rows):
            if len(lines) >= _LINES_A_PAGE:
                yield lines
                lines = []
            if place == 0 or not lines:
                lines += [r"\midrule" + first, *others]
            lines += _row(row, widths)
    yield lines


def _widths(table: Table) -> list[int]:
    """Give each column its letters, narrowing the widest text so that the table shrinks less."""
    cells = [
        [max(c.text, c.note, key=len) for c in row] for _, rows in table.groups for row in rows
    ]
    widths = [max(map(len, column)) for column in zip(table.header, *cells, strict=True)]
    while sum(width + 2 for width in widths) > _LETTERS_A_LINE:
        texts = [n for n, side in enumerate(table.align) if side == "l" and widths[n] > _NARROWEST]
        if not texts:
            break
        widths[max(texts, key=widths.__getitem__)] -= 1
    return widths


def _wrapped(text: str, width: int) -> list[str]:
    return wrap(text, max(width, 1), break_long_words=False, break_on_hyphens=False)


def _row(row: list[TableCell], widths: list[int]) -> list[str]:
    texts, notes = [], []
    for cell, width in zip(row, widths, strict=True):
        parts = [*map(latex, _wrapped(cell.text, width) or [""])]
        texts.append([rf"\textbf{{{part}}}" for part in parts] if cell.bold else parts)
        notes.append([rf"{{\scriptsize {latex(part)}}}" for part in _wrapped(cell.note, width)])
    return [
        *map(_line, zip_longest(*texts, fillvalue="")),
        *(r"\noalign{\vskip-2pt}" + _line(line) for line in zip_longest(*notes, fillvalue="")),
    ]


def _line(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"
