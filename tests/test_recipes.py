"""The cluster recipes and the Makefile, with stand-ins for the programs that they call."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from ruamel.yaml import YAML

needs_make = pytest.mark.skipif(not shutil.which("make"), reason="needs make")
ROOT = Path(__file__).parents[1]
SCRIPT = ROOT / "recipes" / "slurm.sh"
RECORD = f"""#!{sys.executable}
import json, os, sys
with open(sys.argv[0] + ".json", "w") as file:
    json.dump([sys.argv[1:], dict(os.environ)], file)
"""
STAND_INS = {
    "ray": RECORD,
    "scontrol": RECORD + "print('node1', 'node2', 'node3', sep=os.linesep)",
    # By its full path, so that the real Ray can never be reached.
    "srun": RECORD
    + "ray = os.path.join(os.path.dirname(sys.argv[0]), 'ray')\n"
    + "os.execv(ray, [ray, *sys.argv[sys.argv.index('ray') + 1 :]])",
}


def test_every_node_gets_the_token_its_resources_and_the_command(tmp_path):
    for name, text in STAND_INS.items():
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)
    job = {
        "JOB_NODELIST": "node[1-3]",
        "JOB_NUM_NODES": "3",
        "CPUS_ON_NODE": "64",
        "GPUS_ON_NODE": "4",
    }
    variables = {f"SLURM_{name}": value for name, value in job.items()}
    variables["PATH"] = f"{tmp_path}{os.pathsep}{os.defpath}"
    subprocess.run([SCRIPT, "my suite.yaml", "--profile", "paper"], env=variables, check=True)

    (hosts, _), (step, _), (ray, seen) = (
        json.loads((tmp_path / f"{name}.json").read_text()) for name in ("scontrol", "srun", "ray")
    )
    assert hosts == ["show", "hostnames", "node[1-3]"]
    assert {"--ntasks=3", "--cpus-per-task=64", "--export=ALL"} <= set(step)
    assert ray == [
        *("symmetric-run", "--address", "node1:6379", "--min-nodes", "3"),
        *("--num-cpus=64", "--num-gpus=4", "--"),
        *("bench", "run", "my suite.yaml", "--profile", "paper", "--address", "node1:6379"),
    ]
    assert (seen["RAY_AUTH_MODE"], len(seen["RAY_AUTH_TOKEN"])) == ("token", 64)


def test_slurm_reads_the_request_for_whole_nodes():
    """It stops reading directives at the first command."""
    header = SCRIPT.read_text().partition("set -e")[0].splitlines()
    assert all(line.startswith("#") for line in header)
    assert {"#!/bin/bash", "#SBATCH --exclusive"} <= set(header)
    assert not [line for line in header if "--cpus-per-task" in line]


def test_a_failed_ray_job_is_tried_again():
    assert YAML(typ="safe").load(SCRIPT.with_name("rayjob.yaml"))["spec"]["backoffLimit"] > 0


def make(folder, *arguments):
    (folder / "pyproject.toml").touch()
    command = ["make", "-f", ROOT / "Makefile", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


@needs_make
@pytest.mark.parametrize(("minor", "accepted"), [(9, False), (11, True), (14, True), (15, False)])
def test_make_refuses_a_python_that_ray_does_not_support(tmp_path, minor, accepted):
    python = tmp_path / "python"
    python.write_text(
        f"#!{sys.executable} -S\nimport sys\nsys.version_info = (3, {minor}, 0)\n"
        "exec(sys.argv[2]) if sys.argv[1] == '-c' else sys.exit('making the venv')\n"
    )
    python.chmod(0o755)
    said = make(tmp_path, "run", f"PYTHON={python}").stderr
    assert ("making the venv" in said) == accepted
    assert (f"3.11 to 3.14, but this is 3.{minor}." in said) != accepted


@needs_make
def test_make_finds_the_programs_of_a_windows_venv(tmp_path):
    commands = make(tmp_path, "--dry-run", "run", "OS=Windows_NT").stdout
    assert ".venv/Scripts/bench" in commands
    assert ".venv/bin" not in commands
