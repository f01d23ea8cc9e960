"""The close of a run in the terminal: verdicts, clean accuracy, rankings, and what went wrong."""

from collections.abc import Iterator

from rich import box
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from bench.report import findings, method, wording
from bench.report.answer_tables import published_table, ranking_table
from bench.report.escape import one_line
from bench.report.findings import Claim
from bench.report.index import ACCURACY, Arm, Index
from bench.report.table import Table as Results
from bench.store.run_folder import Run

_STYLES = {"supported": "bold green", "refuted": "bold red", "equivalent": "bold cyan"}
_ASCII = str.maketrans({"−": "-", "–": "-", "±": "+/-", "×": "x", "²": "2"})
_REGIMES_ACROSS = 5


def show_verdicts(console: Console, run: Run) -> None:
    for block in _Closing(console, Index(run)).blocks():
        console.print()
        console.print(block)


class _Closing:
    def __init__(self, console: Console, index: Index) -> None:
        self.console, self.index = console, index

    def blocks(self) -> Iterator[RenderableType]:
        index, summary = self.index, self.index.summary
        if summary.cells:
            yield from self.clean_accuracy()
        yield from (self.table(ranking_table(index, r)) for r in summary.rankings if r.ranks)
        if summary.published:
            yield self.table(published_table(index))
        yield from map(self.claim, findings.claims(index))
        yield self.text(findings.headline(index), "bold")
        if any(verdict.estimate is not None for verdict in index.run.verdicts):
            key = "Differences are model minus baseline (95% interval); pt is percentage points."
            yield self.text(key, "dim")
        if warnings := method.warnings(index):
            yield self.notes("Warnings", warnings, "bold yellow")
        if failures := method.failures(index):
            yield self.notes("Failed trials", failures, "bold red")
        if smoke := method.smoke_warning(summary):
            yield self.text(smoke.replace(". It", ".\nIt"), "bold yellow", lines=True)

    def text(self, words: str, style: str = "", *, lines: bool = False) -> Text:
        """Never read as markup, and printable in the console's encoding."""
        words = words if lines else one_line(words)
        if self.console.options.ascii_only:
            encoding = self.console.encoding
            words = words.translate(_ASCII).encode(encoding, "replace").decode(encoding)
        return Text(words, style, overflow="fold")

    def claim(self, claim: Claim) -> Table:
        rows = Table.grid(
            Column(width=12), Column(ratio=1), Column(justify="right"), padding=(0, 2)
        )
        rows.expand = True
        for finding in claim.findings:
            verdict = finding.verdict
            effect = finding.effect + (f" ({finding.interval})" if finding.interval else "")
            words = self.text(f"{finding.model} vs {finding.baseline}")
            notes = list(verdict.caveats)
            if verdict.verdict == "inconclusive":
                more = f"more test {self.index.nouns}"
                notes.append(f"needs {f'{n} seeds' if (n := verdict.seeds_needed) else more}")
            if verdict.verdict == "untested":
                notes.append("too few seeds finished")
            for note in notes:
                words.append("\n").append(self.text(note, "dim"))
            ruling = self.text(verdict.verdict, _STYLES.get(verdict.verdict, "yellow"))
            rows.add_row(ruling, words, self.text(effect))
        lower = "" if claim.findings[0].verdict.higher_is_better else " (claimed lower)"
        block = Table.grid()
        block.width = min(self.console.width, 100)
        block.add_row(self.text(claim.says, "bold"))
        block.add_row(self.text(f"{claim.name}: {claim.measure}{lower}", "dim"))
        block.add_row(Padding(rows, (0, 0, 0, 2)))
        return block

    def clean_accuracy(self) -> Iterator[Table]:
        index, accuracy = self.index, self.index.metric(ACCURACY)
        cells = {arm: index.clean(arm) for arm in index.arms}
        places = wording.decimals(accuracy, [cell.mean for cell in cells.values() if cell])

        def shown(arm: Arm) -> str:
            if cell := cells.get(arm):
                return wording.value(accuracy, cell.mean, places)
            return "failed" if arm in cells and not index.trials[arm] else wording.MISSING

        regimes = list(index.regimes)
        for start in range(0, len(regimes), _REGIMES_ACROSS):
            part = regimes[start : start + _REGIMES_ACROSS]
            table = self.frame(["Clean accuracy", *part], "l" + "r" * len(part))
            for model in index.models:
                if any(Arm(model, regime) in cells for regime in part):
                    row = [model, *(shown(Arm(model, regime)) for regime in part)]
                    table.add_row(*map(self.text, row))
            yield table

    def table(self, results: Results) -> Table:
        table = self.frame(results.header, results.align)
        for heading, rows in results.groups:
            if heading:
                table.add_row(self.text(heading, "dim"))
            for row in rows:
                table.add_row(*(self.text(entry.text) for entry in row))
        block = Table.grid()
        block.add_row(self.text(results.title, "bold"))
        block.add_row(table)
        return block

    def frame(self, header: list[str], align: str) -> Table:
        columns = (
            Column(self.text(title), justify="left" if side == "l" else "right", overflow="fold")
            for title, side in zip(header, align, strict=True)
        )
        return Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)

    def notes(self, title: str, lines: list[str], style: str) -> Table:
        block = Table.grid()
        block.add_row(self.text(title, style))
        for line in lines:
            block.add_row(Padding(self.text(line), (0, 0, 0, 2)))
        return block
