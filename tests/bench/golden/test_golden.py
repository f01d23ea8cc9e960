"""Stored models are reused until a revision says otherwise, so the mathematics must not drift."""

import json
from importlib import import_module

import pytest

from bench.refs.builtins import BUILTINS
from bench.refs.revisions import CHANGES, TRAINING
from bench.trial.measure import all_measures
from bench_models import plain_path
from tests.bench.golden.cases import cases
from tests.bench.golden.record import FILE, differences, sketches

CASES, STORED = cases(), json.loads(FILE.read_text())
RECORD = "run `python -m tests.bench.golden.record`"


def changed(title):
    """On either path, since a kernel and the code that it stands in for are edited apart."""
    tuned = differences(STORED[title]["values"], sketches(CASES[title]))
    with plain_path():
        return tuned + differences(STORED[title]["values"], sketches(CASES[title]))


@pytest.mark.parametrize("title", CASES)
def test_a_builtin_computes_what_its_revision_did(title):
    case = CASES[title]
    assert title in STORED, f"a new case: {RECORD}"
    assert case.revisions() == STORED[title]["revisions"], f"a new revision: {RECORD}"
    assert not changed(title), (
        f"its mathematics changed. Add to bench/refs/revisions.py, and {RECORD}"
    )


@pytest.mark.parametrize(
    ("target", "value", "title"),
    [
        ("bench.trial.optimizers.WARM_UP", 0.3, "training"),
        ("bench_models.routing.em.VARIANCE_FLOOR", 1e-2, "em, 10 classes"),
        ("bench_models.routing.dynamic.squash", lambda s: s.tanh(), "capsnet, 10 classes"),
        ("bench.trial.measures.probes.DIMENSIONS", 15, "probes measure"),
    ],
)
def test_a_change_of_mathematics_is_noticed(monkeypatch, target, value, title):
    monkeypatch.setattr(target, value)
    assert changed(title)


def test_every_change_names_something_that_has_a_golden_case():
    targets = (target.partition(":") for kind in BUILTINS.values() for target in kind.values())
    known = {getattr(import_module(module), name).__name__ for module, _, name in targets}
    known |= {TRAINING, *(f"measure/{name}" for name in all_measures())}
    assert [change.names for change in CHANGES if not known & set(change.names)] == []
