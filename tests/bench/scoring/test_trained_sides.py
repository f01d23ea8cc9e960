"""What makes a claim invalid, found in real trials."""

import pytest

pytestmark = pytest.mark.slow
BLIND = """
from torch import nn

class Blind(nn.Linear):
    def __init__(self, image_shape, classes):
        super().__init__(64, classes)

    def forward(self, images):
        return super().forward(0 * images.flatten(1))
"""


def test_only_a_trained_rival_can_collapse_or_fail_a_gate(toy, run):
    toy.write("blind.py", BLIND)
    result = run(
        "train.epochs=8",
        "models.collapsed={use: blind.py:Blind}",
        "models.floor={use: blind.py:Blind, train: {epochs: 0}}",
        "claims.noise={model: a, beats: floor, under: clean}",
        "claims.collapse={model: a, beats: collapsed}",
        "claims.gated={model: a, beats: [collapsed, floor], gates: b}",
        "rank={under: clean}",
    )
    causes = {a.id: [(c.kind, c.side.model) for c in a.causes] for a in result.run.answers}
    assert causes == {
        "noise": [],
        "collapse": [("at-chance", "collapsed")],
        "gated": [("at-chance", "collapsed"), ("gate", "collapsed")],
    }
    assert list(result.answers.answer) == ["yes", "invalid", "invalid"]
    assert result.rescore().run.answers == result.run.answers
    ranks = result.run.summary.rankings[0].ranks
    assert [rank.verdicts[:2] for rank in ranks] == [
        [],
        ["equivalent"],
        ["refuted", "refuted"],
        ["refuted", "refuted"],
    ]
