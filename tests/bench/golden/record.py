"""Store the golden values of new cases, and of those whose revision has risen. It leaves the rest.

python -m tests.bench.golden.record
"""

import json
from pathlib import Path

import numpy as np
import torch

from tests.bench.golden.cases import cases

FILE = Path(__file__).with_name("values.json")
TOLERANCE = 1e-3  # of an array's root mean square; a kernel that rounds differently is far inside


def sketch(value):
    """An array's size, its root mean square, and three fixed random projections of it."""
    if isinstance(value, str):
        return value
    flat = np.asarray(value.detach() if torch.is_tensor(value) else value, np.float64).ravel()
    flat = np.nan_to_num(flat, nan=-1)
    directions = np.random.RandomState(0).normal(size=(3, flat.size)) / np.sqrt(flat.size)
    figures = [np.sqrt(np.mean(flat**2)), *(directions @ flat)]
    return [flat.size, *(float(f"{figure:.6g}") for figure in figures)]


def sketches(case):
    return {name: sketch(value) for name, value in case.compute().items() if value is not None}


def differences(stored, now):
    """A value that is new, such as a new option's default, changes nothing that was stored."""

    def same(old, new):
        if isinstance(old, str) or not isinstance(new, list):
            return old == new
        return old[0] == new[0] and np.allclose(old[1:], new[1:], 0, TOLERANCE * old[1] + 1e-9)

    return [name for name, old in stored.items() if not same(old, now.get(name))]


def record():
    stored, kept = json.loads(FILE.read_text()) if FILE.exists() else {}, {}
    for title, case in cases().items():
        now = {"revisions": case.revisions(), "values": sketches(case)}
        if title in stored and stored[title]["revisions"] == now["revisions"]:
            now["values"] |= stored[title]["values"]
        else:
            print(f"recorded {title}")
        kept[title] = now
    lines = (f"{json.dumps(title)}: {json.dumps(entry)}" for title, entry in kept.items())
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    record()
