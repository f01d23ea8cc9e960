"""Check that a run on three nodes survives ten SIGKILLs of its driver at random moments.

python -m benchmarks.killed_driver
"""

import random
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.bench.cluster.raylets import raylets, wait_until
from tests.bench.toy import STEPS_AN_EPOCH, Toy

KILLS, EPOCHS, SEEDS = 10, 6, 6


def main(toy: Toy) -> None:
    moments, log, taken = random.Random(0), toy.folder / "steps.log", Counter()
    run = ["run", toy.suite, "--seeds", SEEDS, "--set", f"train.epochs={EPOCHS}"]
    run += ["--set", "models.a.pause=0.1", "--set", "models.b.pause=0.1"]
    with raylets({"num_cpus": 0}, {"num_cpus": 1}, {"num_cpus": 1}) as cluster:
        for kill in range(KILLS):
            driver = toy.start(*run, "--address", cluster.address)
            wait_until(lambda driver=driver: log.exists() or driver.poll() is not None)
            time.sleep(moments.uniform(0, 2.5))
            if driver.poll() is not None:
                raise SystemExit(f"The run ended before kill {kill + 1}:\n{driver.stdout.read()}")
            driver.kill()
            driver.wait()
            time.sleep(2)  # for its workers to notice
            steps = toy.steps()
            taken.update((step["name"], step["seed"]) for step in steps)
            stored = len(list((toy.out / ".store" / "trained").rglob("*.safetensors")))
            print(f"kill {kill + 1}: after {len(steps)} steps, {stored} trials are trained")
        status, output = toy.bench(*run, "--address", cluster.address)
    last = toy.trained()
    undisturbed = toy.bench(*run, "--out", toy.folder / "undisturbed")[0]
    if status or undisturbed or toy.metrics() != toy.metrics(toy.folder / "undisturbed"):
        raise SystemExit(f"The numbers differ from an undisturbed run's.\n{output}")
    if len(last) != 2 * SEEDS - stored:
        raise SystemExit(f"{stored} trials were stored, but {len(last)} were trained at the end.")
    print(
        f"metrics.csv is identical. A trial needs {EPOCHS * STEPS_AN_EPOCH} steps, and the most "
        f"that one took over the ten killed runs was {max(taken.values())}."
    )


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Toy(Path(folder)))
