"""Render a table as booktabs floats."""

from collections.abc import Iterable, Iterator

from bench.report.blocks import Table, TableCell
from bench.report.escape import latex

_LINES_A_PAGE = 38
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
    for heading, rows in table.groups:
        opening = r"\midrule"
        if heading:
            opening += (
                rf"\multicolumn{{{len(table.header)}}}{{@{{}}l}}{{\emph{{{latex(heading)}}}}} \\"
            )
        for place, row in enumerate(rows):
            if len(lines) >= _LINES_A_PAGE:
                yield lines
                lines = []
            if place == 0 or not lines:
                lines.append(opening)
            lines += _row(row)
    yield lines


def _row(row: list[TableCell]) -> list[str]:
    lines = [_line(rf"\textbf{{{latex(c.text)}}}" if c.bold else latex(c.text) for c in row)]
    if any(cell.note for cell in row):
        notes = _line(rf"{{\scriptsize {latex(cell.note)}}}" for cell in row)
        lines.append(r"\noalign{\vskip-2pt}" + notes)
    return lines


def _line(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"
