"""A dry run has one time budget, and says what it could not time."""

from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from bench.runner import pace, preview
from bench.runner.apart import NoResult
from bench.runner.pace import Pace, nearest_pace, paces
from bench.suite.file import open_suite


@pytest.fixture
def arms(toy):
    """Two models in three regimes, listed model by model."""
    sets = [f"regimes.{name}={{train: {{epochs: {len(name)}}}}}" for name in ("long", "longer")]
    return sorted(toy.plan(open_suite(toy.suite, None, sets)).arms.values(), key=lambda a: a.model)


@pytest.mark.parametrize("needed", [1, 20, 1000])
def test_timing_ends_by_the_deadline_and_names_every_arm_that_it_missed(arms, monkeypatch, needed):
    clock, said = SimpleNamespace(now=0), []

    class Slow(nullcontext):
        is_running = True

        def call(self, seconds, function, *arguments):
            clock.now += min(needed, seconds or 0)
            if seconds and needed > seconds:
                raise NoResult
            return Pace(1, 1, 1)

    monkeypatch.setattr(pace, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(pace, "Apart", lambda fresh: Slow(Slow()))
    timed, _ = paces(arms, said.append, 60)
    assert clock.now <= 60
    assert [arm.model for arm in timed][:2] == ([] if needed > 60 else ["a", "b"])
    for arm in arms:
        named = f"{arm.model}@{arm.regime}" in " ".join(said).replace(",", " ").split()
        assert named != (arm in timed)


def test_an_arm_that_was_not_timed_counts_as_its_model_or_else_as_the_slowest(arms):
    first, second, *_, other = arms
    assert nearest_pace(second, {first: Pace(1), other: Pace(5)}) == Pace(1)
    assert nearest_pace(other, {first: Pace(1), second: Pace(2)}) == Pace(2)


def test_with_no_time_left_the_estimate_is_unknown(toy, monkeypatch):
    monkeypatch.setattr(preview, "BUDGET", 0)
    settings, display = toy.settings()
    preview.preview(open_suite(toy.suite), settings, display, force=False)
    output = display.console.file.getvalue()
    assert "Estimated time: unknown" in output
    assert "a@plain, b@plain" in output
