import os
import struct
import sys
import zlib
from functools import partial

import numpy as np
import pytest
from PIL import Image, features

from bench.data.datasets.folder import folder
from bench.data.options import LoadOptions
from bench.data.prepare.assemble import assemble
from bench.errors import BadInput
from tests.bench.toy import bars

IMAGES, LABELS = bars(12, 0, (8, 10))
IMAGES[0] //= 4  # so dark that, alone, its depth would be in doubt
IN_ORDER = IMAGES[np.argsort(LABELS, kind="stable"), None]


def png(image, stem):
    Image.fromarray(image).save(f"{stem}.PNG")


def write(path, save=png, splits=("train", "Test"), names=("ant", "cat", "小 狗")):
    for turn, split in enumerate(splits):
        for n, (image, label) in enumerate(zip(IMAGES, LABELS, strict=True)):
            (path / split / names[label]).mkdir(parents=True, exist_ok=True)
            save(np.roll(image, turn, axis=1), path / split / names[label] / f"{n:02}")
    return path


def load(path, cut=None, **options):
    return assemble("d", partial(folder, path, path=path, **options), cut or LoadOptions())


def saver(ending, change=lambda x: x, **options):
    return lambda image, stem: Image.fromarray(change(image)).save(f"{stem}{ending}", **options)


def wide_png(pixels, stem):
    """16-bit colour, which Pillow can't write."""
    header = struct.pack(">IIBBBBB", *pixels.shape[1::-1], 16, 2, 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.astype(">u2").tobytes() for row in pixels))
    chunks = [b"IHDR" + header, b"IDAT" + rows, b"IEND"]
    body = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    stem.with_suffix(".png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(body))


@pytest.mark.parametrize(
    ("save", "options"),
    [
        (png, {}),
        (saver(".gif"), {}),
        (saver(".tga"), {}),
        (saver("", format="PNG"), {}),
        (lambda x, stem: Image.fromarray(x).convert("P").save(f"{stem}.png"), {}),
        (saver(".png", lambda x: x * np.uint16(257)), {}),
        (saver(".pgm", lambda x: x * np.uint16(257)), {}),
        (saver(".tif", lambda x: x * np.int32(257)), {}),
        (saver(".tif", lambda x: x.astype(np.int32)), {}),
        (saver(".tif", lambda x: x / np.float32(255)), {}),
        (saver(".tif", lambda x: x.astype(np.float32)), {}),
        (saver(".tif", lambda x: x / np.float32(127.5) - 1), {"range": (-1, 1)}),
        (saver(".png", lambda x: x * np.uint16(16)), {"range": (0, 4095)}),
    ],
)
def test_every_format_and_depth_gives_the_same_grey_pixels(tmp_path, save, options):
    images, _, about = folder(tmp_path, "train", path=write(tmp_path, save), **options)
    assert np.array_equal(images, IN_ORDER)
    assert about.notes == ()


@pytest.mark.parametrize("ending", [".jfif", ".avif"])
def test_lossy_formats_are_read_too(tmp_path, ending):
    if ending == ".avif" and "avif" not in features.get_supported():
        pytest.skip("this Pillow has no AVIF")
    images = folder(tmp_path, "train", path=write(tmp_path, saver(ending, quality=100)))[0]
    assert np.allclose(images, IN_ORDER, atol=4)


def test_colour_of_twelve_bits_keeps_its_depth(tmp_path):
    write(tmp_path, lambda x, stem: wide_png(np.stack([x, x, 0 * x], 2) * np.uint16(16), stem))
    with pytest.raises(BadInput, match=r"`range: \[0, 4095\]`"):
        load(tmp_path)
    images = folder(tmp_path, "train", path=tmp_path, range=(0, 4095))[0]
    assert np.array_equal(images, IN_ORDER * np.array([1, 1, 0])[:, None, None])


@pytest.mark.parametrize(
    ("save", "cause"),
    [
        (
            saver(".png", lambda x: x * np.uint16(16)),
            r"\d\.png: .* 0 to 3920\. .*`range: \[0, 4095",
        ),
        (saver(".png", lambda x: x.astype(np.uint16)), r"0 to 245\. .*`range: \[0, 255"),
        (saver(".tif", lambda x: x * np.float32(1.5)), r"\d\.tif: .* 0 to 367.5\. .*`range"),
        (saver(".tif", lambda x: x * np.float32("nan")), r"\d\.tif: the pixel at \[0, 0\] is NaN"),
    ],
)
def test_a_doubtful_depth_is_refused_with_the_file_its_range_and_the_option(tmp_path, save, cause):
    with pytest.raises(BadInput, match=cause):
        load(write(tmp_path, save))


def test_every_file_that_is_left_out_is_counted_but_for_those_of_macos(tmp_path):
    write(tmp_path)
    litter = [".DS_Store", "ant/.DS_Store", "ant/._0.png", "__MACOSX/ant/1.png"]
    for stray in [*litter, "ant/notes.txt", ".cache/1.png", "loose.png", "../Test/cat/a.xml"]:
        (tmp_path / "train" / stray).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / "train" / stray).write_text("junk")
    (tmp_path / "extra").mkdir()
    info = load(tmp_path).info
    assert (info.train + info.validation, info.classes) == (12, ["ant", "cat", "小 狗"])
    assert info.notes[0].startswith("Left out 4 files")
    assert f"ant{os.sep}notes.txt and 1 more" in info.notes[0]
    assert info.notes[1:] == ["Only the folders of splits are read, and not extra/."]


