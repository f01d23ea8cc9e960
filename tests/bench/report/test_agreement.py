"""In every format, the word beside a comparison agrees with its interval and with the answer."""

import csv
import re
from io import StringIO
from unittest.mock import patch

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from rich.console import Console

from bench.report.figures import claims as figures
from bench.report.index import Index
from bench.report.render import csv as csv_format
from bench.report.render import html, latex, markdown
from bench.report.render.page import ALL_FORMATS, Page
from bench.report.tables.answers import verdict_table
from bench.report.terminal import show_verdicts
from tests.bench.scoring.made_up import ACCURACY, SPREAD, answered, run_of, table

SHOWN = {"supported": "better", "refuted": "worse", "not-better": "not better"}
NUMBER = r"[-+]?\d+\.\d+"
WORD = "not better|better|worse|equivalent|inconclusive|invalid"
# The estimate, the interval, and then the first word that follows them
PRINTED = re.compile(rf"({NUMBER})(?: pt| points)?[^-+\d]+({NUMBER}) to ({NUMBER}).*?({WORD})")

# In steps of 0.001 points, often right at zero or at a margin, where rounding matters
near = st.builds(lambda at, off: at + off, st.sampled_from([-1000, 0, 1000]), st.integers(-9, 9))
gaps = st.one_of(near, st.integers(-3000, 3000), st.integers(-40_000, 40_000))
spreads = st.sampled_from([0, 1e-5, 1e-3, 0.004, 0.02, 0.4])  # the last gives a clipped interval
others = st.tuples(gaps, spreads, st.sampled_from(["rival", "rival", "gate", "control"]))


def word_for(estimate, low, high, margin, higher_is_better):
    """The table of docs/statistics.md."""
    if not higher_is_better:
        estimate, low, high = -estimate, -high, -low
    rows = {
        "equivalent": -margin < low and high < margin,
        "better": low > 0 and estimate >= margin,
        "worse": high < 0,
        "not better": high < margin or high <= 0,
    }
    return next((word for word, fits in rows.items() if fits), "inconclusive")


def plain(text):
    text = re.sub(r"\\ensuremath|\\textbf|[$*{}\\]", "", re.sub(r"</?[a-z][^>]*>", " ", text))
    return " ".join(text.replace("−", "-").split())


def printed(text):
    return [(*map(float, found[:3]), found[3]) for found in PRINTED.findall(plain(text))]


@pytest.mark.slow
@settings(max_examples=50)
@given(st.tuples(gaps, spreads), st.lists(others, max_size=3), st.booleans(), st.booleans())
@example((999, 1e-3), [(0, 0, "gate"), (30_000, 0.4, "control")], True, False)
@example((1000, 1e-5), [(1, 0, "gate"), (-1, 1e-5, "control")], False, False)
def test_no_word_disagrees_with_its_interval_or_its_answer(first, rest, higher, check_fails):
    metric = ACCURACY if higher else SPREAD
    entries = {f"m{i}": entry for i, entry in enumerate([(*first, "rival"), *rest])}
    tables = {name: table(0.5 - gap / 1e5, spread, 2) for name, (gap, spread, _) in entries.items()}
    claim = answered(
        {"ours": table(0.5, 0, 2), **tables, "known": table(0.5)},
        roles={name: role for name, (_, _, role) in entries.items()},
        checks=[("known", 0.9 if check_fails and rest else 0.1, None)],
        metric=metric,
    )
    run = run_of(claim)
    index = Index(run)
    (listed,) = index.claims
    found = listed.comparisons

    def expected(comparison, *figures, scale=1):
        word = word_for(*figures, comparison.margin * scale, higher)
        return "invalid" if claim.answer == "invalid" else word

    # As stored in verdicts.json
    words = [SHOWN.get(c.verdict, c.verdict) for c in found]
    assert words == [expected(c, c.estimate, c.low, c.high) for c in found]
    counted = {word for word, c in zip(words, found, strict=True) if c.role != "control"}
    assert (claim.answer == "yes") == (counted == {"better"})
    ruled_out = counted & {"worse", "not better", "equivalent"}
    assert (claim.answer in ("no", "negligible")) == bool(ruled_out)
    assert claim.answer != "negligible" or ruled_out == {"equivalent"}

    paper = verdict_table({"": index})
    page = Page("report", "", [paper], ALL_FORMATS)
    for text in (markdown.render(page), html.render(page, {}), latex.render(paper, "label")):
        rows = printed(text.partition("vs m")[2])
        assert [row[3] for row in rows] == words
        for c, (*figures_shown, word) in zip(found, rows, strict=True):
            assert word == expected(c, *figures_shown, scale=metric.scale)

    for c, row in zip(found, csv.DictReader(StringIO(csv_format.render(paper))), strict=True):
        ends = (float(row[key]) for key in ("estimate", "low", "high"))
        assert SHOWN.get(row["verdict"], row["verdict"]) == expected(c, *ends)

    with patch.object(figures, "dot_chart") as drawn:
        figures.forest(index)
    (plot,) = drawn.call_args.args[3]
    assert [row.word for row in plot.rows] == words

    console = Console(file=StringIO(), width=80)
    show_verdicts(console, run)
    text = plain(console.file.getvalue())
    if deciding := listed.deciding_comparison:
        ((*figures_shown, word),) = printed(text.partition("The difference is")[2])
        assert word == words[found.index(deciding)]
        assert word == expected(deciding, *figures_shown, scale=metric.scale)
    else:
        assert not re.search("better|worse|difference", text)
