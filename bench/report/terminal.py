"""The close of a run in the terminal: verdicts, clean accuracy, rankings, and what went wrong."""

from collections.abc import Iterator

from rich import box
from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from bench.report import caveats, comparisons
from bench.report.answer_tables import published_table, ranking_table
from bench.report.comparisons import ClaimResult
from bench.report.escape import one_line
from bench.report.index import ArmKey, Index
from bench.report.table import Table as Results
from bench.store.metrics import MISSING
from bench.store.run_folder import Run
from bench.store.summary import Verdict

_STYLES = {"supported": "bold green", "refuted": "bold red", "equivalent": "bold cyan"}
_ASCII = str.maketrans({"−": "-", "–": "-", "±": "+/-", "×": "x", "²": "2"})
_CLEAN_TITLE = "Clean accuracy"
_BESIDE_NAMES = 44  # columns for a verdict, and an effect with its interval


def show_verdicts(console: Console, run: Run) -> None:
    for block in _Closing(console, Index(run)).blocks():
        console.print()
        console.print(block)


class _Closing:
    def __init__(self, console: Console, index: Index) -> None:
        self.console, self.index, self.claims = console, index, comparisons.claim_results(index)
        pairs = [cell_len(c.opponent(f)) + 1 for c in self.claims for f in c.contrasts]
        self.names = max(min(max(pairs, default=0), console.width - _BESIDE_NAMES), 12)

    def blocks(self) -> Iterator[RenderableType]:
        index, summary = self.index, self.index.summary
        if summary.cells:
            yield from self.clean_accuracy()
        yield from (self.table(ranking_table(index, r)) for r in summary.rankings if r.ranks)
        if summary.published:
            yield self.table(published_table(index))
        yield from map(self.claim, self.claims)
        yield self.text(comparisons.headline(index), "bold")
        if any(verdict.estimate is not None for verdict in index.run.verdicts):
            key = "Differences are model minus baseline (95% interval); pt is percentage points."
            yield self.text(key, "dim")
        if warnings := caveats.warnings(index):
            yield self.notes("Warnings", warnings, "bold yellow")
        if failures := caveats.failures(index):
            yield self.notes("Failed trials", failures, "bold red")
        if smoke := caveats.smoke_warning(summary):
            yield self.text(smoke, "bold yellow")

    def text(self, words: str, style: str = "") -> Text:
        """Never read as markup, and printable in the console's encoding."""
        words = one_line(words)
        if self.console.options.ascii_only:
            encoding = self.console.encoding
            words = words.translate(_ASCII).encode(encoding, "replace").decode(encoding)
        return Text(words, style, overflow="fold")

    def claim(self, claim: ClaimResult) -> Group:
        lines: list[RenderableType] = [
            self.text(f"Claim: {claim.says}", "bold"),
            self.text(f"{claim.name}: {claim.brief}", "dim"),
        ]
        for contrast in claim.contrasts:
            verdict = contrast.verdict
            row = Table.grid(Column(width=16), Column(width=self.names + 1), Column())
            row.add_row(
                self.text(f"  {verdict.verdict}", _STYLES.get(verdict.verdict, "yellow")),
                self.text(claim.opponent(contrast)),
                self.text(
                    contrast.effect + (f" ({contrast.interval})" if contrast.interval else "")
                ),
            )
            lines.append(row)
            if remarks := self.remarks(verdict):
                lines.append(Padding.indent(self.text(" ".join(remarks), "dim"), 16))
        return Group(*lines)

    def remarks(self, verdict: Verdict) -> list[str]:
        if verdict.verdict == "untested":
            return ["Too few seeds finished.", *verdict.caveats]
        if verdict.verdict != "inconclusive":
            return verdict.caveats
        seeds = verdict.seeds_needed
        more = f"about {seeds} seeds" if seeds else f"more test {self.index.nouns}"
        lost = ["Not significant after correction."] * comparisons.clear_of_zero(verdict)
        return [*lost, f"Needs {more}.", *verdict.caveats]

    def clean_accuracy(self) -> Iterator[Table]:
        index, accuracy = self.index, self.index.primary
        cells = {arm: index.clean(arm) for arm in index.arms}
        places = accuracy.decimals([cell.mean for cell in cells.values() if cell])

        def shown(arm: ArmKey) -> str:
            if cell := cells.get(arm):
                return accuracy.value(cell.mean, places)
            return "failed" if arm in cells and not index.trials[arm] else MISSING

        regimes = list(index.regimes)
        room = self.console.width - max(map(cell_len, [_CLEAN_TITLE, *index.models]))
        across = max(1, room // (max(map(cell_len, ["100.00%", *regimes])) + 3))
        for start in range(0, len(regimes), across):
            part = regimes[start : start + across]
            table = self.frame([_CLEAN_TITLE, *part], "l" + "r" * len(part))
            for model in index.models:
                if any(ArmKey(model, regime) in cells for regime in part):
                    row = [model, *(shown(ArmKey(model, regime)) for regime in part)]
                    table.add_row(*map(self.text, row))
            yield table

    def table(self, results: Results) -> Group:
        table = self.frame(results.header, results.align)
        for heading, rows in results.groups:
            if heading:
                table.add_row(self.text(heading, "dim"))
            for row in rows:
                table.add_row(*(self.text(entry.text) for entry in row))
        return Group(self.text(results.title, "bold"), table)

    def frame(self, header: list[str], align: str) -> Table:
        columns = (
            Column(self.text(title), justify="left" if side == "l" else "right", overflow="fold")
            for title, side in zip(header, align, strict=True)
        )
        return Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)

    def notes(self, title: str, lines: list[str], style: str) -> Group:
        return Group(self.text(title, style), *(Padding.indent(self.text(x), 2) for x in lines))
