"""Draw a page's charts side by side, in forks of this process."""

import multiprocessing
import os
import signal
import sys
import warnings
from collections.abc import Collection, Sequence
from concurrent.futures import ProcessPoolExecutor
from threading import Thread, active_count

from bench.cores import usable_cores
from bench.report.figures import export
from bench.report.figures.chart import Chart

MOST_PROCESSES = 8
_inherited: list[Chart] = []  # in a fork. A chart may hold functions, which can't be pickled


def draw_all(charts: Sequence[Chart], formats: Collection[str]) -> dict[Chart, export.Drawn]:
    """Draw each chart, side by side where that is safe."""
    processes = min(usable_cores(), len(charts), MOST_PROCESSES)
    if processes < 2 or not _may_fork():
        return {chart: export.draw(chart, formats) for chart in charts}
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), _start, (charts,))
    largest_first = sorted(range(len(charts)), key=lambda index: -len(charts[index].panels))
    try:
        with warnings.catch_warnings(action="ignore"):  # of threads, which a fork lacks
            drawn = {index: pool.submit(_draw, index, formats) for index in largest_first}
        return {chart: drawn[index].result() for index, chart in enumerate(charts)}
    finally:
        pool.shutdown(cancel_futures=True)


def _may_fork() -> bool:
    """Another thread could hold matplotlib's lock, and a pool's worker may have no child."""
    alone = active_count() == 1 and not multiprocessing.current_process().daemon
    return alone and sys.platform == "linux"


def _start(charts: Sequence[Chart]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _inherited[:] = charts
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """End if the parent is killed. An orphan would wait for ever, holding its locks."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _draw(index: int, formats: Collection[str]) -> export.Drawn:
    return export.draw(_inherited[index], formats)
