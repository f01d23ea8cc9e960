"""A page of blocks, and the names of the files that it is written to."""

from dataclasses import dataclass
from functools import cached_property

from bench.report.blocks import (
    AnswerCard,
    AnswerList,
    Code,
    Heading,
    Items,
    Links,
    Paragraph,
    Table,
    Terms,
)
from bench.report.escape import file_stems
from bench.report.figures.chart import Chart
from bench.report.slider import Slider

Block = (
    Heading
    | Paragraph
    | Items
    | Terms
    | Code
    | Links
    | AnswerCard
    | AnswerList
    | Table
    | Chart
    | Slider
)

ALL_FORMATS = frozenset({"html", "md", "png", "pdf", "tex", "csv"})
MARKDOWN_ONLY = frozenset({"md", "png"})
_LINK_TEXTS = {"pdf": "PDF", "png": "PNG", "tex": "LaTeX", "csv": "CSV"}


@dataclass(frozen=True)
class Page:
    """A report or a scoreboard, before it is rendered."""

    name: str  # of its files, without the suffix
    title: str
    blocks: list[Block]
    formats: frozenset[str] = ALL_FORMATS
    table_folder: str = "tables/"
    label_prefix: str = ""  # a table's LaTeX label is this, followed by its name

    @cached_property
    def charts(self) -> dict[Chart, str]:
        """The stem of each figure's files."""
        figures = (b.figure if isinstance(b, AnswerCard) else b for b in self.blocks)
        charts = [figure for figure in figures if isinstance(figure, Chart)]
        return dict(zip(charts, file_stems([chart.name for chart in charts]), strict=True))

    @cached_property
    def tables(self) -> dict[Table, str]:
        """The stem of each table's files."""
        tables = [block for block in self.blocks if isinstance(block, Table)]
        return dict(zip(tables, file_stems([table.name for table in tables]), strict=True))

    def exports(self, block: Chart | Table) -> dict[str, str]:
        """Return the paths of a block's files, by the text of their links."""
        if isinstance(block, Chart):
            stem, suffixes = f"figures/{self.charts[block]}", ["pdf", "png"]
        else:
            stem, suffixes = self.table_folder + self.tables[block], ["tex", "csv"]
        return {_LINK_TEXTS[s]: f"{stem}.{s}" for s in suffixes if s in self.formats}
