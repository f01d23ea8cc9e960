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
    for offset, split in enumerate(splits):
        for n, (image, label) in enumerate(zip(IMAGES, LABELS, strict=True)):
            (path / split / names[label]).mkdir(parents=True, exist_ok=True)
            save(np.roll(image, offset, axis=1), path / split / names[label] / f"{n:02}")
    return path


def load(path, keys=None, **options):
    return assemble("d", partial(folder, path, path=path, **options), keys or LoadOptions())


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
    test = load(tmp_path, LoadOptions(keep_test_copies=True)).test
    assert bar_of(test) == test.labels.tolist()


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
            "test class 'kat' has no training images",
        ),
        (lambda p: (p / "Test").rename(p / "exam"), "test: no class folders"),
        (lambda p: (p / "train/cat/up").symlink_to(p / "train"), "up: this link leads back"),
    ],
)
def test_a_faulty_folder_is_refused_with_the_file_and_cause(tmp_path, spoil, cause):
    spoil(write(tmp_path))
    with pytest.raises(BadInput, match=cause):
        load(tmp_path)


def write_with_table(path, place, header="file_name,label", more=lambda n: ""):
    """Save each image where `place` says, and its class in a metadata.csv."""
    rows = [header]
    for n, (image, label) in enumerate(zip(IMAGES, LABELS, strict=True)):
        (path / place(n)).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.roll(image, len(path.name), axis=1)).save(path / place(n))
        rows.append(f"{place(n)},{label}{more(n)}")
    (path / "metadata.csv").write_text("\n".join(rows))


def bar_of(split):
    return (split.images.mean(axis=(1, 3)).argmax(axis=1) // 2).tolist()


@pytest.mark.parametrize("place", ["part{1}/{0}.png", "{0}.png", "images/{0}.png"])
def test_a_label_column_gives_the_classes_wherever_the_files_lie(tmp_path, place):
    for split in ("train", "test"):
        write_with_table(tmp_path / split, lambda n: place.format(n, n % 2))
    data = load(tmp_path)
    assert data.info.classes == ["0", "1", "2"]
    assert all(bar_of(split) == split.labels.tolist() for split in (data.train, data.test))


def test_the_option_label_chooses_another_column_or_the_folders(tmp_path):
    for split in ("train", "test"):
        write_with_table(
            tmp_path / split,
            lambda n: f"p{n % 2}/{n}.png",
            "file,Label,size",
            lambda n: f",{n // 3}",
        )
    assert load(tmp_path, label="size").info.classes == ["0", "1", "2", "3"]
    assert load(tmp_path, label=False).info.classes == ["p0", "p1"]


def test_an_image_without_a_row_among_the_labels_is_refused(tmp_path):
    write_with_table(tmp_path, lambda n: f"{n}.png")
    png(IMAGES[0], tmp_path / "new")
    with pytest.raises(BadInput, match=r"none for new\.PNG"):
        load(tmp_path)


def test_class_folders_with_no_split_give_a_stratified_fifth(tmp_path):
    write(tmp_path, splits=["."], names=("bus", "car", "train"))
    for n, image in enumerate(bars(18, 1, (8, 10))[0]):
        png(image, tmp_path / ("bus", "car", "train")[n % 3] / f"more{n}")
    data = load(tmp_path)
    assert np.bincount(data.test.labels).tolist() == [2, 2, 2]
    assert (data.info.train + data.info.validation, data.info.test_copies) == (24, 0)
    assert bar_of(data.test) == data.test.labels.tolist()
    assert load(tmp_path, LoadOptions(trains=False, outputs=0)).info.test == 30


def test_one_folder_keeps_groups_whole_and_follows_a_split_column(tmp_path):
    write_with_table(
        tmp_path, lambda n: f"{n}.png", "file_name,label,thing", lambda n: f",{n % 6 + n // 9 * 6}"
    )
    data = load(tmp_path, LoadOptions(group="thing"))
    assert not set(data.test.groups) & {*data.train.groups, *data.validation.groups}
    parts = ["train"] * 9 + ["Test"] * 3
    write_with_table(
        tmp_path, lambda n: f"{n}.png", "file_name,label,split", lambda n: f",{parts[n]}"
    )
    assert set(load(tmp_path).test.attributes["split"]) == {"Test"}


@pytest.mark.parametrize("both", ['"cat,dog"', "dog | cat", "\"['cat', 'dog']\""])
def test_a_label_that_lists_several_classes_is_refused(tmp_path, both):
    cells = ["cat", "dog", both] * 4
    write_with_table(tmp_path, lambda n: f"{n}.png", "file_name,n,labels", lambda n: f",{cells[n]}")
    with pytest.raises(BadInput, match="lists several classes"):
        load(tmp_path)


def test_splits_under_other_names_are_never_taken_for_classes(tmp_path):
    assert load(write(tmp_path / "a", splits=("training", "testing"))).info.test == 12
    with pytest.raises(BadInput, match="Rename them train and test"):
        load(write(tmp_path / "b", splits=("seg_train", "seg_test")))


def test_tiny_imagenets_unsorted_images_are_not_taken_for_a_class(tmp_path):
    write(tmp_path, splits=["train"])
    write(tmp_path, splits=["val"], names=["images"] * 3)
    with pytest.raises(BadInput, match=r"val.images: no class folders.*metadata\.csv"):
        load(tmp_path)


def test_weights_need_only_a_test_folder(tmp_path):
    write(tmp_path, splits=["test"])
    info = load(tmp_path, LoadOptions(trains=False, outputs=0)).info
    assert (info.train, info.validation, info.test, len(info.classes)) == (0, 0, 12, 3)
    with pytest.raises(BadInput, match="train: no class folders"):
        load(tmp_path)
