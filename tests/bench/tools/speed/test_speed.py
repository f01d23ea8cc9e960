"""`bench speed`: a fair reference, correct arithmetic and clear errors. No test judges a time."""

import json
import sys

import pytest
import torch
from rich.console import Console

from bench.cli.speed import speed
from bench.errors import BadInput
from bench.tools.speed import timing
from bench.tools.speed.measure import tabulate
from bench.tools.speed.textbook import Textbook
from bench_models import Batch, CapsNet


@pytest.mark.slow
@pytest.mark.parametrize("size", ["tiny", "compact", "paper"])
def test_the_textbook_is_the_same_network(size):
    torch.manual_seed(0)
    tuned, textbook = CapsNet((1, 28, 28), 10, size=size), Textbook((1, 28, 28), 10, size)
    tuned.capsules[0].weight.data *= 5  # long votes, so that routing matters
    plain = [p for name, p in textbook.named_parameters() if name != "matrices"]
    plain.insert(4, textbook.matrices)
    for source, target in zip(tuned.parameters(), plain, strict=True):
        target.data = source.data.reshape(target.shape)
    batch = Batch(torch.rand(2, 1, 28, 28), torch.eye(10)[:2])
    torch.testing.assert_close(textbook.loss(batch), tuned.loss(batch), rtol=1e-4, atol=0)


def test_ratios_pair_the_two_sides_round_by_round():
    race = timing.Race.of(tuned=[1, 2, 4], textbook=[6, 8, 20], batch=16)
    assert race == timing.Race(tuned=8, textbook=2, ratio=5, low=4, high=6)


def test_steps_alternate_and_quick_ones_are_repeated(monkeypatch):
    calls = []
    monkeypatch.setattr(timing, "perf_counter", lambda: sum(calls))
    steps = [lambda: calls.append(0.125), lambda: calls.append(1)]
    assert timing.time_alternately(steps, 2, torch.device("cpu")) == [[0.125, 0.125], [1, 1]]
    assert calls[4:] == [0.125, 0.125, 1] * 2


@pytest.mark.slow
def test_the_command_prints_json_that_fills_the_table(capsys, monkeypatch):
    monkeypatch.setattr(timing, "SHORTEST", 1e-9)
    speed(size="tiny", batch=4, device="cpu", rounds=1, allocator="default", as_json=True)
    result = json.loads(capsys.readouterr().out)
    assert (result["canvas"], result["batch"], result["keep_memory"]) == (40, 4, False)
    for race in (result["training"], result["inference"]):
        assert race["ratio"] == pytest.approx(race["tuned"] / race["textbook"])
    if sys.platform != "win32":
        assert all(1e7 < peak < 1e10 for peak in result["peak_bytes"].values())
    Console(width=100).print(tabulate(result))
    assert f"{result['training']['tuned']:,.0f}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": "papr"}, "Did you mean 'paper'"),
        ({"batch": 0}, "--batch must be at least 1"),
        ({"allocator": "jemalloc"}, "keep, default"),
        ({"canvas": 8}, "at least 17×17"),
        ({"device": "cuda"}, "no GPU"),
    ],
)
def test_bad_options_name_the_way_out(options, message, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(BadInput, match=message):
        speed(**options)
