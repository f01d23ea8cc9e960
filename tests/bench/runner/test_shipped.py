import pytest

import bench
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
SMALLER = {
    "attacks": [f"conditions.{name}.steps=2" for name in ATTACKS],
    "faces": ["dataset.count=256"],
    "parse-tree": [
        "dataset.count=256",
        *(f"models.layers-{n}=null" for n in (2, 3, 4)),
        *(f"claims.{name}.also=null" for name in ("parse-deep", "depth")),
    ],
    "photographs": ["dataset.instances=2"],
    "scale": ["models.*.size=tiny"],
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
