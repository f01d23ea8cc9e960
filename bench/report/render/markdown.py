"""Render a page as GitHub's Markdown."""

from collections.abc import Iterable

from bench.report import blocks
from bench.report.escape import fenced, markdown
from bench.report.figures.chart import Chart
from bench.report.render.page import Block, Page


def render(page: Page) -> str:
    """Write every block except the slider, with a blank line between paragraphs."""
    parts = [f"# {markdown(page.title)}"]
    parts += [part for block in page.blocks for part in _paragraphs(page, block) if part]
    return "\n\n".join(parts) + "\n"


def table_lines(header: list[str], align: str, rows: Iterable[list[str]]) -> str:
    """Write a table whose cells are already escaped."""
    rule = [":--" if side == "l" else "--:" for side in align]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])


def _paragraphs(page: Page, block: Block) -> list[str]:
    match block:
        case blocks.Heading(text, level):
            return [f"{'#' * level} {markdown(text)}"]
        case blocks.Paragraph(text, style) if text:
            return [f"> {markdown(text)}" if style == "warning" else markdown(text)]
        case blocks.Items(title, lines) if lines:
            return [f"### {markdown(title)}", "\n".join(f"- {markdown(line)}" for line in lines)]
        case blocks.Terms(entries):
            return ["\n".join(f"- **{markdown(t)}**: {markdown(text)}" for t, text in entries)]
        case blocks.Code(text, title):
            return [markdown(title), fenced(text)]
        case blocks.Links(targets):
            return [_links(targets)]
        case blocks.AnswerCard():
            return _card(page, block)
        case blocks.AnswerList(lines):
            return [
                "\n".join(
                    f"- **{word.capitalize()}** · {_links([(says, url)])} {markdown(evidence)}"
                    for word, says, evidence, url in lines
                )
            ]
        case blocks.Table():
            caption = f"{markdown(block.caption)} {_links(page.exports(block).items())}".strip()
            return [
                f"#### {markdown(block.title)}",
                _table(block),
                caption,
                *map(markdown, block.notes),
            ]
        case Chart():
            files = page.exports(block)
            image = f"![{markdown(block.title)}]({files.pop('PNG')})"
            return [image, f"{markdown(block.caption)} {_links(files.items())}".strip()]
    return []


def _card(page: Page, card: blocks.AnswerCard) -> list[str]:
    scope = f" ({markdown(card.scope)})" if card.scope else ""
    return [
        f'<a id="{card.anchor}"></a>',
        f"### {card.word.capitalize()} · “{markdown(card.says)}”{scope}",
        markdown(card.sentence),
        f"*{markdown(' '.join(card.notes))}*" if card.notes else "",
        fenced(card.command) if card.command else "",
        *(_paragraphs(page, card.figure) if card.figure else []),
    ]


def _links(targets: Iterable[tuple[str, str]]) -> str:
    return " · ".join(
        f"[{markdown(text)}]({url.replace(blocks.PAGE, '.md')})" for text, url in targets
    )


def _table(table: blocks.Table) -> str:
    lines = []
    for heading, rows in table.groups:
        if heading:
            lines.append([f"**{markdown(heading)}**", *[""] * (len(table.header) - 1)])
        lines += [[_cell(cell) for cell in row] for row in rows]
    return table_lines([markdown(title) for title in table.header], table.align, lines)


def _cell(cell: blocks.TableCell) -> str:
    text = f"**{markdown(cell.text)}**" if cell.bold and cell.text else markdown(cell.text)
    return f"{text} ({markdown(cell.note)})" if cell.note else text
