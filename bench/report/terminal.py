"""The close of a run in the terminal: what went wrong, then the answers."""

from rich.console import Console
from rich.text import Text

from bench.report import caveats, comparisons, rankings
from bench.report.escape import one_line
from bench.report.index import Index
from bench.store.answers import Answer
from bench.store.run_folder import Run

_STYLES = {"yes": "bold green", "no": "bold red", "negligible": "bold cyan"}
_ASCII = str.maketrans({"−": "-", "–": "-", "±": "+/-", "×": "x", "²": "2", "°": " deg"})


def show_answer(console: Console, answer: Answer) -> None:
    _say(console, ": ".join(filter(None, [answer.id, answer.says])), "bold")
    sentence = _text(console, answer.sentence)
    sentence.stylize(_STYLES.get(answer.answer, "bold yellow"), 0, len(answer.answer))
    _wrap(console, sentence, 2)
    if answer.advice:
        _say(console, answer.advice, indent=2)
    if answer.command:  # on one line however long, so that it can be copied
        console.print(_text(console, f"    {answer.command}", "cyan"), soft_wrap=True)
    for caveat in answer.caveats:
        _say(console, caveat, "dim", indent=2)


def show_verdicts(console: Console, run: Run) -> None:
    """What may run long comes first, so that the answers are still in view at the end."""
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
    answers, shared = caveats.without_shared(run.answers)
    for answer in answers:
        console.print()
        show_answer(console, answer)
    for claim in [] if answers else comparisons.claim_results(index):
        console.print()
        _say(console, f"{claim.name}: {claim.says}", "bold")
        for c in claim.contrasts:
            figures = c.effect + (f" ({c.interval})" if c.interval else "")
            line = f"{c.word} {claim.opponent(c)}: {figures}"
            _say(console, "; ".join(filter(None, [line, c.remark, *c.verdict.caveats])), indent=2)
    console.print()
    for line in filter(None, [comparisons.in_place_of_answers(index), *shared]):
        _say(console, line)
    for family, sentence in rankings.leaders(index):
        _say(console, f"{family}: {sentence}")
    for line in [*index.summary.checks, *caveats.selection_warning(index)]:
        _say(console, line, "yellow")
    if scores := _clean_scores(index):
        _say(console, f"Clean {index.primary.noun}: {scores}.", "dim")
    if smoke := caveats.smoke_warning(index.summary):
        _say(console, smoke, "bold yellow")


def _clean_scores(index: Index) -> str:
    """Of each model in the first regime that it has, or of every arm where no claim is tested."""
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
    """Never read as markup, and printable in the console's encoding."""
    words = one_line(words)
    if console.options.ascii_only:
        words = words.translate(_ASCII).encode(console.encoding, "replace").decode(console.encoding)
    return Text(words, style, overflow="fold")