def test_frames_after_the_first_are_not_dropped_in_silence(tmp_path):
    first, second = map(Image.fromarray, IMAGES[:2])
    first.save(write(tmp_path) / "train/ant/film.gif", save_all=True, append_images=[second])
    assert "Only the first frame is read of train" in load(tmp_path).info.notes[0]


@pytest.mark.parametrize("ending", ["png", "gif"])
def test_one_colour_file_makes_both_splits_colour(tmp_path, ending):
    Image.new("RGB", (10, 8), "red").save(write(tmp_path) / "Test" / "cat" / f"red.{ending}")
    assert np.array_equal(folder(tmp_path, "train", path=tmp_path)[0], IN_ORDER.repeat(3, axis=1))


def test_narrow_colour_images_keep_their_channels(tmp_path):
    write(tmp_path, saver(".png", lambda x: np.stack([x[:, :2]] * 3, axis=2)))
    assert load(tmp_path).info.image_shape == (3, 8, 2)


@pytest.mark.parametrize("name", ["val", "VALID", "Validation"])
def test_without_a_test_folder_the_validation_folder_is_tested(tmp_path, name):
    data = load(write(tmp_path / "a", splits=("train", name)))
    assert data.test.digest == load(write(tmp_path / "b")).test.digest
    assert data.info.notes == [f"There is no test split, so '{name}' is the test set."]
    with pytest.raises(BadInput, match="gives the images of the test split"):
        load(tmp_path / "a", LoadOptions(validation="val"))


def test_a_validation_folder_beside_a_test_folder_is_used_only_on_request(tmp_path):
    write(tmp_path, splits=("train", "test", "Valid"))
    unused, used = load(tmp_path), load(tmp_path, LoadOptions(validation="val"))
    assert unused.info.notes == ["'Valid' is not used. `validation: valid` would validate on it."]
    assert (unused.info.train, used.info.train, used.info.notes) == (11, 12, [])
    assert used.validation.images.sum() == IMAGES.sum()


def test_resize_reads_mixed_sizes_and_leaves_those_that_have_it(tmp_path):
    Image.new("L", (5, 5), 77).save(write(tmp_path) / "train/ant/0.png")
    images = folder(tmp_path, "train", path=tmp_path, resize=(8, 10))[0]
    assert (images[0] == 77).all()
    assert np.array_equal(images[1:], IN_ORDER)


@pytest.mark.parametrize("folder_stays", [True, False])
def test_a_class_may_have_no_test_images(tmp_path, folder_stays):
    for file in (write(tmp_path) / "Test" / "ant").iterdir():
        file.unlink()
    if not folder_stays:
        (tmp_path / "Test" / "ant").rmdir()
    data = load(tmp_path)
    assert set(data.test.labels) == {1, 2}
    assert data.info.notes == ["No test image is of class ant."]


def test_a_class_is_the_same_with_its_accent_composed_or_not(tmp_path):
    write(tmp_path, splits=["train"], names=("e\u0301", "f", "g"))
    write(tmp_path, splits=["test"], names=("é", "f", "g"))
    assert np.array_equal(folder(tmp_path, "test", path=tmp_path)[0], IN_ORDER)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_class_named_in_latin_1_is_shown_with_its_bytes(tmp_path):
    write(tmp_path, names=("a", "b", os.fsdecode(b"caf\xe9")))
    assert load(tmp_path).info.classes == ["a", "b", r"caf\xe9"]


def damage_a_chunk(path):
    file = path / "train/cat/01.PNG"
    content = file.read_bytes()
    at = content.index(b"IDAT")
    file.write_bytes(content[: at - 4] + struct.pack(">I", 20) + content[at:])


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (
            lambda p: Image.new("L", (5, 5)).save(p / "train/cat/odd.png"),
            "odd.png is 5×5.*`resize`",
        ),
        (lambda p: (p / "train/bird").mkdir(), "bird: this class is empty"),
        (lambda p: (p / "train/cat/bad.gif").write_text("no"), "bad.gif: not a readable image"),
        (damage_a_chunk, r"01.PNG: not a readable image \(broken PNG"),
        (
            lambda p: (p / "Test/cat").rename(p / "Test/kat"),
            "kat: this class has no folder in train",
        ),
        (lambda p: (p / "Test").rename(p / "exam"), "test: no class folders"),
        (lambda p: (p / "train/cat/up").symlink_to(p / "train"), "up: this link leads back"),
    ],
)
def test_a_faulty_folder_is_refused_with_the_file_and_cause(tmp_path, spoil, cause):
    spoil(write(tmp_path))
    with pytest.raises(BadInput, match=cause):
        load(tmp_path)
