"""`bench.run`, `bench.tune` and `bench.check` with Python objects, and the folder they leave."""

import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from IPython.core.interactiveshell import InteractiveShell
from matplotlib.figure import Figure
from torch.utils.data import TensorDataset
from traitlets.config import Config

import bench
from tests.bench.toy import bars

pytestmark = pytest.mark.slow

NOTEBOOK = Path(__file__).parents[3] / "examples" / "notebook.ipynb"
SMALL = ["seeds=1", "train.epochs=1", "dataset={train_size: 32, validation: 16, test_size: 20}"]
SAYS = "<script>alert(1)</script> costs $1 & $2"
CODE = f"""
import numpy as np, torch
from torch import nn
import bench

WIDTH, TOKEN, CALLS = 6, "a secret", []

def hidden(layer):
    return nn.Sequential(nn.Flatten(), nn.Linear(64, WIDTH), layer())

class Net(nn.Module):
    def __init__(self, image_shape, classes, *, layer=nn.ReLU):
        super().__init__()
        CALLS.append(TOKEN)
        self.layers = nn.Sequential(hidden(layer), nn.Linear(WIDTH, classes))

    def forward(self, images):
        return self.layers(images)

def dim(images, level, generator):
    return images * (1 - level.abs().view(-1, 1, 1, 1))

@bench.Metric("Top score")
def top(output, batch):
    return output.scores.amax(1)

def bars(count, seed):
    images = np.random.default_rng(seed).uniform(0, 0.3, (count, 8, 8))
    labels = np.arange(count) % 3
    images[np.arange(count), 2 * labels] += 0.7
    return images, labels

suite = {{
    "name": "mine",
    "dataset": {{
        "use": "arrays",
        "train": bars(48, 0),
        "test": torch.utils.data.TensorDataset(*map(torch.tensor, bars(30, 1))),
    }},
    "seeds": 1,
    "train": {{"epochs": 3, "batch_size": 8, "lr": 0.03}},
    "models": {{
        "net": {{"use": Net, "layer": nn.Tanh}},
        "linear": lambda shape, classes: nn.Sequential(nn.Flatten(), nn.Linear(64, classes)),
    }},
    "conditions": {{"dim": {{"use": dim, "levels": [0.5], "measure": [top]}}}},
    "claims": {{"c": {{"says": {SAYS!r}, "model": "net", "beats": "linear", "under": "dim"}}}},
}}
"""


@pytest.fixture(autouse=True)
def no_report(monkeypatch):
    monkeypatch.setattr("bench.runner.api.write_report", lambda folder, run: None)


def stored(result):
    return result.run.summary.provenance.stored


def test_a_dict_runs_and_its_folder_opens_without_its_objects(kernel, capsys):
    main = kernel(CODE)
    result = bench.run(main.suite, inline=True, set={"resources.retries": 0})
    assert not result.failures
    assert set(result.metrics.query("condition == 'dim'").metric) == {"accuracy", "top"}
    assert main.CALLS == []  # the trials ran on copies, so the next run has the same keys

    images, labels = main.suite["dataset"]["test"].tensors
    model = result.model("net")
    right = (model(images[:, None].float()).argmax(1) == labels).double().mean().item()
    assert isinstance(model, main.Net)
    assert right == result.metrics.query("model == 'net' and condition == 'clean'").value.item()
    main.WIDTH = 7
    assert result.rescore().model("net").layers[1].in_features == 6  # as it was trained

    listing = (result.folder / "sources" / "python-objects.py").read_text()
    assert all(x in listing for x in ("class Net(", "def hidden(", "WIDTH = 6", "@bench.Metric"))
    assert "secret" not in listing
    assert "bars" not in listing

    opened = bench.load(result.folder)
    assert SAYS not in opened._repr_html_()
    assert "&lt;script&gt;alert(1)&lt;/script&gt; costs $1 &amp; $2" in opened._repr_html_()
    with pytest.raises(bench.BadInput, match=r"Python object \(python:Net, python:Tanh\)"):
        opened.model("net")
    with pytest.raises(bench.BadInput, match="run from Python, and no file holds its objects"):
        bench.run(result.folder / "suite.yaml")

    capsys.readouterr()
    main = kernel("other = 1\n\n" + CODE.replace("WIDTH), layer()", "WIDTH, bias=False), layer()"))
    eval(opened.run.summary.command[:-1] + ", inline=True)", vars(main))
    assert "1 stored, 1 to train" in capsys.readouterr().out


