"""The images that a report shows."""

from functools import partial

import numpy as np
import pytest

from bench.data.dataset import Subset
from bench.data.options import LoadOptions
from bench.data.prepare.assemble import assemble
from bench.data.synthetic.toys import toys
from bench.data.where import Where
from bench.report.index import Index
from bench.report.method import paragraphs
from bench.scoring.samples import most_disputed, most_similar
from bench.store.samples import from_png


def test_no_object_is_disputed_twice_and_agreement_is_no_dispute():
    objects = np.array(["plane", "plane", "car", "bus"])
    disagreements = {
        ("azimuth", 0): np.array([5.0, 0, 1, 0]),
        ("azimuth", 20): np.array([0, 9.0, 0, 0]),
        ("azimuth", 40): np.array([8.0, 7, 0, 0]),
    }
    chosen = most_disputed(disagreements, dict.fromkeys(disagreements, objects))
    assert chosen == [(("azimuth", 20), 1), (("azimuth", 0), 2)]


def test_another_view_of_an_object_keeps_its_azimuth_and_its_light(tmp_path):
    options = LoadOptions(group="object")
    data = assemble("toys", partial(toys, tmp_path, instances=2, side=8), options)
    facts = data.test.attributes
    for elevation in np.unique(facts["elevation"]):
        subset = Subset(where=Where.parse({"elevation": float(elevation)}))
        found = data.select(subset)[1][[most_similar(data, subset, n) for n in range(10)]]
        for name in ("object", "azimuth", "lighting"):
            assert list(facts[name][found]) == list(facts[name][:10])


@pytest.mark.slow
def test_an_attack_is_pictured_at_each_level_within_its_epsilon(run):
    result = run(
        "conditions.attacked={use: fgsm, levels: [8/255, 0.1, 0.3]}", "seeds=1", "claims=null"
    )
    pictures = result.run.samples[0].pictures
    assert [(p.model, p.condition, p.rows) for p in pictures] == [
        (model, "attacked", ["8/255", "0.1", "0.3"]) for model in "ab"
    ]
    clean = from_png(result.run.samples[0].first.image).astype(int)
    changes = [np.abs(from_png(row[0]) - clean).max() / 255 for row in pictures[0].images]
    assert changes == pytest.approx([8 / 255, 0.1, 0.3], abs=1 / 255)


@pytest.mark.slow
def test_a_dataset_is_named_as_the_suite_calls_it_and_that_retrains_nothing(toy, run):
    before = run().run.summary.trials
    result = run("dataset.called=Bright Bars")
    assert paragraphs(Index(result.run))[0].startswith("We used Bright Bars: ")
    assert [trial.key for trial in result.run.summary.trials] == [trial.key for trial in before]
