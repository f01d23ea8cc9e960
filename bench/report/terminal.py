"""Print the end of a run in the terminal: what went wrong, and then the answers."""

from rich.console import Console
from rich.text import Text

from bench.report import caveats, comparisons, rankings
from bench.report.blocks import AnswerCard
from bench.report.escape import one_line
from bench.report.index import Index
from bench.store.run_folder import Run

_STYLES = {"yes": "green", "no": "red", "negligible": "cyan", "invalid": "magenta"}
_ASCII = str.maketrans(
    {"−": "-", "–": "-", "±": "+/-", "×": "x", "²": "2", "°": " deg", "ε": "eps"}
)


def show_verdicts(console: Console, run: Run) -> None:
    """Print a run's results. Long lists come first, so that the answers stay in view."""
    index = Index(run)
    for title, lines, style in [
        ("Warnings", caveats.warnings(index), "bold yellow"),
        ("Failed trials", caveats.failures(index), "bold red"),
    ]:
        if lines:
            console.print()
            _say(console, title, style)
        for line in lines:
            _say(console, line, indent=2)
    ids = (answer.id for answer in run.answers)
    for block in comparisons.answer_blocks(index):
        console.print()
        if isinstance(block, AnswerCard):
            _show_card(console, next(ids), block)
        else:
            _say(console, block.text)
    for claim in [] if run.answers else comparisons.claims(index):
        console.print()
        _say(console, f"{claim.id}: {claim.says}", "bold")
        for c in claim.comparisons:
            line = f"{comparisons.word(c)} {comparisons.opponent(index, claim, c)}"
            if interval := comparisons.interval(index, c):
                line += f": {comparisons.effect(index, c)} ({interval})"
            notes = filter(None, [comparisons.remark(claim, c), *c.caveats])
            _say(console, "; ".join([line, *notes]), indent=2)
    console.print()
    for family, sentence in rankings.leaders(index):
        _say(console, f"{family}: {sentence}")
    for line in [*comparisons.masking(index), *caveats.selection_warning(index)]:
        _say(console, line, "yellow")
    if scores := _clean_scores(index):
        _say(console, f"Clean {index.primary.noun}: {scores}.", "dim")
    if smoke := caveats.smoke_warning(index.summary):
        _say(console, smoke, "bold yellow")


def _show_card(console: Console, name: str, card: AnswerCard) -> None:
    _say(console, name if card.says == name else f"{name}: {card.says}", "bold")
    sentence = _text(console, card.sentence)
    sentence.stylize(f"bold {_STYLES.get(card.word, 'yellow')}", 0, len(card.word))
    _wrap(console, sentence, 2)
    for note in card.notes:
        _say(console, note, "dim", indent=2)
    if card.command:  # on one line however long it is, so that it can be copied
        console.print(_text(console, f"    {card.command}", "cyan"), soft_wrap=True)


def _clean_scores(index: Index) -> str:
    """List each model's clean score in its first regime, or every arm's if there is no claim."""
    cells = [cell for arm in index.arms if (cell := index.clean(arm))]
    if index.run.verdicts:
        cells = [c for c in cells if c is next(o for o in cells if o.model == c.model)]
    places = index.primary.decimals(cell.mean for cell in cells)
    return ", ".join(f"{index.label(c)} {index.primary.value(c.mean, places)}" for c in cells)


def _say(console: Console, words: str, style: str = "", indent: int = 0) -> None:
    _wrap(console, _text(console, words, style), indent)


def _wrap(console: Console, text: Text, indent: int) -> None:
    for line in text.wrap(console, max(console.width - indent, 10)):
        line.rstrip()
        console.print(Text(" " * indent) + line)


def _text(console: Console, words: str, style: str = "") -> Text:
    """Return text that is never read as markup, and that the console's encoding can print."""
    words = one_line(words)
    if console.options.ascii_only:
        words = words.translate(_ASCII).encode(console.encoding, "replace").decode(console.encoding)
    return Text(words, style, overflow="fold")
