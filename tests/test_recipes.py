"""The SLURM script, with stand-ins that only record what they are given."""

import json
import os
import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[1] / "recipes" / "slurm.sh"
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
        "CPUS_PER_TASK": "8",
        "GPUS_ON_NODE": "4",
    }
    variables = {f"SLURM_{name}": value for name, value in job.items()}
    variables["PATH"] = f"{tmp_path}{os.pathsep}{os.defpath}"
    subprocess.run([SCRIPT, "my suite.yaml", "--profile", "paper"], env=variables, check=True)

    (hosts, _), (step, _), (ray, seen) = (
        json.loads((tmp_path / f"{name}.json").read_text()) for name in ("scontrol", "srun", "ray")
    )
    assert hosts == ["show", "hostnames", "node[1-3]"]
    assert {"--ntasks=3", "--cpus-per-task=8", "--export=ALL"} <= set(step)
    assert ray == [
        *("symmetric-run", "--address", "node1:6379", "--min-nodes", "3"),
        *("--num-cpus=8", "--num-gpus=4", "--"),
        *("bench", "run", "my suite.yaml", "--profile", "paper", "--address", "node1:6379"),
    ]
    assert (seen["RAY_AUTH_MODE"], len(seen["RAY_AUTH_TOKEN"])) == ("token", 64)


def test_slurm_reads_the_request_for_whole_nodes():
    """It stops reading directives at the first command."""
    header = SCRIPT.read_text().partition("set -e")[0].splitlines()
    assert all(line.startswith("#") for line in header)
    assert {"#!/bin/bash", "#SBATCH --exclusive", "#SBATCH --cpus-per-task=8"} <= set(header)
