"""Time this checkout against another, in turns: a smoke run, its rerun, and matrix capsules.

python -m benchmarks.against_checkout OTHER [ROUNDS]

Both run the other's `robustness.yaml`. A first round fills the kernels' caches, and is not counted.
"""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from bench.trial.devices import device_name

MATRIX_STEP = """
import timeit, torch
from bench.trial.process import computing, keep_freed_memory
from bench_models import Batch
from bench_models.matrix_capsules import MatrixCapsules
keep_freed_memory()
with computing(1):
    model = MatrixCapsules((1, 32, 32), 10, size="compact")
    batch = Batch(torch.rand(32, 1, 32, 32), torch.eye(10)[torch.arange(32) % 10])
    print(min(timeit.repeat(lambda: model.loss(batch).backward(), number=1, repeat=8)))
"""


def seconds(checkout: Path, suite: Path) -> dict[str, float]:
    variables = os.environ | {"PYTHONPATH": f"{checkout}{os.pathsep}{checkout / 'models'}"}
    with TemporaryDirectory() as folder:

        def python(*arguments: str) -> bytes:
            return subprocess.check_output([sys.executable, *arguments], cwd=folder, env=variables)

        found = {}
        for name in ("smoke run", "rerun"):
            start = time.perf_counter()
            python("-m", "bench", "run", str(suite), "--profile", "smoke", "--device", "cpu")
            found[name] = time.perf_counter() - start
        return found | {"step of matrix capsules": float(python("-c", MATRIX_STEP))}


if __name__ == "__main__":
    ours, other = Path(__file__).resolve().parents[1], Path(sys.argv[1]).resolve()
    suite, count = other / "suites" / "robustness.yaml", int(sys.argv[2]) if sys.argv[2:] else 3
    rounds = [(seconds(ours, suite), seconds(other, suite)) for _ in range(1 + count)][1:]
    print(device_name(torch.device("cpu")))
    for name in rounds[0][0]:
        here, there = (statistics.median(pair[side][name] for pair in rounds) for side in (0, 1))
        ratios = sorted(own[name] / theirs[name] for own, theirs in rounds)
        print(
            f"{name}: {here:.3g} s against {there:.3g}, {statistics.median(ratios):.2f} "
            f"of the time ({ratios[0]:.2f} to {ratios[-1]:.2f})"
        )
