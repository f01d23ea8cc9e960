"""`docs/architecture.md` shows the way that a run really takes."""

import inspect
import re
from pathlib import Path

import bench
from bench.runner.api import run_suite

PACKAGE = Path(bench.__file__).parent
PAGE = (Path(__file__).parents[3] / "docs" / "architecture.md").read_text("utf-8")


def test_every_file_that_the_page_names_exists():
    names = re.findall(r"`([\w/]+\.py)`", PAGE)
    assert names
    assert [name for name in names if not (PACKAGE / name).is_file()] == []


def test_the_loop_makes_the_calls_of_the_page_in_its_order():
    steps = re.findall(r"^\| `(\w+)` \| `([\w/]+\.py)` \|", PAGE, re.MULTILINE)
    for call, file in steps:
        assert f"def {call}(" in (PACKAGE / file).read_text("utf-8")
    lines = inspect.getsource(run_suite).splitlines()
    places = [next(n for n, line in enumerate(lines) if f"{call}(" in line) for call, _ in steps]
    assert len(places) > 10
    assert places == sorted(places)
