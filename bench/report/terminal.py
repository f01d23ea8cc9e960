"""Print the end of a run in the terminal: what went wrong, the leaderboard and the answers."""

from rich import box
from rich import table as grid
from rich.console import Console
from rich.text import Text

from bench.report import caveats, overview, rankings
from bench.report.blocks import AnswerCard, Items, Paragraph, Table, TableCell, Terms
from bench.report.escape import one_line
from bench.report.index import CLEAN, Index
from bench.report.render.page import Block
from bench.store.run_folder import Run

_WORDS = {"yes": "green", "no": "red", "negligible": "cyan", "invalid": "magenta"}
_STYLES = {"plain": "", "note": "dim", "warning": "yellow"}
_SHORT = {"Place": "#", "Parameters": "Params"}  # so that four scores fit in 80 columns
_ASCII = str.maketrans(
    {"−": "-", "–": "-", "±": "+/-", "×": "x", "²": "2", "°": " deg", "ε": "eps"}
)


def show_verdicts(console: Console, run: Run) -> None:
    """Print a run's results."""
    console.print()
    for block in closing_blocks(Index(run)):
        _show(console, block)


def closing_blocks(index: Index) -> list[Block]:
    """List what a run says at its end. Long lists come first, so that the answers stay in view."""
    return [
        Items("Warnings", caveats.warnings(index)),
        Items("Failed trials", caveats.failures(index)),
        rankings.leader_table(index),
        *overview.answer_blocks(index),
        *overview.remarks(index),
        Paragraph(_clean_scores(index), "note"),
        Paragraph(caveats.smoke_warning(index.summary), "warning"),
    ]


def _show(console: Console, block: object) -> None:
    match block:
        case Paragraph(text, style) if text:
            _say(console, text, _STYLES[style])
        case Terms(entries):
            for term, meaning in entries:
                _say(console, f"{term}: {meaning}")
        case Table(rows=rows) if rows:
            _show_table(console, block)
        case Items(title, lines) if lines:
            _say(console, title, "bold")
            for line in lines:
                _say(console, line, indent=2)
            console.print()
        case AnswerCard(claim, word, says, sentence, notes, command):
            _say(console, claim if says == claim else f"{claim}: {says}", "bold")
            _say(console, sentence, indent=2, word=word)
            for note in notes:
                _say(console, note, "dim", indent=2)
            if command:  # on one line however long it is, so that it can be copied
                console.print(_text(console, f"    {command}", "cyan"), soft_wrap=True)
            console.print()


def _show_table(console: Console, table: Table) -> None:
    """Print a table, and never cut a number. On a narrow terminal, notes go below their cells."""
    unlimited = console.options.update_width(100_000)
    for narrow in (False, True):
        drawn = _drawn(console, table, narrow=narrow)
        drawn.width = console.measure(drawn, options=unlimited).maximum
        if drawn.width <= console.width or not console.is_terminal:
            break
    _say(console, table.title, "bold")
    console.print(drawn, crop=False)
    _say(console, table.caption, "dim")
    console.print()


def _drawn(console: Console, table: Table, *, narrow: bool) -> grid.Table:
    """Lay a table out, with one line for each row or, if `narrow`, two."""

    def cell_text(cell: TableCell) -> Text:
        parts = [_text(console, cell.text, "bold" if cell.bold else "")]
        if cell.note:
            note = cell.note.replace(" to ", "–") if narrow else f"({cell.note})"
            parts.append(_text(console, note, "dim"))
        return Text("\n" if narrow else " ").join(parts)

    drawn = grid.Table(box=box.SIMPLE_HEAD, show_edge=False, padding=0)
    for title, side in zip(table.header, table.align, strict=True):
        words = _SHORT.get(title, title).split() if narrow else title.split(", ")
        heading = Text("\n").join(_text(console, word, "") for word in words)
        drawn.add_column(heading, justify="left" if side == "l" else "right")
    for title, rows in table.groups:
        if title:
            drawn.add_row("", _text(console, title, "italic"))
        for row in rows:
            drawn.add_row(*map(cell_text, row))
    return drawn


def _clean_scores(index: Index) -> str:
    """List each model's clean score in its first regime, or every arm's if there is no claim."""
    ranked = {(ranking.condition, ranking.metric) for ranking in index.summary.rankings}
    if (CLEAN, index.primary.name) in ranked:  # the leaderboard has them
        return ""
    cells = [cell for arm in index.arms if (cell := index.clean(arm))]
    if index.claims:
        cells = [c for c in cells if c is next(o for o in cells if o.model == c.model)]
    metric = index.primary
    places = metric.decimals(cell.mean for cell in cells)
    scores = ", ".join(f"{index.label(c.arm)} {metric.value(c.mean, places)}" for c in cells)
    return f"Clean {metric.noun}: {scores}." if scores else ""


def _say(console: Console, words: str, style: str = "", indent: int = 0, word: str = "") -> None:
    """Print wrapped text. `word` is the answer that it starts with, which gets a colour."""
    text = _text(console, words, style)
    text.stylize(f"bold {_WORDS.get(word, 'yellow')}", 0, len(word))
    for line in text.wrap(console, max(console.width - indent, 10)):
        line.rstrip()
        console.print(Text(" " * indent) + line)


def _text(console: Console, words: str, style: str) -> Text:
    """Return text that is never read as markup, and that the console's encoding can print."""
    words = one_line(words)
    if console.options.ascii_only:
        words = words.translate(_ASCII).encode(console.encoding, "replace").decode(console.encoding)
    return Text(words, style, overflow="fold")
