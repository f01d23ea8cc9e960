"""`bench inspect`, and the same picture in a report."""

import shutil
from pathlib import Path

import pytest
from PIL import Image
from typer.testing import CliRunner

import bench
from bench.cli.app import app
from bench.errors import BadInput
from bench.report.sections import report_page
from bench.runner.inspect import Wanted, inspect_trial
from bench.store.samples import from_png
from tests.bench.toy import Toy

pytestmark = pytest.mark.slow

SUITE = """\
name: toy
dataset: {use: npz, path: bars.npz, validation: 15}
seeds: 1
train: {epochs: 1}
models:
  cnn: {use: cnn, size: tiny}
  deep: {use: capsnet, size: tiny, hidden: [4]}
  untrained: {use: capsnet, size: tiny, train: {epochs: 0}}
conditions:
  clean: {measure: [nudges]}
  noisy: {use: noise, levels: [0.25, 0.5], measure: [inspect]}
  overlapped: {use: overlap, shift: 1}
claims:
  noise: {model: deep, beats: cnn, under: noisy}
"""


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    toy = Toy(tmp_path_factory.mktemp("inspect"))
    toy.save_data((16, 20))
    toy.write("toy.yaml", SUITE)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("bench.runner.api.write_report", lambda folder, run: None)
        return bench.load(bench.run(toy.suite, out=toy.out, inline=True, quiet=True).folder)


def seen(result, model="cnn", **wanted):
    return inspect_trial(result, result.trial(model), Wanted(**wanted), lambda note: None)[0]


def command(result, *arguments):
    return CliRunner().invoke(app, ["inspect", str(result.folder), *map(str, arguments)])


def test_the_command_writes_the_picture(result, tmp_path):
    out = tmp_path / "new folder" / "picture.PNG"
    assert command(result, "cnn", "--out", out).exit_code == 0
    with Image.open(out) as picture:
        assert picture.format == "PNG"
        assert len(picture.getcolors(2**24)) > 100


def test_a_file_and_the_first_test_image_give_the_same_picture(result, tmp_path):
    stored = seen(result)
    Image.fromarray(from_png(stored.image)).save(tmp_path / "first.png")
    assert seen(result, file=tmp_path / "first.png") == stored.updated(truth=None)
    assert seen(result, of_class=str(stored.truth[0])) == stored  # from the dataset itself


def test_a_test_image_is_the_one_that_the_run_scored(result):
    (frame,) = (f for f in result.run.samples[0].specimens[2].frames if f.level == 0.25)
    counted = result.examples("cnn", "overlapped", metric="accuracy").dropna(subset="value")
    number = counted.query("label == '2'").example.min()
    found = seen(result, example=number, under="Noisy", level="1/4")
    (answer,) = (answer for answer in frame.answers if answer.model == "cnn")
    assert (found.image, found.truth) == (frame.image, [2])
    assert found.scores[answer.labels[0]] == pytest.approx(answer.score, abs=1e-3)
    assert len(seen(result, under="overlapped").truth) == 2


def test_a_report_draws_the_same_picture_for_the_claims_models_first(result):
    stored = result.run.samples[0].inspections
    assert [(one.condition, one.level, one.model) for one in stored] == [
        ("clean", 0, "deep"),
        ("noisy", 0.5, "deep"),
        ("noisy", 0.5, "cnn"),
    ]
    assert stored[2].inspection == seen(result, of_class="0", under="noisy")
    assert max(len(one.model_dump_json()) for one in stored) < 20_000
    figures = [name for name in report_page(result.run).charts.values() if "inspect" in name]
    assert figures == ["inspect-deep-clean", "inspect-deep-noisy", "inspect-cnn-noisy"]


def test_only_other_test_images_need_the_data_and_it_must_be_the_runs(result, tmp_path):
    shutil.copytree(result.folder.parents[2], tmp_path, dirs_exist_ok=True)
    toy = Toy(tmp_path)
    toy.save_data((16, 21))
    copy = bench.load(toy.run_folder)
    with pytest.raises(BadInput, match="changed since the run"):
        seen(copy, example=1)
    (tmp_path / "bars.npz").unlink()
    with pytest.raises(BadInput, match="Give --data-dir, or an image file"):
        seen(copy, example=1)
    assert seen(copy) == seen(result)


def test_a_run_of_an_earlier_release_is_inspected_on_an_image_of_its_report(tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "runner/release-0.2/results", tmp_path / "out")
    (tmp_path / "out/store").rename(tmp_path / "out/.store")
    old = bench.load(tmp_path / "out/second/quick")
    frame = old.run.samples[0].specimens[0].frames[0]
    (answer,) = (answer for answer in frame.answers if answer.model == "capsnet")
    assert seen(old, "capsnet").scores[answer.labels[0]] == pytest.approx(answer.score, abs=1e-3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("cnn --out x.txt", "ends in one of .png"),
        ("cnn own.png --out own.png", "overwrite the image itself"),
        ("cnn own.png --under noisy --out x.png", "can't go with the file"),
        ("cnn absent.png --out x.png", "no such file"),
        ("cn --out x.png", "unknown trial"),
        ("cnn --under nosy --out x.png", "Did you mean 'noisy'"),
        ("cnn --under noisy --level 1/0 --out x.png", "It has 0.25 and 0.5"),
        ("cnn --example 60 --out x.png", "There are 0 to 59"),
        ("cnn --example -1 --out x.png", "There are 0 to 59"),
        ("cnn --class cat --out x.png", "unknown class 'cat'"),
        ("cnn --class 1 --example 1 --out x.png", "Remove one"),
    ],
)
def test_bad_input_is_refused_and_writes_nothing(result, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own.png").write_bytes(b"mine")
    error = command(result, *arguments.split()).exception
    assert isinstance(error, BadInput)
    assert message in str(error)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"mine"]
