import os
import random
import string
import subprocess

import pytest

from bench.report.blocks import Table, TableCell
from bench.report.index import Index
from bench.report.render.latex import render
from bench.report.tables.answers import verdict_table
from tests.bench.report.synthetic import NASTY, verdict, with_claims

pytestmark = pytest.mark.slow


@pytest.fixture
def typeset(program, tmp_path):
    """Compile tables in a bare article, and return the log."""

    def run(tables, packages):
        body = "".join(table.read_text("utf-8") + "\\clearpage\n" for table in tables)
        start = rf"\documentclass{{article}}\usepackage{{{packages}}}\begin{{document}}"
        (tmp_path / "paper.tex").write_text(f"{start}\n{body}\\end{{document}}\n", "utf-8")
        done = subprocess.run(
            [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "paper.tex"],
            cwd=tmp_path,
            env=os.environ | {"TEXMFVAR": str(tmp_path)},
            capture_output=True,
            errors="replace",
        )
        assert done.returncode == 0, done.stdout[-2000:]
        return done.stdout

    return run


def test_every_table_of_a_report_compiles_with_booktabs_alone(awkward_report, typeset):
    tables = sorted((awkward_report / "tables").glob("*.tex"))
    assert {"verdicts.tex", "models.tex", "published.tex"} <= {table.name for table in tables}
    assert "multiply defined" not in typeset(tables, "booktabs")
    models = (awkward_report / "tables/models.tex").read_text("utf-8")
    assert r"\textless{}b\textgreater{}R\&D\_50\%\textless{}/b\textgreater{} & 3 &" in models


def test_many_footnotes_do_not_overrun_a_page(tmp_path, typeset):
    verdicts = [verdict(id=f"v{n}", caveats=[f"Caveat {n}. " + "More. " * 60]) for n in range(18)]
    table = verdict_table({"": Index(with_claims(verdicts))})
    (tmp_path / "notes.tex").write_text(text := render(table, "notes"), "utf-8")
    assert "Caveat 17." in text
    assert "Float too large" not in typeset([tmp_path / "notes.tex"], "booktabs,graphicx")


def test_long_text_wraps_in_its_column_so_that_the_table_need_not_shrink(tmp_path, typeset):
    words = [f"word{n}" for n in range(30)]
    rows = [(" ".join(words), ["name", " ".join(words), "0.5"])] * 20
    text = render(Table("t", "T", "", ["A", "B", "C"], "llr", rows, []), "wrapped")
    (tmp_path / "wrapped.tex").write_text(text, "utf-8")
    log = typeset([tmp_path / "wrapped.tex"], "booktabs")  # without graphicx, nothing shrinks
    assert "Overfull" not in log
    assert "Float too large" not in log
    assert text.count("word29") == 20 + text.count(r"\begin{table}")


def test_a_long_note_wraps_too_and_an_interval_under_a_number_stays_whole(tmp_path, typeset):
    cells = [TableCell("open", "a long note " * 15), TableCell("0.5", "0.41 to 0.59")]
    text = render(Table("t", "T", "", ["A", "B"], "lr", [("", cells)], []), "noted")
    (tmp_path / "noted.tex").write_text(text, "utf-8")
    assert "Overfull" not in typeset([tmp_path / "noted.tex"], "booktabs")
    assert (text.count("long"), text.count("0.41 to 0.59")) == (15, 1)


def test_a_long_wide_table_of_random_names_compiles_and_fits_its_pages(tmp_path, typeset):
    draw = random.Random(0)
    alphabet = [*string.printable, *NASTY, *"éçñßøΩε±×−²…😀", r"\fi", r"\\", "^^M"]

    def name():
        return "".join(draw.choices(alphabet, k=draw.randint(1, 6)))

    rows = [[TableCell(name(), name()) for _ in range(8)] for _ in range(60)]
    rows += [[TableCell(start + "2]")] * 8 for start in "[*"]
    rows += [[TableCell("1")] * 8] * 100
    header, heading = [name() for _ in range(8)], name()
    table = Table("t", "T", "&%", header, "l" * 8, [(heading, row) for row in rows], [])
    (tmp_path / "random.tex").write_text(render(table, "random"), "utf-8")
    log = typeset([tmp_path / "random.tex"], "booktabs,graphicx")
    assert "Float too large" not in log
    assert "Overfull" not in log
    assert render(table, "random").count(" & ".join("1" * 8)) == 100
