from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from torch.utils.data import DataLoader, IterableDataset, Subset, TensorDataset
from torchvision import datasets, transforms

from bench.data.prepare.assemble import assemble
from bench.errors import BadInput
from bench.suite.file import open_suite
from bench.suite.read import read_suite
from tests.bench.toy import bars

TRAIN, TEST = bars(24, 0), bars(9, 1)


def load(**keys):
    suite = {"models": {"m": "pixels"}, "dataset": {"use": "arrays", "test": TEST, **keys}}
    data = read_suite(open_suite(suite)).regimes["plain"].data
    return assemble("arrays", partial(data.ref.bind(), Path()), data.options)


def tensors(images, labels):
    return torch.tensor(images), torch.tensor(labels)


class Stream(IterableDataset):
    def __init__(self, images, labels):
        self.pairs = list(zip(images, labels, strict=True))

    def __iter__(self):
        return iter(self.pairs)


class SizedStream(Stream):
    def __len__(self):
        return len(self.pairs)


@pytest.mark.parametrize("resize", [None, 6])
@pytest.mark.parametrize(
    "form",
    [
        tensors,
        lambda x, y: [x[:, None].tolist(), y.tolist()],
        lambda x, y: TensorDataset(*tensors(x[:, None], y)),
        lambda x, y: [(Image.fromarray(image), int(k)) for image, k in zip(x, y, strict=True)],
        SizedStream,
    ],
)
def test_every_form_of_the_same_images_gives_the_keys_of_an_npz(tmp_path, form, resize):
    arrays = dict(zip(["x_train", "y_train", "x_test", "y_test"], [*TRAIN, *TEST], strict=True))
    np.savez(tmp_path / "d.npz", **arrays)
    saved = load(use="npz", path=tmp_path / "d.npz", test=None, resize=resize)
    given = load(train=form(*TRAIN), test=form(*TEST), resize=resize)
    assert (given.training_digest, given.test.digest) == (saved.training_digest, saved.test.digest)


def test_validation_images_can_be_given():
    images, labels = bars(6, 2)
    data = load(train=TRAIN, validation=(images, labels))
    assert len(data.train) == 24
    assert sorted(map(bytes, data.validation.images[:, 0])) == sorted(map(bytes, images))


def test_an_image_folder_keeps_its_class_names_and_its_random_transform_is_drawn_once(tmp_path):
    for split, (images, labels) in {"train": TRAIN, "test": TEST}.items():
        for number, (image, label) in enumerate(zip(images, labels, strict=True)):
            (folder := tmp_path / split / "abc"[label]).mkdir(parents=True, exist_ok=True)
            Image.fromarray(image).save(folder / f"{number}.png")
    flipped = transforms.Compose([transforms.RandomHorizontalFlip(), transforms.ToTensor()])
    train = Subset(datasets.ImageFolder(tmp_path / "train", flipped), range(22))
    test = datasets.ImageFolder(tmp_path / "test", transforms.ToTensor())
    first, second = load(train=train, test=test), load(train=train, test=test)
    assert (first.info.classes, first.info.image_shape) == (["a", "b", "c"], (3, 8, 8))
    assert first.training_digest == second.training_digest
    assert ["`train`" in note for note in first.info.notes if "at random" in note] == [True]


@pytest.mark.parametrize(
    ("train", "message"),
    [
        (None, "`train` is missing"),
        ("d.npz", "is a str, but it must be .* use `npz`"),
        (TRAIN[0], "is a ndarray, but it must be"),
        ((TRAIN[0], TRAIN[1][:5]), "24 images need 24 labels"),
        ((TRAIN[0] / 50 - 2, TRAIN[1]), "range"),
        (DataLoader(TensorDataset(*tensors(*TRAIN))), "Pass its `.dataset`"),
        (Stream(*TRAIN), "may never end"),
        (TensorDataset(torch.ones(0, 8, 8)), "holds no images"),
        (TensorDataset(torch.ones(4, 8, 8)), "item 0 is a tuple of 1"),
        ([(np.ones((8, side)), 0) for side in (8, 8, 9)], "image 2 has the shape"),
    ],
)
def test_bad_data_is_refused_with_its_cause(train, message):
    with pytest.raises(BadInput, match=message):
        load(train=train)
