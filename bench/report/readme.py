"""Keep a table of answers between two markers in a README."""

import re
from collections.abc import Mapping, Sequence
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


def readme_with_scoreboard(
    readme: Path, runs: Mapping[Path, Run], only: Sequence[tuple[Path, str]] | None = None
) -> str:
    """Return the text of `readme` with a new table, which has a row for each answer.

    `only` chooses the rows and their order, by run folder and claim id. Without it, every answer
    is shown, in an order that does not depend on the order of `runs`.
    """
    try:
        text = readme.read_bytes().decode()
    except (OSError, UnicodeDecodeError) as error:
        raise BadInput(f"{readme}: can't be read as UTF-8 text ({error}).") from None
    block = re.search(f"{START}(.*?){END}", text, re.DOTALL)
    if block is None:
        raise BadInput(f"{readme}: no scoreboard to rewrite. Add the lines {START} and {END}.")
    rows = _rows({folder: runs[folder] for folder in sorted(runs, key=Path.resolve)}, readme.parent)
    for folder, claim in only or ():
        if (folder, claim) not in rows:
            raise BadInput(f"{folder}: has no answer to the claim {claim}.")
    shown = [rows[key] for key in (rows if only is None else only)]
    table = f"\n\n{table_lines(['Claim', 'Data', 'Answer', 'Evidence'], 'llll', shown)}\n\n"
    if "\r\n" in text:
        table = table.replace("\n", "\r\n")
    return text[: block.start(1)] + table + text[block.end(1) :]


def _rows(runs: Mapping[Path, Run], base: Path) -> dict[tuple[Path, str], list[str]]:
    """Make each answer's row. It has the whole sentence and every caveat, so nothing is hidden."""
    rows = {}
    for (folder, run), (_, url) in zip(runs.items(), run_links(runs, base), strict=True):
        index = Index(run)
        for claim in (claim for claim in comparisons.claims(index) if claim.answer):
            notes = " ".join([*claim.caveats, smoke_warning(run.summary)]).strip()
            rows[folder, claim.id] = [
                f"{markdown(comparisons.title(claim))} ({markdown(claim.id)})",
                markdown(claim.setting or index.nouns.capitalize()),
                f"[**{claim.answer.capitalize()}**]({url}report.md)",
                markdown(claim.sentence) + (f" *{markdown(notes)}*" if notes else ""),
            ]
    return rows
