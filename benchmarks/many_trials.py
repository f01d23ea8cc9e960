"""Measure the time and the driver's peak memory for 100 trivial trials, and for 1,000.

python -m benchmarks.many_trials
"""

import time
from pathlib import Path
from subprocess import DEVNULL
from tempfile import TemporaryDirectory

import psutil

from tests.bench.toy import Toy


def measure(trials: int) -> tuple[float, float]:
    with TemporaryDirectory() as folder:
        toy, start, peak = Toy(Path(folder)), time.perf_counter(), 0
        arguments = "--seeds", trials // 2, "--set", "train.epochs=1"
        driver = toy.start("run", toy.suite, *arguments, stdout=DEVNULL)
        while driver.poll() is None:
            peak = max(peak, psutil.Process(driver.pid).memory_info().rss)
            time.sleep(0.2)
        if driver.returncode or len(toy.trained()) != trials:
            raise SystemExit(f"The run of {trials} trials did not finish.")
        return time.perf_counter() - start, peak / 2**20


if __name__ == "__main__":
    for count in (100, 1000):
        seconds, megabytes = measure(count)
        print(f"{count:5} trials: {seconds:.0f} s, and {megabytes:.0f} MB in the driver at most")
