import numpy as np
import pytest
from scipy import ndimage

from bench.data.synthetic.objects import objects
from bench.data.synthetic.scenes import OBJECTS, place, pose


@pytest.mark.parametrize("protocol", OBJECTS)
def test_eye_and_mouth_vote_for_the_same_face_until_they_are_swapped(protocol):
    parts, face = OBJECTS[protocol]["face"], pose(20, 18, scale=13) @ pose(0.1, -0.2, 25, 0.9)
    for scrambled in (False, True):
        seen = place(parts, face, scrambled=scrambled)
        eye, mouth = parts[0].vote(seen[0]), parts[-1].vote(seen[-1])
        assert np.allclose(eye, face) == np.allclose(eye, mouth) == (not scrambled)
        assert np.allclose(parts[1].vote(seen[1]), face)


def test_the_classes_share_no_parts_or_all_of_them():
    different, same, spaced = (
        [{part.shape for part in parts} for parts in kinds.values()] for kinds in OBJECTS.values()
    )
    assert len(set().union(*different)) == sum(map(len, different))
    assert len(set().union(*spaced)) == sum(map(len, spaced))
    assert all(shapes == same[0] for shapes in same)


def test_a_scramble_redraws_the_same_test_objects_with_about_the_same_ink(tmp_path):
    (intact, labels, _), (scrambled, same, _) = (
        objects(tmp_path, "test", parts="same", count=200, scrambled=flag) for flag in (False, True)
    )
    assert np.array_equal(labels, same)
    assert (intact != scrambled).any(axis=(1, 2)).all()
    assert np.allclose(intact.sum((1, 2)), scrambled.sum((1, 2)), rtol=0.05)


@pytest.mark.parametrize("scrambled", [False, True])
def test_no_window_of_ten_pixels_holds_two_spaced_parts(tmp_path, scrambled):
    images = objects(tmp_path, "test", parts="spaced", count=400, scrambled=scrambled)[0]
    for image in images:
        parts, count = ndimage.label(image > 0, np.ones((3, 3)))
        in_window = [ndimage.maximum_filter(parts == n, 10) for n in (1, 2, 3)]
        assert (count, np.sum(in_window, axis=0).max()) == (3, 1)


def test_negatives_are_scrambled_training_objects_with_no_class(tmp_path):
    def read(split, **options):
        return objects(tmp_path, split, parts="spaced", count=40, **options)[:2]

    (intact, labels), (scrambled, _) = read("train"), read("train", scrambled="all")
    images, present = read("train", negatives=0.25)
    rejected = ~present.any(axis=1)
    assert rejected.sum() == 10
    assert np.array_equal(images, np.where(rejected[:, None, None], scrambled, intact))
    assert np.array_equal(present.argmax(axis=1)[~rejected], labels[~rejected])
    assert np.array_equal(read("test", negatives=0.25)[0], read("test")[0])
