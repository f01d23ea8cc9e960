from functools import partial

import numpy as np
import pandas as pd
import pytest

from bench.data.datasets.csv import csv
from bench.data.options import LoadOptions
from bench.data.prepare.assemble import assemble
from bench.errors import BadInput
from tests.bench.toy import bars

IMAGES, LABELS = bars(30, 0, (6, 6))
FRAME = pd.DataFrame(IMAGES.reshape(30, -1)).add_prefix("pixel")
FRAME.insert(0, "label", 5 * LABELS)  # 0, 5, 10: another order as text
TEXT = FRAME.to_csv(index=False, lineterminator="\n")


def saved(folder, text, name="d.csv", encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


def load(folder, text=TEXT, **options):
    return assemble("d", partial(csv, folder, path=saved(folder, text), **options), LoadOptions())


def test_one_file_gives_a_balanced_fifth_to_test_on_and_says_so(tmp_path):
    data = load(tmp_path)
    splits = (data.train, data.validation, data.test)
    found = [(x.tobytes(), y) for s in splits for x, y in zip(s.images, s.labels, strict=True)]
    assert sorted(found) == sorted(zip(map(np.ndarray.tobytes, IMAGES), LABELS, strict=True))
    assert np.bincount(data.test.labels).tolist() == [2, 2, 2]
    assert (data.info.classes, data.info.image_shape) == (["0", "5", "10"], (1, 6, 6))
    assert "6 of the 30 rows of d.csv" in data.info.notes[0]


def test_two_files_give_what_the_arrays_give(tmp_path):
    data = load(tmp_path, test=saved(tmp_path, FRAME[:9].to_csv(sep=";"), "t.csv"))
    ends = {"train": 30, "test": 9}
    arrays = assemble(
        "d", lambda split: (IMAGES[: ends[split]], LABELS[: ends[split]]), LoadOptions()
    )
    assert (data.training_digest, data.test.digest) == (arrays.training_digest, arrays.test.digest)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("\ufeff" + TEXT.replace("\n", "\r\n"), {}),
        (TEXT.replace(",", ";"), {}),
        (TEXT.replace(",", "\t"), {}),
        (TEXT.replace(",", ", "), {}),
        ("\n" + TEXT.replace("\n", "\n\n,,,\n"), {}),
        (TEXT.replace("\n", ",\n"), {}),
        (TEXT.upper(), {}),
        ("My digits\n\n" + TEXT, {}),
        (FRAME.to_csv(), {}),
        (FRAME.to_csv(index_label="Id", quoting=1), {}),
        (FRAME.astype(float).to_csv(index=False, sep=";", decimal=","), {}),
        (FRAME[sorted(FRAME.columns, reverse=True)].to_csv(index=False), {}),
        (FRAME.assign(usage="a, b").to_csv(index=False), {"ignore": ("Usage",)}),
        (TEXT.replace("label", "Ziffer"), {"label": "ziffer"}),
        (FRAME.to_csv(index=False, header=False), {"label": "first"}),
        (FRAME.to_csv(index=False, header=list(map(str, range(37)))), {"label": "first"}),
    ],
    ids=range(16),
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text, options):
    plain, other = load(tmp_path), load(tmp_path, text, **options)
    assert (other.training_digest, other.test.digest) == (plain.training_digest, plain.test.digest)
    assert other.info.classes == plain.info.classes


@pytest.mark.parametrize("style", [{}, {"sep": ";", "decimal": ","}])
def test_fractions_are_read_with_a_point_or_a_comma(tmp_path, style):
    fractions = (FRAME / 255).assign(label=FRAME.label).to_csv(index=False, **style)
    images = load(tmp_path, fractions).train.images
    assert np.allclose(images * 255, load(tmp_path).train.images, atol=1e-4)


def test_names_as_labels_and_a_shape_that_is_not_square(tmp_path):
    named = FRAME.assign(label=np.array(["NA", "T-shirt, top", "猫"])[LABELS]).to_csv(index=False)
    info = load(tmp_path, named, shape=(4, 3, 3)).info
    assert (info.classes, info.image_shape) == (["NA", "T-shirt, top", "猫"], (3, 4, 3))


def test_a_test_file_without_labels_is_refused_with_the_way_out(tmp_path):
    test = saved(tmp_path, FRAME.drop(columns="label").to_csv(index=False), "test.csv")
    with pytest.raises(BadInput, match=r"test.csv: no column is called 'label'.*alone, as `path`"):
        load(tmp_path, test=test)


def test_another_encoding_is_refused_until_it_is_named(tmp_path):
    path = saved(tmp_path, TEXT, encoding="utf-16")
    with pytest.raises(BadInput, match=r"d\.csv: not readable as text.*`encoding`"):
        csv(tmp_path, "train", path=path)
    assert len(csv(tmp_path, "train", path=path, encoding="utf-16")[0]) == 24


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (FRAME.to_csv(index=False, header=False), "`label: first` or `label: last`"),
        (FRAME.assign(extra=1).to_csv(index=False), "37 columns of pixels.*`shape`.*`ignore`"),
        (TEXT + "5,1,2\n", "line 32: 3 cells, where the first line has 37"),
        (TEXT + "5" + ",1" * 37, "line 32: 38 cells"),
        (TEXT + "5," + ",1" * 35, "line 32: pixel0 is '', which is no number"),
        (TEXT + "5" + ",1" * 35 + ",nan", "line 32: pixel35 is 'nan'"),
        (TEXT + ",1" * 36, "line 32: the label is empty"),
        (TEXT + "5" + ",-1" * 36, "run from -1 to .*`range`"),
        (TEXT.splitlines()[0], "no rows below the header"),
        ("", "no line has a label and pixels"),
    ],
    ids=range(10),
)
def test_a_faulty_table_is_refused_with_the_line_and_cause(tmp_path, text, cause):
    with pytest.raises(BadInput, match=rf"d\.csv.*{cause}"):
        load(tmp_path, text)