def test_the_suite_file_of_a_dict_without_own_objects_runs_again(toy, monkeypatch, capsys):
    from bench_models.baselines.pixels import Pixels

    monkeypatch.chdir(toy.folder)
    suite = {"dataset": {"use": "npz", "path": "bars.npz"}, "seeds": 1, "models": {"p": Pixels}}
    first = bench.run(suite, inline=True, quiet=True)
    assert first.folder == Path("results/python/quick")
    bench.run(first.folder / "suite.yaml", inline=True)
    assert "1 stored, 0 to train" in capsys.readouterr().out


def test_a_dicts_choices_are_saved_under_its_name_and_used_by_the_next_run(kernel, tmp_path):
    suite = kernel(CODE).suite | {"claims": {}, "conditions": {}}
    net = suite["models"]["net"]["use"]
    suite["models"] = {"net": {"use": net, "grid": {"layer": [torch.nn.Tanh, torch.nn.ELU]}}}
    with pytest.raises(bench.BadInput, match="saved under its name"):
        bench.tune(suite | {"name": None}, write=True)
    found = bench.tune(suite, seeds=1, write=True, inline=True, quiet=True)
    assert found.saved == tmp_path / "mine.python.tuned.json"
    assert found.scores.layer.tolist() == ["python:Tanh", "python:ELU"]
    assert found.choices == {"net": {"layer": found.scores.query("best").layer.item()}}
    result = bench.run(suite, inline=True, quiet=True)
    assert (stored(result), [model.tuned for model in result.run.summary.models]) == (1, [True])
    assert (
        f"python:{type(result.model('net').layers[0][2]).__name__}" == found.choices["net"]["layer"]
    )


def test_check_takes_functions_entries_and_data(kernel):
    main = kernel(CODE, "def careless(images, level, generator): return images.mul_(0.5)")

    def failed(thing, **options):
        outcomes = bench.check(thing, quiet=True, **options)
        assert outcomes
        return [outcome.check for outcome in outcomes if outcome.status != "ok"]

    assert failed(main.dim) == []
    assert "level 0 equals clean" in failed(main.careless)
    assert failed({"use": main.Net, "layer": torch.nn.GELU}, shape=(1, 8, 8), classes=3) == []
    assert failed(main.suite["dataset"]) == []
    assert failed(TensorDataset(*map(torch.tensor, bars(30, 0)))) == []
    with pytest.raises(bench.BadInput, match="one entry of a suite"):
        bench.check(main.suite)


def test_the_example_notebook_runs_and_shows_its_answer_and_its_figure(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # the shell replaces it
    shell, shown = InteractiveShell(config=Config(HistoryManager={"enabled": False})), {}
    shell.display_formatter.active_types = shell.display_formatter.format_types
    cells = [c for c in json.loads(NOTEBOOK.read_bytes())["cells"] if c["cell_type"] == "code"]
    for cell in cells:
        assert cell["outputs"] == []
        done = shell.run_cell("".join(cell["source"]))
        done.raise_error()
        if "options" in shell.user_ns:
            shell.user_ns["options"]["set"] = SMALL
        shown[type(done.result).__name__] = (
            done.result,
            shell.display_formatter.format(done.result)[0],
        )
    result, forms = shown["Result"]
    assert {outcome.status for outcome in shell.user_ns["outcomes"]} == {"ok"}
    assert not result.failures
    assert "A low temperature is more robust to rotation." in forms["text/html"]
    assert [forms["image/png"][:4] for x, forms in shown.values() if isinstance(x, Figure)] == [
        b"\x89PNG"
    ]
    assert "class Tempered" in (result.folder / "sources" / "python-objects.py").read_text()
    with pytest.raises(bench.BadInput, match=r"Choose from: .*rotated-accuracy"):
        result.figure("nothing")


@pytest.mark.ray
def test_a_script_with_no_guard_runs_once_on_ray_and_another_process_finds_its_trials(
    tmp_path, monkeypatch, capsys
):
    (tmp_path / "widths.py").write_text("WIDTH = 6")
    start = "import widths\nprint('started', file=open('starts.log', 'a'), flush=True)\n"
    end = "import bench.runner.api\nbench.runner.api.write_report = lambda folder, run: None\n"
    end += "assert not bench.run(suite, inline='inline' in globals()).failures"
    code = CODE.replace("64, WIDTH)", "64, widths.WIDTH)")
    (script := tmp_path / "script.py").write_text(start + code + end)
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert (tmp_path / "starts.log").read_text() == "started\n"

    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    script.write_text("unrelated = 1\n" + start + code + end)
    runpy.run_path(script, {"inline": True}, "__main__")
    del sys.modules["widths"]
    assert "2 stored, 0 to train" in capsys.readouterr().out
