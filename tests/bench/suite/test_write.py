"""The `suite.yaml` of a run folder plans the same trials as the run."""

from dataclasses import replace

import pytest

from bench.suite.choices import Choice, by_family, digests, write_choices
from bench.suite.file import open_suite
from bench.suite.read import read_suite
from bench.suite.shipped import shipped_suites
from bench.suite.write import as_yaml


def meaning(suite):
    def data(one):
        return one.ref.use, one.ref.options, one.options

    models = {n: (m.ref.identity, m.resources, m.weights, m.point) for n, m in suite.models.items()}
    regimes = {
        name: (
            regime.recipes,
            [(step.perturbation.identity, step.level) for step in regime.augment],
            [data(one) for one in (regime.data, *regime.twins.values(), *regime.others.values())],
        )
        for name, regime in suite.regimes.items()
    }
    conditions = {
        name: replace(c, perturbation=c.perturbation and c.perturbation.identity, dataset=None)
        for name, c in suite.conditions.items()
    }
    return (
        suite.name,
        suite.seeds,
        suite.first_seed,
        [*models.items()],
        regimes,
        conditions,
        suite.claims,
    )


def assert_written_alike(file, folder):
    suite = read_suite(file)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "suite.yaml").write_text(as_yaml(file, suite, folder), encoding="utf-8")
    again = read_suite(open_suite(folder / "suite.yaml"))
    assert meaning(again) == meaning(suite)
    assert not again.notes
    return suite


@pytest.mark.slow
@pytest.mark.parametrize("name", shipped_suites())
def test_a_shipped_suite_is_written_with_its_profile_and_choices_and_no_path(name, tmp_path):
    assert_written_alike(open_suite(name, "full"), tmp_path)
    assert "paths_from" not in (tmp_path / "suite.yaml").read_text(encoding="utf-8")


PARENT = """\
dataset: {use: npz, path: other.npz}
train: {optimizer: {use: sgd, momentum: 0.5}, clip: 1}
models:
  "*": {size: tiny}
  own: {use: "models.py:Net", train: {lr: 0.2, clip: null}}
  caps: {use: capsnet, routing: {use: dynamic, iterations: 2}}
  floor: {use: cnn, train: {epochs: 0}}
  given: {use: cnn, weights: "w{seed}.pt"}
  tuned: {use: cnn, grid: {pooling: [max, average], train.lr: [0.1, 0.2]}}
  open:
    use: cnn
    grid: {train: {lr: [0.1, 0.2], optimizer.momentum: [0.1]}, size: [tiny, compact]}
regimes: {plain: {}, gone: {}}
conditions: {other: {dataset: {path: other.npz, test_size: 5}}}
claims:
  c:
    model: open
    beats: [own, tuned]
    checks: [{model: own@gone, min: 0.5}, {model: floor, max: 0.9}]
"""
CHILD = """\
extends: base/parent
models: {mine: "models.py:Net", caps: {routing: uniform}}
regimes: {gone: null, slow: {train: {lr: 0.003}}}
"""


def test_parents_grids_choices_and_overrides_are_written_out(toy):
    parent = toy.write("base/parent.yaml", PARENT)
    for name in ("other.npz", "w0.pt"):
        toy.write(f"base/{name}", "")
    toy.write("base/models.py", "def Net(image_shape, classes): return 'another network'")
    suite = read_suite(open_suite(parent))
    setting, offered = digests(by_family(suite.models)["tuned"], suite.regimes)
    point = {"pooling": "average", "train.lr": 0.2}
    facts = {"setting": setting, "offered": offered, "lr": None, "seeds": [0], "tried": []}
    write_choices(parent, [Choice(model="tuned", profile="quick", point=point, **facts)])

    file = open_suite(toy.write("child.yaml", CHILD), sets=["models.open.size=paper"], seeds=[2, 3])
    suite = assert_written_alike(file, toy.out / "child" / "quick")
    assert suite.models["tuned"].chosen == point
    assert all("own@gone is left out" in claim.limit for claim in suite.claims)
    assert [regime.recipes["own"].lr for regime in suite.regimes.values()] == [0.2, 0.003]
    (toy.folder / "copy.yaml").write_bytes((toy.out / "child/quick/suite.yaml").read_bytes())
    assert meaning(read_suite(open_suite(toy.folder / "copy.yaml"))) == meaning(suite)


def test_a_parents_folder_keeps_its_key_also_when_the_run_has_moved_into_earlier(toy):
    toy.write("base/net.py", "from pathlib import Path\ndef Net(shape, classes, *, at: Path): pass")
    toy.write("base/tables/one.txt", "")
    toy.write("base/parent.yaml", "models: {own: {use: 'net.py:Net', at: tables}}")
    folder = toy.out / "child" / "quick"
    suite = assert_written_alike(
        open_suite(toy.write("child.yaml", "extends: base/parent")), folder
    )
    earlier = folder / "earlier" / "2026-01-02_03-04-05"
    earlier.mkdir(parents=True)
    moved = (folder / "suite.yaml").rename(earlier / "suite.yaml")
    assert meaning(read_suite(open_suite(moved))) == meaning(suite)
