"""A run folder that is copied elsewhere, without its store, stands alone."""

import csv
import json
import shutil
import subprocess
import sys
from datetime import UTC, datetime

import numpy as np
import pytest

import bench
from bench.errors import BadInput
from tests.bench.toy import Toy

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    toy = Toy(tmp_path_factory.mktemp("project"))
    arrays = dict(np.load(toy.folder / "bars.npz"))
    for split, count in (("train", 80), ("test", 60)):
        arrays[f"person_{split}"] = np.array([f"{split} {n // 3}" for n in range(count)])
        arrays[f"site_{split}"] = np.array(["north", "south"])[np.arange(count) % 2]
    np.savez(toy.folder / "bars.npz", **arrays)
    sets = ["dataset.group=person", "conditions.sites={by: site}", "train.epochs=1"]
    sets.append("claims.sites={model: a, beats: b, under: sites, levels: [1]}")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("bench.runner.api.write_report", lambda folder, run: None)
        return bench.run(toy.suite, set=sets, out=toy.out, inline=True)


@pytest.fixture
def copy(original, tmp_path):
    return shutil.copytree(original.folder, tmp_path / "a" / "b" / "c" / "copy")


def test_it_gives_the_examples_behind_every_mean(copy):
    result = bench.load(copy)
    keys = ["model", "regime", "seed", "condition", "level", "metric"]
    means = result.examples().groupby(keys).value.mean()
    np.testing.assert_allclose(means, result.metrics.set_index(keys).value, atol=1e-9)
    south = result.examples("a", "sites", seed=0, level="south", metric="accuracy")
    wanted = [(f"test {n // 3}", str(n % 3)) for n in range(1, 60, 2)]
    assert sorted(zip(south.group, south.label, strict=True)) == sorted(wanted)
    clean = result.examples("a", "clean", seed=0, metric="accuracy").set_index("example")
    assert list(clean.value[south.example]) == list(south.value)


def test_its_metrics_csv_names_the_levels(copy):
    rows = csv.DictReader((copy / "metrics.csv").read_text().splitlines())
    named = {(row["level"], row["level_name"]) for row in rows if row["condition"] == "sites"}
    assert named == {("0", "north"), ("1", "south")}


def test_its_answers_follow_from_its_readings_alone(original, copy):
    verdicts = json.loads((copy / "verdicts.json").read_text())
    for claim in verdicts["claims"]:
        claim |= dict.fromkeys(["components", "estimate", "low", "high"])
    (copy / "verdicts.json").write_text(json.dumps(verdicts))
    again = bench.load(copy).rescore()
    assert again.run.answers == original.run.answers
    assert again.verdicts.low.notna().all()


def test_it_runs_neither_torch_nor_its_plug_ins(copy):
    (copy / "sources" / "models.py").write_text("raise SystemExit(1)")
    code = "import sys, bench; r = bench.load(sys.argv[1]); r.examples(); r.rescore()\n"
    code += "assert not {'torch', 'ray'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code, copy], check=True)


def test_without_its_readings_it_still_gives_its_answers(original, copy):
    (copy / "readings.zip").unlink()
    assert bench.load(copy).rescore().run.answers == original.run.answers
    with pytest.raises(BadInput, match="does not hold its per-example readings"):
        bench.load(copy).examples()


def test_damaged_readings_are_named(copy):
    (copy / "readings.zip").write_bytes((copy / "readings.zip").read_bytes()[:-40])
    with pytest.raises(BadInput, match=r"readings.zip: can't be read"):
        bench.load(copy).examples()


def test_it_holds_its_plug_ins_and_says_where_it_came_from(original, copy):
    project = original.folder.parents[2]
    for name in ("models.py", "utils.py"):
        assert (copy / "sources" / name).read_bytes() == (project / name).read_bytes()
    provenance = json.loads((copy / "run.json").read_text())["provenance"]
    assert datetime.fromisoformat(provenance["started"]) <= datetime.now(UTC)
    assert (provenance["stored"], provenance["sources_root"]) == (0, "../../..")
    assert provenance["processor"]["features"]
    assert project.name not in json.dumps(provenance)
