"""Whatever a reader is given, it gives a sound dataset or BadInput."""

from functools import partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from hypothesis import event, given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from PIL import Image

from bench.data.background import Background
from bench.data.datasets.csv import csv
from bench.data.datasets.folder import folder
from bench.data.datasets.npz import npz
from bench.data.options import LoadOptions
from bench.data.prepare.assemble import assemble
from bench.errors import BadInput
from tests.bench.toy import bars

IMAGES, LABELS = bars(12, 0, (6, 6))


def rarely(strategy, usual=None):
    """Most inputs must be nearly sound, or the first check would be the only one that is tried."""
    return st.integers(0, 4).flatmap(lambda n: strategy if n == 4 else st.just(usual))


sizes = st.tuples(*[st.sampled_from([1, 2, 6, 9])] * 2)
ranges = rarely(st.sampled_from([(0, 1), (-1, 1), (0, 255), (0, 4095), (-1e30, 1e30), (0, 1e-320)]))
forms = st.fixed_dictionaries(
    {
        "channels": rarely(st.sampled_from(["first", "last"])),
        "shape": rarely(st.sampled_from([(6, 6), (1, 1), (3, 4, 3), (2, 2, 9)])),
        "range": ranges,
    }
)
load_options = st.builds(
    LoadOptions,
    canvas=rarely(sizes),
    validation=rarely(st.sampled_from([1, 50, "val"])),
    train_size=rarely(st.integers(1, 20)),
    test_size=rarely(st.integers(1, 20)),
    resize=rarely(sizes),
    background=rarely(st.sampled_from([Background((1.0,)), Background((0.2, 0.5, 1.0))])),
)
damage = rarely(st.lists(st.tuples(st.floats(0, 1), st.integers(0, 3), st.binary(max_size=3))), [])


def damaged(content, edits):
    for share, length, new in edits:
        at = int(share * len(content))
        content = content[:at] + new + content[at + length :]
    return content


def read(reader, files, keys, target="", **options):
    with TemporaryDirectory() as scratch:
        for name, content in files.items():
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).write_bytes(content)
        try:
            data = assemble("d", partial(reader, None, path=Path(scratch, target), **options), keys)
        except BadInput as error:
            event("refused")
            assert str(error).encode()  # noqa: PT017
            return
    event("read")
    assert data.info == data.info.model_validate_json(data.info.model_dump_json())
    for split in (data.train, data.validation, data.test):
        assert split.images.shape == (len(split), *data.info.image_shape)
        assert split.images.dtype == np.uint8 or 0 <= split.images.min() <= split.images.max() <= 1
        assert split.targets(len(data.info.classes)).any(axis=1).all() or split.several is not None


dtypes = arrays.scalar_dtypes() | arrays.unicode_string_dtypes() | arrays.byte_string_dtypes()
sides = st.lists(st.integers(0, 4), max_size=4)
anything = arrays.arrays(
    dtypes | arrays.array_dtypes(), sides.map(tuple) | sides.map(lambda rest: (12, *rest))
)
numbers = arrays.floating_dtypes() | arrays.integer_dtypes() | arrays.boolean_dtypes()
pixels = rarely(anything | arrays.arrays(numbers, IMAGES.shape), IMAGES)
labels = rarely(anything | arrays.arrays(bool, (12, 3)) | arrays.arrays(dtypes, 12), LABELS)
members = st.fixed_dictionaries(
    {"x_train": pixels, "y_train": labels, "x_test": pixels, "y_test": labels},
    optional={"X_val": pixels, "y_val": labels},
)


@pytest.mark.slow
@given(members, st.sampled_from([np.savez, np.savez_compressed]), damage, load_options, forms)
def test_any_npz_is_read_or_refused(members, save, edits, keys, form):
    save(file := BytesIO(), **members)
    read(npz, {"d.npz": damaged(file.getvalue(), edits)}, keys, "d.npz", **form)


odd_cells = ["", '"', "nan", "1e400", "1e39", "-1", "0.5", "0,5", "300", "label", "id", "\0", "\n"]
cell_edits = st.tuples(
    st.integers(0, 12), st.integers(0, 36), st.sampled_from(odd_cells) | st.text()
)


@given(
    st.lists(cell_edits, max_size=2),
    st.sampled_from(",;\t|"),
    rarely(st.tuples(st.integers(0, 12), st.integers(0, 36)), (13, 37)),
    damage,
    load_options,
    forms,
    rarely(st.sampled_from(["first", "last", "p3", ""])),
    rarely(st.sampled_from(["utf-16", "latin-1", "hex", "idna", "\0"]), "utf-8-sig"),
)
def test_any_table_is_read_or_refused(cells, mark, extent, edits, keys, form, label, encoding):
    rows = [["label", *(f"p{n}" for n in range(36))]]
    rows += np.column_stack([LABELS, IMAGES.reshape(12, -1)]).astype(str).tolist()
    for row, column, text in cells:
        rows[row][column] = text
    text = "\n".join(mark.join(row[: extent[1]]) for row in rows[: extent[0]])
    files = {"d.csv": damaged(text.encode(), edits)}
    read(csv, files, keys, "d.csv", label=label, encoding=encoding, **form)


KINDS = {
    "png": ["1", "L", "LA", "P", "RGB", "RGBA", "I;16"],
    "tiff": ["I", "F", "CMYK", "I;16B", "PA", "YCbCr", "LAB"],
    "jpeg": ["L", "RGB", "CMYK"],
    "gif": ["L", "P"],
    "ppm": ["1", "I", "RGB"],
    **{name: ["RGB"] for name in ("bmp", "webp", "tga", "pcx", "sgi", "dds", "jpeg2000")},
}


@st.composite
def image_files(draw):
    kind = draw(st.sampled_from(list(KINDS)))
    image = Image.new(draw(st.sampled_from(KINDS[kind])), draw(rarely(sizes, (6, 6))))
    image.frombytes(draw(st.binary(min_size=1, max_size=4)) * 400)
    image.save(file := BytesIO(), kind)
    return damaged(file.getvalue(), draw(damage | damage))


def plain(image):
    Image.fromarray(image).save(file := BytesIO(), "png")
    return file.getvalue()


SOUND = {f"{('train', 'test')[n // 4]}/{n % 2}/{n}.png": plain(IMAGES[n]) for n in range(6)}
places = st.tuples(
    rarely(st.sampled_from(["test", "val", "Valid", "x"]), "train"),
    rarely(st.sampled_from([".", "é", "e\u0301", ".git", "0/deep"]), "0"),
    st.sampled_from(["a.png", "b.txt", "c", ".d.gif"]),
).map("/".join)


@given(
    st.dictionaries(places, image_files() | st.binary(), max_size=3),
    load_options,
    rarely(sizes),
    ranges,
)
def test_any_folder_is_read_or_refused(files, keys, resize, ends):
    read(folder, SOUND | files, keys, resize=resize, range=ends)
