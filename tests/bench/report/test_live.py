from io import StringIO

from rich.console import Console

from bench.report import live


def test_the_time_left_leaves_out_the_wait_for_the_first_step(monkeypatch):
    clock, printed = [1000.0], StringIO()
    monkeypatch.setattr(live.time, "monotonic", lambda: clock[0])
    display = live.Display(Console(file=printed))
    with display.running(total=4, effort=4):
        display.update("a", 1, 0, "starting", None)
        clock[0] += 40
        display.update("a", 1, 0.001, "epoch 1/3", None)
        clock[0] += 10
        display.finish("a", 1)
    assert printed.getvalue().splitlines() == [
        "a: epoch 1/3; estimating the time left",
        "[1/4] a done; about 0:00:30 left",
    ]
