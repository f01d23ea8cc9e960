import pytest

import bench
from bench.refs.builtins import BUILTINS
from bench.suite.file import open_suite
from bench.suite.read import read_suite
from bench.suite.shipped import shipped_suites

pytestmark = pytest.mark.slow

CLAIMS = {
    "robustness": ["spatial-relations", "rotation", "translation"],
    "faces": ["spatial-relations", "rotation", "agreement"],
    "pose": ["equivariance", "pooling"],
    "routing": ["routing", "agreement", "length"],
    "overlap": ["multiple-objects", "segmentation"],
    "parse-tree": ["parse", "parse-sharp", "parse-accuracy", "parse-deep"],
    "augmentation": ["augmentation"],
    "scale": ["spatial-relations", "rotation", "routing"],
    "attacks": ["attacks", "noise"],
    "viewpoint": ["viewpoint", "viewpoint-elevation"],
    "photographs": ["accuracy", "rotation", "translation", "spatial-relations", "noise"],
}
SMALL = [
    "dataset.train_size=128",
    "dataset.validation=40",
    "dataset.test_size=60",
    "train.epochs=1",
]
ATTACKS = "attacked", "pgd", "votes", "transferred"
# The suites that these models were made for run them too.
ELSEWHERE = ["shuffled", "static", "class-mean", "capsnet-equivariant", "matrix-capsules"]
ELSEWHERE += ["cnn-bag", "cnn-equivariant", "cnn-pose", "resnet"]
SMALLER = {
    "attacks": [f"conditions.{name}.steps=2" for name in ATTACKS],
    "faces": ["dataset.count=256"],
    "parse-tree": [
        "dataset.count=256",
        *(f"models.layers-{n}=null" for n in (2, 3, 4)),
        *(f"claims.{name}.also=null" for name in ("parse-deep", "depth")),
    ],
    "photographs": ["dataset.instances=2"],
    "robustness": [
        "conditions.rotated.levels=[45,60,90,135,180]",
        "conditions.random-angle.levels=[1]",
        "conditions.swapped.levels=[1]",
        "dataset.test_size=30",
    ],
    "scale": ["models.*.size=tiny"],
    "variants": [
        "conditions.rotated.levels=[45,90]",
        "dataset.train_size=64",
        "dataset.test_size=30",
        *(f"models.{name}=null" for name in ELSEWHERE),
    ],
}


@pytest.mark.parametrize("name", shipped_suites())
def test_every_suite_gives_each_of_its_claims_a_verdict_with_an_interval(
    name, tmp_path, monkeypatch
):
    monkeypatch.setattr("bench.runner.api.write_report", lambda folder, run: None)
    result = bench.run(name, "smoke", out=tmp_path, set=SMALL + SMALLER.get(name, []), inline=True)
    verdicts = result.verdicts
    assert not result.failures
    assert ((verdicts.low <= verdicts.estimate) & (verdicts.estimate <= verdicts.high)).all()
    assert set(CLAIMS.get(name, [])) <= set(result.answers.id)


def test_variants_holds_every_routing_capsule_network_and_cnn():
    models = read_suite(open_suite("variants")).models.values()
    used = {(ref.kind, ref.use) for model in models for ref in model.ref.walk()}
    built_in = {(kind, name) for kind in ("model", "routing") for name in BUILTINS[kind]}
    left_out = {name for _, name in built_in - used} - {"dynamic"}  # which is the default
    assert left_out == {"capsnet-oracle", "pixels", "timm", "vit"}
