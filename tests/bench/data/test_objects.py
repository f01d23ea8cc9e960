import numpy as np
import pytest

from bench.data.synthetic.objects import objects
from bench.data.synthetic.scenes import OBJECTS, place, pose


@pytest.mark.parametrize("protocol", OBJECTS)
def test_eye_and_mouth_vote_for_the_same_face_until_they_are_swapped(protocol):
    parts, face = OBJECTS[protocol]["face"], pose(20, 18, scale=13) @ pose(0.1, -0.2, 25, 0.9)
    for scrambled in (False, True):
        seen = place(parts, face, scrambled=scrambled)
        eye, mouth = parts[0].vote(seen[0]), parts[-1].vote(seen[-1])
        assert np.allclose(eye, face) == np.allclose(eye, mouth) == (not scrambled)
        assert np.allclose(parts[2].vote(seen[2]), face)


def test_the_two_protocols_share_no_parts_or_all_of_them():
    different, same = ([{p.shape for p in o} for o in kinds.values()] for kinds in OBJECTS.values())
    assert len(set().union(*different)) == sum(map(len, different))
    assert all(shapes == same[0] for shapes in same)


def test_a_scramble_redraws_the_same_test_objects_with_about_the_same_ink(tmp_path):
    (intact, labels, _), (scrambled, same, _) = (
        objects(tmp_path, "test", parts="same", count=200, scrambled=flag) for flag in (False, True)
    )
    assert np.array_equal(labels, same)
    assert (intact != scrambled).any(axis=(1, 2)).all()
    assert np.allclose(intact.sum((1, 2)), scrambled.sum((1, 2)), rtol=0.05)
