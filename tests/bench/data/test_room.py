"""What can't fit in memory is refused before it is allocated."""

from functools import partial
from zipfile import ZipFile

import numpy as np
import pytest
from PIL import Image

from bench.data.datasets.csv import csv
from bench.data.datasets.folder import folder
from bench.data.datasets.npz import npz
from bench.data.options import LoadOptions
from bench.data.prepare.assemble import assemble
from bench.data.synthetic.objects import objects
from bench.errors import BadInput
from tests.bench.toy import bars


@pytest.fixture(autouse=True)
def _small_machine(monkeypatch):
    monkeypatch.setattr("bench.memory.usable_memory", lambda: 10**8)


@pytest.mark.parametrize("key", ["canvas", "resize"])
def test_only_the_images_that_are_kept_count(key):
    def load(**keys):
        return assemble(
            "d", lambda split: bars(3000, len(split)), LoadOptions(**{key: (300, 300)}, **keys)
        )

    with pytest.raises(BadInput, match=r"6,000 images of 1×300×300 .* 1.4 GB.*100 MB.*train_size"):
        load()
    assert load(train_size=6, validation=3, test_size=3).train.images.shape == (6, 1, 300, 300)


def test_an_npz_is_judged_by_its_header(tmp_path):
    with ZipFile(tmp_path / "d.npz", "w") as file:
        for name, shape in {"x_train": (10**6, 1000, 1000), "y_train": (10**6,)}.items():
            with file.open(f"{name}.npy", "w") as stream:
                header = {"descr": "|u1", "fortran_order": False, "shape": shape}
                np.lib.format.write_array_header_1_0(stream, header)
    with pytest.raises(BadInput, match=r"x_train: 1,000,000 images .* about 1,000.0 GB"):
        npz(tmp_path, "train", path=tmp_path / "d.npz")


@pytest.mark.parametrize(("side", "resize"), [(8000, None), (8, (4096, 4096))])
def test_a_folder_is_judged_by_its_headers(tmp_path, side, resize):
    for place in ("train/a", "train/b", "test/a"):
        (tmp_path / place).mkdir(parents=True)
        (tmp_path / place / "0.pgm").write_bytes(b"P5 %d %d 255 " % (side, side) + bytes(64))
    with pytest.raises(BadInput, match=r"train: 2 images .*would need.*`resize`"):
        folder(tmp_path, "train", path=tmp_path, resize=resize)


def test_photographs_too_large_to_hold_are_read_with_resize(tmp_path, monkeypatch):
    monkeypatch.setattr("bench.memory.usable_memory", lambda: 10**5)
    for place in ("train/a", "train/b", "test/a"):
        (tmp_path / place).mkdir(parents=True)
        Image.new("L", (400, 400)).save(tmp_path / place / "0.png")
    assert folder(tmp_path, "train", path=tmp_path, resize=(8, 8))[0].shape == (2, 1, 8, 8)


def test_a_table_is_judged_before_its_pixels_are_parsed(tmp_path):
    (tmp_path / "d.csv").write_text("label,a,b,c,d\n" + "0,?,?,?,?\n1,?,?,?,?\n" * 20)
    with pytest.raises(BadInput, match="32 images of 1×4096×4096 would need"):
        assemble(
            "d", partial(csv, tmp_path, path=tmp_path / "d.csv"), LoadOptions(canvas=(4096, 4096))
        )


@pytest.mark.parametrize(("count", "canvas"), [(10**6, None), (10**4, (1000, 1000))])
def test_objects_are_judged_before_one_is_drawn(tmp_path, monkeypatch, count, canvas):
    monkeypatch.delattr("bench.data.synthetic.objects.draw")
    with pytest.raises(BadInput, match=f"objects: {count:,} images"):
        assemble("d", partial(objects, tmp_path, count=count), LoadOptions(canvas=canvas))
