"""Runs on a real Ray cluster: several raylets on loopback, with logical GPUs."""

from collections import Counter, defaultdict

import numpy as np
import psutil
import pytest

import bench
from bench.trial.devices import has_bf16
from tests.bench.cluster.raylets import raylets, wait_until
from tests.bench.toy import STEPS_AN_EPOCH

pytestmark = [pytest.mark.ray, pytest.mark.slow]


def flags(*sets):
    return [word for setting in sets for word in ("--set", setting)]


def test_three_nodes_with_one_killed_give_the_numbers_of_one_process(toy, run, tmp_path):
    # One node has another version of the project on its path. The driver's must be the one used.
    stale = tmp_path / "stale" / "bench"
    stale.mkdir(parents=True)
    (stale / "__init__.py").write_text("raise ImportError('a stale copy')")
    older = {"num_cpus": 1, "env_vars": {"PYTHONPATH": str(stale.parent)}}
    sets = "models.a.pause=0.15", "models.b.pause=0.15", "train.epochs=6"
    log = toy.folder / "steps.log"
    with raylets({"num_cpus": 0}, older, {"num_cpus": 1}) as cluster:
        victim = cluster.list_all_nodes()[-1]
        raylet = psutil.Process(victim.all_processes["raylet"][0].process.pid)
        driver = toy.start("run", toy.suite, "--address", cluster.address, *flags(*sets))

        def in_third_epoch():
            pids = [f'"pid": {child.pid}}}' for child in raylet.children(recursive=True)]
            text = log.read_text() if log.exists() else ""
            return driver.poll() is not None or sum(map(text.count, pids)) > 2.4 * STEPS_AN_EPOCH

        wait_until(in_third_epoch)
        cluster.remove_node(victim, allow_graceful=False)
        output = driver.communicate(timeout=300)[0]
    assert driver.returncode == 0, output
    assert "resuming after epoch" in output
    steps = Counter((step["name"], step["seed"]) for step in toy.steps())
    assert sorted(steps.values())[:3] == [6 * STEPS_AN_EPOCH] * 3
    assert max(steps.values()) < 8 * STEPS_AN_EPOCH
    run(sets[-1], out=tmp_path / "alone")
    assert toy.metrics() == toy.metrics(tmp_path / "alone")


@pytest.fixture(scope="module")
def four_gpus():
    with raylets({"num_cpus": 2, "num_gpus": 4}) as cluster:
        yield cluster.address


def test_eight_small_trials_land_two_on_each_of_four_gpus(toy, four_gpus):
    # Each waits for all the others, so none can take over the place of one that has finished.
    waiting = "self.misbehave()\n            while len(list(HERE.glob('*.here'))) < 8:\n"
    waiting += "                (HERE / f'{self.name}{self.seed}.here').touch(); time.sleep(0.1)"
    toy.write(
        "models.py", (toy.folder / "models.py").read_text().replace("self.misbehave()", waiting)
    )
    status, output = toy.bench("run", toy.suite, "--address", four_gpus, "--seeds", 4)
    assert status == 0, output
    trials = bench.load(toy.run_folder).run.summary.trials
    assert Counter(trial.training.gpus[0] for trial in trials) == dict.fromkeys("0123", 2)


def test_two_workers_hold_the_weights_of_one_and_out_of_memory_gets_a_larger_share(
    toy, run, four_gpus
):
    sets = (
        "seeds=1",
        "models.a.fault=memory",
        "models.a.resources.gpus=0.25",
        "models.b.train.workers=2",
    )
    status, output = toy.bench("run", toy.suite, "--address", four_gpus, *flags(*sets))
    assert status == 0, output
    assert "with 0.5 of a GPU" in output
    assert "with 1 of a GPU" in output
    rows = defaultdict(list)
    for step in toy.steps():
        rows[step["name"], step["pid"]].append(step["rows"])
    assert sorted((name, sizes[:5]) for (name, _), sizes in rows.items()) == [
        ("a", [16, 16, 16, 16, 1]),
        ("b", [8, 8, 8, 8, 1]),
        ("b", [8, 8, 8, 8, 1]),
    ]
    together = bench.load(toy.run_folder).model("b").state_dict()
    alone = run("seeds=1", out=toy.folder / "alone").model("b").state_dict()
    for name, weight in alone.items():
        np.testing.assert_allclose(together[name], weight, atol=1e-5)


def test_a_request_that_the_cluster_can_never_meet_is_refused_with_what_it_has(toy, four_gpus):
    # On the way, bf16 makes the driver ask the nodes for their hardware.
    sets = flags("resources.cpus=64", "train.precision=bf16")
    status, output = toy.bench("run", toy.suite, "--address", four_gpus, *sets)
    assert ("train in float32" in output) != has_bf16(gpus=True)
    assert status == 2
    assert "needs 64 CPUs" in output
    assert "have 2 CPUs and 4 GPUs" in output
