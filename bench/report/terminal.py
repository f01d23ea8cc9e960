"""Print the end of a run in the terminal: what went wrong, and then the answers."""

from rich.console import Console
from rich.text import Text

from bench.report import caveats, overview
from bench.report.blocks import AnswerCard, Items, Paragraph, Terms
from bench.report.escape import one_line
from bench.report.index import Index
from bench.store.run_folder import Run

_WORDS = {"yes": "green", "no": "red", "negligible": "cyan", "invalid": "magenta"}
_STYLES = {"plain": "", "note": "dim", "warning": "yellow"}
_ASCII = str.maketrans(
    {"−": "-", "–": "-", "±": "+/-", "×": "x", "²": "2", "°": " deg", "ε": "eps"}
)


def show_verdicts(console: Console, run: Run) -> None:
    """Print a run's results. Long lists come first, so that the answers stay in view."""
    index = Index(run)
    console.print()
    for block in [
        Items("Warnings", caveats.warnings(index)),
        Items("Failed trials", caveats.failures(index)),
        *overview.answer_blocks(index),
        *overview.remarks(index),
        Paragraph(_clean_scores(index), "note"),
        Paragraph(caveats.smoke_warning(index.summary), "warning"),
    ]:
        _show(console, block)


def _show(console: Console, block: object) -> None:
    match block:
        case Paragraph(text, style) if text:
            _say(console, text, _STYLES[style])
        case Terms(entries):
            for term, meaning in entries:
                _say(console, f"{term}: {meaning}")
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


def _clean_scores(index: Index) -> str:
    """List each model's clean score in its first regime, or every arm's if there is no claim."""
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
