import bz2
import gzip
import struct
from functools import partial

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

from bench.data.datasets.eth_80 import eth_80
from bench.data.datasets.smallnorb import STEMS, smallnorb
from bench.data.datasets.torchvision_sets import torchvision_set
from bench.data.options import LoadOptions
from bench.data.prepare.assemble import assemble
from bench.errors import BadInput
from tests.bench.public_sets import norb_arrays, write_eth_80, write_smallnorb


def test_eth_80_tests_the_last_objects_and_knows_each_view(tmp_path):
    write_eth_80(tmp_path / "ETH-80")
    data = assemble("eth", partial(eth_80, tmp_path), LoadOptions(group="object"))
    assert data.info.classes == ["apple", "pear"]
    assert set(data.test.groups) == {f"{k}{n}" for k in ("apple", "pear") for n in (3, 9, 10)}
    assert not set(data.train.groups) & set(data.validation.groups)
    red, green, blue = data.test.images[:, :, 5, 5].T
    assert (green == data.test.attributes["azimuth"] // 2).all()
    assert (red == [20 * int(name.lstrip("aelpr")) for name in data.test.groups]).all()
    assert (blue == 2 - data.test.labels).all()
    assert set(data.test.attributes["elevation"]) == {68, 0, 24}


@pytest.mark.parametrize("packed", [True, False])
def test_smallnorb_is_read_from_its_matrices(tmp_path, packed):
    write_smallnorb(tmp_path / "smallNORB", packed)
    images, labels, about = smallnorb(tmp_path, "test", stereo=True, resize=(96, 96), centre=90)
    assert (images == norb_arrays("test")["dat"][:, :, 3:93, 3:93]).all()
    assert labels.tolist() == np.repeat(range(5), 4).tolist()
    first = {name: list(values[:3]) for name, values in about.attributes.items()}
    assert first == {
        "object": ["animal-0", "animal-0", "animal-1"],
        "azimuth": [340] * 3,
        "elevation": [30, 70, 30],
        "lighting": [5] * 3,
    }
    left = smallnorb(tmp_path, "train")[0]
    assert (left.shape, left.min() >= 100) == ((20, 1, 48, 48), True)


@pytest.mark.parametrize("damage", [lambda x: x[:-9], lambda x: b"MATLAB" + x, lambda x: b""])
def test_a_damaged_file_of_smallnorb_is_named(tmp_path, damage):
    path = write_smallnorb(tmp_path) / f"{STEMS['train']}-info.mat.gz"
    path.write_bytes(gzip.compress(damage(gzip.decompress(path.read_bytes()))))
    with pytest.raises(BadInput, match=r"info\.mat\.gz is damaged"):
        smallnorb(tmp_path, "train")


@pytest.mark.parametrize("reader", [eth_80, smallnorb])
def test_a_set_that_is_not_there_says_where_it_goes(tmp_path, reader):
    with pytest.raises(BadInput, match="not downloaded: put its"):
        reader(tmp_path, "train")


def test_torchvision_reads_a_set_that_takes_a_split(tmp_path, monkeypatch):
    monkeypatch.setattr("torchvision.datasets.SVHN._check_integrity", lambda self: True)
    images = np.random.RandomState(0).randint(256, size=(32, 32, 3, 4)).astype("u1")
    savemat(tmp_path / "test_32x32.mat", {"X": images, "y": np.array([[10], [1], [2], [10]])})
    found, labels, _ = torchvision_set(tmp_path, "test", name="svhn")
    assert (found == images.transpose(3, 2, 0, 1)).all()
    assert labels.tolist() == [0, 1, 2, 0]


def test_torchvision_reads_a_set_with_no_class_names(tmp_path):
    pixels = " ".join(f"{n + 1}:{1 if n == 17 else -1}" for n in range(256))
    (tmp_path / "usps.bz2").write_bytes(bz2.compress(f"3 {pixels}\n1 {pixels}\n".encode()))
    images, labels, _ = torchvision_set(tmp_path, "train", name="USPS")
    assert (images.shape, images[0, 0, 1, 1], labels.tolist()) == ((2, 1, 16, 16), 255, [2, 0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "CIFAR1O"}, "CIFAR10"),
        ({"name": "cifar-10"}, "Put cifar-10-batches-py/ in"),
        ({"name": "EMNIST"}, "needs a `subset`: byclass"),
        ({"name": "KMNIST", "subset": "digits"}, "has no `subset`"),
        ({"name": "ImageFolder"}, "no training and test split"),
    ],
)
def test_torchvision_says_what_is_wrong(tmp_path, options, message):
    with pytest.raises(BadInput, match=message):
        torchvision_set(tmp_path, "train", path=tmp_path, **options)


def test_emnist_is_upright(tmp_path):
    upright = np.arange(2 * 28 * 28, dtype=np.uint8).reshape(2, 28, 28)
    (raw := tmp_path / "EMNIST" / "raw").mkdir(parents=True)
    stored = struct.pack(">4I", 2051, 2, 28, 28) + upright.transpose(0, 2, 1).tobytes()
    (raw / "emnist-digits-test-images-idx3-ubyte").write_bytes(stored)
    (raw / "emnist-digits-test-labels-idx1-ubyte").write_bytes(struct.pack(">2I2B", 2049, 2, 3, 7))
    images = torchvision_set(tmp_path, "test", name="EMNIST", subset="digits")[0]
    assert np.array_equal(images[:, 0], upright)


def test_imagenettes_val_split_is_its_test_set(tmp_path):
    for shade, wnid in enumerate(["n01440764", "n02102040"]):
        (place := tmp_path / "imagenette2" / "val" / wnid).mkdir(parents=True)
        Image.new("RGB", (8, 8), (100 * shade,) * 3).save(place / "0.jpeg")
    _, labels, about = torchvision_set(tmp_path, "test", name="Imagenette")
    assert (labels.tolist(), about.classes) == ([0, 1], ("tench", "English springer"))


def test_the_trainval_split_of_the_pets_is_their_training_set(tmp_path):
    for folder in ("images", "annotations"):
        (tmp_path / "oxford-iiit-pet" / folder).mkdir(parents=True)
    for name in ("Bengal_1", "pug_1"):
        Image.new("RGB", (8, 8)).save(tmp_path / "oxford-iiit-pet" / "images" / f"{name}.jpg")
    listed = tmp_path / "oxford-iiit-pet" / "annotations" / "trainval.txt"
    listed.write_text("Bengal_1 1 1 1\npug_1 2 2 1\n")
    assert torchvision_set(tmp_path, "train", name="OxfordIIITPet")[2].classes == ("Bengal", "Pug")
