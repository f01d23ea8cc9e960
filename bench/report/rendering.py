"""Fill the templates, escaping every value for the format that the template's name ends in."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bench.report import escape
from bench.report.table import Table, csv, pages
from bench.store.files import write_whole

_ESCAPES: dict[str, Callable[[str], str]] = {".md": escape.markdown, ".tex": escape.latex}


def render(template: str, **values: object) -> str:
    return _environment(Path(template).suffix).get_template(template).render(values)


def write_text(path: Path, text: str) -> None:
    write_whole(path, text.encode())


def write_table(folder: Path, stem: str, table: Table, label: str) -> None:
    """`label` is what a paper refers to the table by; it must be a safe file stem too."""
    write_text(
        folder / f"{stem}.tex", render("table.tex", table=table, pages=pages, label=Markup(label))
    )
    write_text(folder / f"{stem}.csv", csv(table))


@cache
def _environment(suffix: str) -> Environment:
    def escaped(value: object) -> object:
        return value if isinstance(value, Markup) else _ESCAPES[suffix](str(value))

    environment = Environment(
        loader=PackageLoader("bench.report"),
        undefined=StrictUndefined,
        autoescape=suffix == ".html",
        finalize=escaped if suffix in _ESCAPES else None,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    if suffix == ".tex":  # braces and percent signs are LaTeX's own
        environment = environment.overlay("<%", "%>", "<<", ">>", "<#", "#>")
    environment.filters["fenced"] = escape.fenced
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment
