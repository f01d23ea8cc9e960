import csv
import re
from io import StringIO

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bench.report import escape
from bench.report.blocks import Table
from bench.report.render.csv import render as render_csv
from tests.bench.report.synthetic import NASTY

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
pieces = st.sampled_from([*NASTY, *"\\`*_[]()<>|&$~#!-+=.:@'\" \n\t1a", "&amp;", "1. ", "\x1b[31m"])
names = st.lists(pieces | st.characters(codec="utf-8"), max_size=8).map("".join)
github = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def inline_texts(source):
    """The text of each run of inline Markdown, which must have no formatting."""
    texts = []
    for token in github.parse(source):
        if token.type == "inline":
            children = [child for child in token.children if child.content != "<wbr>"]
            assert all(child.type == "text" for child in children)
            texts.append("".join(child.content for child in children))
    return texts


@seeded
@given(names)
@example("1. first")
@example("a\\|b")
def test_a_name_stays_one_cell_of_plain_text_in_a_markdown_table(name):
    source = f"| a | b |\n|--|--|\n| {escape.markdown(name)} | end |"
    assert inline_texts(source)[2:] == [escape.one_line(name).strip(), "end"]


@seeded
@given(names.filter(lambda name: escape.one_line(name).strip()))
@example("1. first")
@example("---")
def test_a_name_at_the_start_of_a_line_opens_no_markdown_block(name):
    source = escape.markdown(name)
    assert github.parse(source)[0].type == "paragraph_open"
    assert inline_texts(source) == [escape.one_line(name).strip()]


@pytest.mark.parametrize(("name", "trigger"), [("$x$", r"(?<!\\)\$"), (":cat:", ":cat:")])
def test_githubs_maths_and_emoji_are_not_triggered(name, trigger):
    assert not re.search(trigger, escape.markdown(name))


@seeded
@given(names)
@example("```\nout")
def test_nothing_leaves_a_code_block(text):
    assert [token.type for token in github.parse(escape.fenced(text))] == ["fence"]


@seeded
@given(names)
def test_a_csv_cell_keeps_its_text_and_is_no_formula(name):
    table = Table("t", "", "", [], "", [], [{"name": name, "value": -0.25}])
    _, (cell, number) = csv.reader(StringIO(render_csv(table)))
    assert not cell.startswith(("=", "+", "-", "@", "\t", "\r"))
    assert escape.one_line(name) in (cell, cell.removeprefix("'"))
    assert number == "-0.25"


@seeded
@given(st.lists(names | st.sampled_from(["A", "a", "a 2", "a-2", "x" * 300]), max_size=6))
def test_file_stems_are_distinct_short_and_stay_in_their_folder(given_names):
    stems = escape.file_stems(given_names)
    assert len(set(stems)) == len(given_names)
    assert all(re.fullmatch("[a-z0-9][a-z0-9-]{0,99}", stem) for stem in stems)


def test_latex_is_escaped_as_a_person_would_write_it():
    assert escape.latex("R&D_50%") == r"R\&D\_50\%"
    assert escape.latex("café--x") == r"caf\'{e}-{}-x"
