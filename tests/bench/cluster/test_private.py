"""Runs on the private Ray that `bench run` starts for itself."""

import ipaddress
import json
import signal
from contextlib import suppress

import psutil
import pytest

from tests.bench.cluster.raylets import wait_until

pytestmark = [pytest.mark.ray, pytest.mark.slow]


def test_plugins_that_raise_die_and_hang_are_named_and_the_others_get_their_verdict(toy, run):
    for shadow in ("bench.py", "colorsys.py"):
        toy.write(shadow, "raise ImportError('the user has a file of this name')")
    faults = {"raise": "", "exit": "retries: 1", "hang": "time_limit: 2"}
    sets = [
        f"models.{f}={{use: 'models.py:Net', fault: {f}, resources: {{{r}}}}}"
        for f, r in faults.items()
    ]
    sets += ["seeds=1", "claims.noise.seeds=2"]  # each death costs the start of a new worker
    status, output = toy.bench("run", toy.suite, *(word for s in sets for word in ("--set", s)))
    assert status == 1, output
    assert "raise@plain seed 0 failed: KeyError: 'my own mistake'" in output
    assert "exit@plain seed 0 failed: its worker process died 2 times in a row" in output
    assert "hang@plain seed 0 failed: it ran past the time limit of 2 s" in output
    assert "raise@plain seed 0: its worker" not in output  # a fault in the user's code: no retry
    (claim,) = json.loads((toy.run_folder / "verdicts.json").read_text())["claims"]
    assert claim["verdict"] != "untested"
    assert "my own mistake" in (toy.run_folder / "report.html").read_text()
    run(out=toy.folder / "inline")
    assert toy.metrics() == toy.metrics(toy.folder / "inline")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_it_stays_on_loopback_and_a_signal_leaves_no_process_behind(toy, stop):
    pauses = "--set", "models.a.pause=60", "--set", "models.b.pause=60"
    # A shell's background job, such as pytest may be, starts with SIGINT ignored.
    driver = toy.start(
        "run", toy.suite, *pauses, preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL)
    )
    wait_until(lambda: (toy.folder / "steps.log").exists() or driver.poll() is not None)
    family = [psutil.Process(driver.pid), *psutil.Process(driver.pid).children(recursive=True)]
    addresses = set()
    for process in family:
        with suppress(psutil.NoSuchProcess):
            ends = (end for link in process.net_connections() for end in (link.laddr, link.raddr))
            addresses |= {end.ip.removeprefix("::ffff:") for end in ends if end}
    driver.send_signal(stop)
    output = driver.communicate(timeout=60)[0]
    assert {ipaddress.ip_address(address).is_loopback for address in addresses} == {True}
    assert (driver.returncode, "run the same command" in output) == (130, True), output
    wait_until(lambda: not any(map(alive, family)), seconds=20)


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_a_signal_while_ray_starts_leaves_no_process_behind(toy):
    driver = toy.start("run", toy.suite, "--set", "models.a.pause=60")
    family = set()

    def starting():
        family.update(psutil.Process(driver.pid).children(recursive=True))
        with suppress(psutil.NoSuchProcess):
            return any(process.name() == "raylet" for process in family if alive(process))

    wait_until(starting)
    driver.send_signal(signal.SIGTERM)
    output = driver.communicate(timeout=60)[0]
    assert (driver.returncode, "run the same command" in output) == (130, True), output
    wait_until(lambda: not any(map(alive, family)), seconds=20)
