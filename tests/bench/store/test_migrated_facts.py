"""Definitions that formats 1 and 2 stored as text come back as data."""

import pytest

from bench.store.facts import ConditionInfo, ModelInfo
from bench.store.migrations import facts


def migrated(**parts):
    run = {"format": 2, "models": [], "regimes": [], "conditions": []} | parts
    facts.parse_definitions(run)
    return run


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("unchanged", {}),
        ("rotate", {"perturbation": {"use": "rotate"}}),
        ("by time of day", {"by": "time of day"}),
        (
            "those with site north, south and day up to 3",
            {"where": "site north, south and day up to 3"},
        ),
        (
            "Swapped [redrawn with scrambled: true]",
            {"about": "Swapped", "redrawn": {"scrambled": "true"}},
        ),
        (
            "pgd (through: both, steps: 20), made on the model of another seed",
            {
                "perturbation": {"use": "pgd", "options": {"through": "both", "steps": "20"}},
                "transfer": True,
            },
        ),
        (
            "another test set (path: b.npz), those with azimuth from 60 to 280, by elevation, "
            "net.py:dim, at level 0.5, each level in one direction",
            {
                "test_set": {"path": "b.npz"},
                "where": "azimuth from 60 to 280",
                "by": "elevation",
                "perturbation": {"use": "net.py:dim"},
                "strength": 0.5,
                "one_way": True,
            },
        ),
    ],
)
def test_a_condition_gets_its_parts_back(text, expected):
    common = {"name": "c", "level_label": "Level", "levels": [0]}
    (condition,) = migrated(conditions=[common | {"description": text}])["conditions"]
    assert ConditionInfo(**condition) == ConditionInfo(**common, **expected)


def test_a_regime_gets_its_steps_and_its_dataset_back():
    old = {
        "augmentation": "flip, mine.py:warp (a: 1, b: [2, 3]) up to 0.5",
        "dataset": {"name": "folder (path: my birds)"},
    }
    (regime,) = migrated(regimes=[old])["regimes"]
    assert regime["augmentation"] == [
        {"use": "flip", "options": {}},
        {"use": "mine.py:warp", "options": {"a": "1", "b": "[2, 3]"}, "level": "0.5"},
    ]
    assert regime["dataset"]["component"] == {"use": "folder", "options": {"path": "my birds"}}


def test_a_model_gets_the_suites_words_apart_from_its_definition():
    old = {"name": "m", "tuned": False, "reference": {}, "source": ""}
    (model,) = migrated(models=[old | {"description": "A CNN [cnn (size: tiny)]"}])["models"]
    assert (ModelInfo(**model).about, ModelInfo(**model).definition) == (
        "A CNN",
        "cnn (size: tiny)",
    )


def test_an_old_interval_is_clipped_to_what_its_metric_can_be():
    cell, rank = ({"metric": "a/b", "low": -1.2, "high": 1.1} for _ in range(2))
    run = {
        "format": 2,
        "metrics": [{"name": "a", "label": "A", "meaning": "", "lowest": 0, "highest": 1}],
        "cells": [cell],
        "rankings": [{"metric": "a", "ranks": [rank]}],
    }
    facts.add_ranges(run)
    assert [(r["low"], r["high"]) for r in (cell, rank)] == [(0, 1), (0, 1)]
