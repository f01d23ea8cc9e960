"""A project as a user would have it: their own data, plug-ins and suite, all very small."""

import json
import subprocess
import sys
from io import StringIO
from pathlib import Path

import numpy as np
from rich.console import Console

from bench.report.live import Display
from bench.runner.planning import plan_suite
from bench.runner.settings import read_settings
from bench.suite.read import read_suite

MODELS = """
import json, os, time
from pathlib import Path

import torch
from torch import nn

from utils import WIDTH

HERE = Path(__file__).parent


class Net(nn.Module):
    '''Logs each training step, and misbehaves on request.'''

    def __init__(self, image_shape, classes, *, name: str = "", fault: str = "", after: int = 0,
                 dropout: float = 0.1, pause: float = 0):
        super().__init__()
        self.name, self.fault, self.after, self.pause, self.steps = name, fault, after, pause, 0
        self.layers = nn.Sequential(
            nn.Flatten(), nn.Linear(image_shape[0] * image_shape[1] * image_shape[2], WIDTH),
            nn.ReLU(), nn.Dropout(dropout), nn.Linear(WIDTH, classes))
        self.seed = torch.initial_seed()

    def forward(self, images):
        if self.training and torch.is_grad_enabled() and not images.is_meta:
            self.steps += 1
            if self.steps > self.after and not (HERE / "mended").exists():
                self.misbehave()
            with (HERE / "steps.log").open("a") as log:
                entry = {"name": self.name, "seed": self.seed, "rows": len(images)}
                log.write(json.dumps(entry | {"pid": os.getpid()}) + "\\n")
            time.sleep(self.pause)
        return self.layers(images) * (float("nan") if self.fault == "nan" else 1)

    def misbehave(self):
        if self.fault == "raise":
            raise KeyError("my own mistake")
        if self.fault == "exit":
            os._exit(1)
        if self.fault == "hang":
            time.sleep(600)
        if self.fault == "interrupt":
            raise KeyboardInterrupt
        if self.fault == "memory":
            import ray
            if ray.get_runtime_context().get_assigned_resources()["GPU"] < 1:
                raise torch.OutOfMemoryError("CUDA out of memory")
"""

SUITE = """\
name: toy
dataset: {use: npz, path: bars.npz, validation: 15}
seeds: 2
train: {epochs: 3, batch_size: 16, lr: 0.03}
models:
  a: {use: "models.py:Net", name: a}
  b: {use: "models.py:Net", name: b, dropout: 0}
regimes:
  plain:
    augment: [{use: noise, level: 0.1}]
conditions:
  noisy: {use: noise, levels: [0.5, 1]}
claims:
  noise: {model: a, beats: b, under: noisy}
"""
STEPS_AN_EPOCH = 5  # of 65 images, so the last batch holds one


def bars(count, seed, shape=(8, 8), classes=3):
    """Class k has a bright row at 2k + 1."""
    random = np.random.default_rng(seed)
    labels = np.arange(count) % classes
    images = random.integers(0, 90, (count, *shape), dtype=np.uint8)
    images[np.arange(count), 2 * labels + 1] += 160
    return images, labels


class Toy:
    def __init__(self, folder):
        self.folder, self.out, self.suite = folder, folder / "results", folder / "toy.yaml"
        self.run_folder = self.out / "toy" / "quick"
        self.save_data()
        self.write("models.py", MODELS)
        self.write("utils.py", "WIDTH = 8\n")
        self.write("toy.yaml", SUITE)

    def save_data(self, shape=(8, 8)):
        (x_train, y_train), (x_test, y_test) = bars(80, 0, shape), bars(60, 1, shape)
        arrays = {"x_train": x_train, "y_train": y_train, "x_test": x_test, "y_test": y_test}
        np.savez(self.folder / "bars.npz", **arrays)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def steps(self):
        """The training steps taken since the last call."""
        log = self.folder / "steps.log"
        lines = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return [json.loads(line) for line in lines]

    def trained(self):
        return sorted(name for name, _ in {(step["name"], step["seed"]) for step in self.steps()})

    def settings(self):
        """What the runner's steps take after the suite: inline settings and a silent display."""
        return read_settings(self.out, inline=True), Display(Console(file=StringIO(), width=500))

    def plan(self, file):
        return plan_suite(file, read_suite(file), *self.settings())

    def metrics(self, out=None):
        return (Path(out or self.out) / "toy" / "quick" / "metrics.csv").read_bytes()

    def start(self, *arguments, **options):
        command = [sys.executable, "-P", "-m", "bench", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, cwd=self.folder, **pipes | options)

    def bench(self, *arguments, **options):
        process = self.start(*arguments, **options)
        output = process.communicate(timeout=400)[0]
        return process.returncode, " ".join(output.split())
