from functools import partial
from pathlib import Path

import numpy as np
import pytest

from bench.data.options import LoadOptions
from bench.data.prepare.assemble import assemble
from bench.data.synthetic.solids import AMBIENT, BALL, BOX, Solid, render
from bench.data.synthetic.toys import toys

AHEAD = (0, 0, 1)  # a light behind the camera


@pytest.mark.slow
def test_a_ball_is_a_disc_that_is_brightest_towards_the_light():
    ball = Solid(BALL, (0, 0, 0), (1, 1, 1))
    lit, left = render([ball], [(70, 30, AHEAD), (70, 30, (-1, 0, 0))], 64, 1) / 255
    assert (lit > AMBIENT / 2).mean() == pytest.approx(np.pi / 12, rel=0.03)  # its radius is 1/√3
    assert lit[32, 32] == pytest.approx(1, abs=0.01)
    assert left[32, 16] > 0.8 > 0.3 > left[32, 48] > 0.2


def test_the_nearer_solid_hides_the_other():
    pair = [Solid(BOX, (x, 0, 0), (0.5, 0.5, 0.5), shade=s) for x, s in ((1, 1), (-1, 0.4))]
    front, back, side = render(pair, [(a, 0, AHEAD) for a in (0, 180, 90)], 32, 1)
    assert (front[16, 16], back[16, 16]) == (255, 102)
    assert (side[16, 7], side[16, 16], side[16, 25]) == (255, 0, 102)


@pytest.mark.slow
def test_toys_are_tested_on_other_instances_from_every_view():
    data = assemble("toys", partial(toys, Path(), instances=4), LoadOptions(group="object"))
    assert (len(data.train) + len(data.validation), len(data.test)) == (20 * 162, 10 * 162)
    assert data.info.test_groups == 10
    assert not [note for note in data.info.notes if "Warning" in note]
    assert not {x.tobytes() for x in data.train.images} & {x.tobytes() for x in data.test.images}
    assert sorted(set(data.test.attributes["azimuth"])) == list(range(0, 360, 20))
    assert data.test.images.max(axis=(1, 2, 3)).min() > 0
