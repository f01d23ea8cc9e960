"""Keep a table of answers between two markers in a README."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from bench.errors import BadInput
from bench.report import comparisons
from bench.report.caveats import smoke_warning
from bench.report.escape import markdown
from bench.report.index import Index
from bench.report.render.markdown import table_lines
from bench.report.scoreboard import run_links
from bench.store.run_folder import Run

START, END = "<!-- scoreboard -->", "<!-- /scoreboard -->"


def readme_with_scoreboard(readme: Path, runs: Mapping[Path, Run]) -> str:
    """Return the text of `readme` with a new table, which has a row for each answer.

    The order of the rows does not depend on the order of `runs`.
    """
    try:
        text = readme.read_bytes().decode()
    except (OSError, UnicodeDecodeError) as error:
        raise BadInput(f"{readme}: can't be read as UTF-8 text ({error}).") from None
    block = re.search(f"{START}(.*?){END}", text, re.DOTALL)
    if block is None:
        raise BadInput(f"{readme}: no scoreboard to rewrite. Add the lines {START} and {END}.")
    rows = _rows({folder: runs[folder] for folder in sorted(runs, key=Path.resolve)}, readme.parent)
    table = f"\n\n{table_lines(['Claim', 'Data', 'Answer', 'Evidence'], 'llll', rows)}\n\n"
    if "\r\n" in text:
        table = table.replace("\n", "\r\n")
    return text[: block.start(1)] + table + text[block.end(1) :]


def _rows(runs: Mapping[Path, Run], base: Path) -> Iterator[list[str]]:
    """Yield each answer's row. It has the whole sentence and every caveat, so nothing is hidden."""
    for index, (_, url) in zip(map(Index, runs.values()), run_links(runs, base), strict=True):
        for claim in index.answers:
            notes = " ".join([*claim.caveats, smoke_warning(index.summary)]).strip()
            yield [
                f"{markdown(comparisons.title(claim))} ({markdown(claim.id)})",
                markdown(claim.setting or index.nouns.capitalize()),
                f"[**{claim.answer.capitalize()}**]({url}report.md#{index.anchors[claim.id]})",
                markdown(claim.sentence) + (f" *{markdown(notes)}*" if notes else ""),
            ]
