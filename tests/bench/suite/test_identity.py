import pytest
import torch

import bench
from bench.errors import BadInput
from bench.refs.builtins import BUILTINS
from bench.refs.revisions import TRAINING, Change
from bench.refs.syntax import syntax_of
from bench.tools.plugins.check import find
from bench.trial.job import TrainingSpec
from bench.trial.recipe import Recipe
from tests.bench.golden.cases import data

CODE = "class A:\n    def f(self, x=1):\n        return [x, 'a']\n"


def digest(text):
    return syntax_of(text.encode(), "").digest


@pytest.mark.parametrize(
    "text",
    [
        "# note\n" + CODE.replace("\n", "  # note\n\n"),
        '"""Doc."""\n' + CODE.replace("1):", '1):\n        """Doc."""'),
        "\ufeff" + CODE.replace("\n", "\r\n").replace("'", '"').replace("    ", "\t"),
    ],
)
def test_comments_docstrings_and_layout_are_not_edits(text):
    assert digest(text) == digest(CODE)


def test_every_real_edit_is_one():
    edits = [("1", "2"), ("1", "1.0"), ("1", "True"), ("1", "None"), ("1", "0"), ("'a'", "'b'")]
    edits += [("[x, 'a']", "['a', x]"), ("[x, 'a']", "[[x], 'a']"), ("[x, 'a']", "[[x, 'a']]")]
    texts = [CODE, *(CODE.replace(*edit) for edit in edits)]
    assert len(set(map(digest, texts))) == len(texts)


@pytest.mark.parametrize(
    ("text", "uses"),
    [
        ("from bench_models import CapsNet as Net", True),
        ("import bench_models.capsnet\nbench_models.capsnet.CapsNet", True),
        ("from bench_models import *\nCapsNet", True),
        ("from bench_models import squash\nclass CapsNet: pass\nx = self.CapsNet", False),
    ],
)
def test_a_plugin_uses_the_builtins_that_it_takes_from_us(text, uses):
    assert ("CapsNet" in syntax_of(text.encode(), "").borrowed) == uses


def keys(result):
    return {trial.model: trial.key for trial in result.run.summary.trials}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "retrained"),
    [
        (Change(("CapsNet",)), {"caps", "wrapped"}),
        (Change(("CapsNet",), classes=lambda classes: classes != 3), set()),
        (Change(("CapsNet",), options=lambda options: "shared" in options), {"wrapped"}),
        (Change(("Uniform",)), {"caps"}),
        (Change(("noise",), training_only=True), {"a", "b", "caps", "wrapped"}),
        (Change((TRAINING,)), {"a", "b", "caps", "wrapped"}),
        (Change(("measure/accuracy", "CNN")), set()),
    ],
)
def test_a_revision_retrains_what_it_reaches(toy, run, monkeypatch, change, retrained):
    toy.write(
        "w.py", "from bench_models import CapsNet\ndef w(s, c): return CapsNet(s, c, size='tiny')"
    )
    sets = ["seeds=1", "train.epochs=0", "dataset.canvas=14", "models.wrapped=w.py:w"]
    sets.append("models.caps={use: capsnet, size: tiny, routing: uniform}")
    before = run(*sets)
    monkeypatch.setattr("bench.refs.revisions.CHANGES", (*bench.refs.revisions.CHANGES, change))
    if "caps" in retrained and change.names[0][0].isupper():
        with pytest.raises(BadInput, match="has changed since 'caps' was trained"):
            before.model("caps")
    after = keys(run(*sets))
    assert {name for name, key in keys(before).items() if key != after[name]} == retrained


@pytest.mark.slow
def test_a_file_that_an_option_names_counts_by_its_content(toy, run):
    toy.write(
        "f.py",
        "from pathlib import Path\nfrom models import Net\n"
        "def f(s, c, *, table: Path): return Net(s, c)",
    )

    def key(name, content):
        toy.write(name, content)
        return keys(run("train.epochs=0", f"models.f={{use: 'f.py:f', table: {name}}}"))["f"]

    assert key("t.txt", "1") == key("moved.txt", "1") != key("t.txt", "2")


@pytest.mark.slow
def test_inline_weights_are_not_stored_as_those_of_two_workers(run):
    def same(ref):
        return len({TrainingSpec(ref, Recipe(workers=n)).identity(data()) for n in (1, 2)}) == 1

    assert (same(find("cnn")), same(find("tests.bench.golden.cases:Fixed"))) == (True, False)
    assert not same(find("resnet"))
    assert not same(find("capsnet", sets=["backbone=resnet"]))
    assert keys(run("train.workers=2", "train.epochs=0")) == keys(run("train.epochs=0"))


def test_no_two_built_ins_share_the_name_that_keys_and_revisions_use():
    targets = {target for names in BUILTINS.values() for target in names.values()}
    assert len({target.rpartition(":")[2] for target in targets}) == len(targets)


@pytest.mark.parametrize("backbone", [False, True])
def test_em_is_revised_on_a_backbone_alone_and_older_weights_get_the_older_em(backbone):
    ref = find("capsnet", sets=["routing=em", *["backbone=resnet"] * backbone])
    assert ref.revisions(10, training=True) == ({"EM": 2} if backbone else {})
    for stored, relative in [({}, False), ({"EM": 2}, backbone)]:
        with torch.device("meta"):
            model = ref.at(stored, 10).bind()((3, 32, 32), 10)
        assert model.capsules[-1].routing.relative == relative
