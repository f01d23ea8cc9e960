"""What counts as an edit of a Python object, and what its copy does."""

import pickle
import sys

import numpy as np
import pytest
import torch

from bench.errors import BadInput
from bench.refs.contents import Contents
from bench.suite.file import open_suite
from bench.suite.python import from_python
from bench.suite.read import read_suite

IMPORTS = """
import enum, functools, random
from dataclasses import dataclass
from random import random as draw
from typing import Generic, TypeVar
import numpy as np, torch
import torch.nn.functional as F
from torch import nn
from bench_models import squash
"""
CODE = '''
WIDTH = 4
UNUSED = 1
TABLE = {"a": np.arange(3), "b": torch.ones(2), "c": {"x", "y", "z"}}
T = TypeVar("T")

class Mode(enum.Enum):
    SOFT = 1

@dataclass
class Config:
    gain: float = 2.0

CONFIG = Config()

@functools.lru_cache(maxsize=None)
def depth(n):
    return 0 if n == 0 else depth(n - 1) + 1

def scaled(by):
    return lambda x: x * by

twice = scaled(2)

class Reversed(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        return x.clone()
    @staticmethod
    def backward(context, gradient):
        return -gradient

class Base(nn.Module, Generic[T]):
    shift = 0.5
    @functools.cached_property
    def floor(self):
        return 7

class Net(Base):
    """Its docstring."""
    def __init__(self, image_shape, classes, *, mode=Mode.SOFT, rate=0.25):
        super().__init__()
        class Inner:
            width = WIDTH
        self.width, self.is_soft = Inner.width, mode is Mode.SOFT
    @torch.no_grad()
    def noise(self):
        return draw()
    def forward(self, x):
        try:
            x = F.softmax(squash(x), dim=1)
        except KeyError:
            pass
        x = twice(Reversed.apply(x)) * CONFIG.gain + self.shift + self.floor + depth(3)
        return x + TABLE["b"].sum() + len(TABLE["c"]) + int(TABLE["a"].sum())
'''


def held(thing):
    return from_python({"use": thing}, "suite")["use"]


def digest(thing):
    return Contents().digest(thing)


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        ("UNUSED = 1", "UNUSED = 2\n\n\ndef other(): pass", False),
        ("Its docstring.", "Other words.\n\n", False),
        (
            "    def forward(self, x):\n",
            '    def forward(self, x):\n        "New."  # too\n',
            False,
        ),
        ("dim=1)", "\n dim=1,\n)", False),
        ("class Inner:", 'class Inner:\n            "Words."', False),
        ('"x", "y", "z"', '"z", "y", "x"', False),
        ("WIDTH = 4", "WIDTH = 5", True),
        ("WIDTH = 4", "WIDTH = 4.0", True),
        ("np.arange(3)", "np.arange(1, 4)", True),
        ("torch.ones(2)", "torch.zeros(2)", True),
        ("Config()", "Config(3.0)", True),
        ("(n - 1) + 1", "(n - 1) - 1", True),
        ("scaled(2)", "scaled(3)", True),
        ("-gradient", "gradient", True),
        ("shift = 0.5", "shift = 0.6", True),
        ("return 7", "return 8", True),
        ("rate=0.25", "rate=0.5", True),
        ("dim=1", "axis=1", True),
        ("F.softmax", "F.log_softmax", True),
        ("return draw()", "return -draw()", True),
        ("except KeyError", "except IndexError", True),
    ],
)
def test_an_edit_counts_only_if_the_class_can_reach_it(kernel, old, new, counts):
    assert CODE.count(old) == 1
    before = digest(kernel(IMPORTS, CODE).Net)
    assert (digest(kernel(IMPORTS, CODE.replace(old, new)).Net) != before) == counts


def test_neither_using_a_class_nor_joining_its_cells_changes_its_digest(kernel):
    script = digest(kernel(IMPORTS + CODE).Net)
    main = kernel(IMPORTS, CODE)
    model = main.Net((1, 2, 2), 2)
    model(torch.ones(1, 2, requires_grad=True)).sum().backward()
    model.noise(), pickle.dumps(main.CONFIG), main.Base.__annotations__
    assert digest(main.Net) == script
    assert "squash" in held(main.Net).syntax.borrowed  # so its revisions reach the key


def test_a_copy_works_without_the_notebook_and_leaves_the_class_alone(kernel):
    main, x = kernel(IMPORTS, CODE), torch.tensor([[1.0, 2.0]], requires_grad=True)
    expected, forward = main.Net(0, 0)(x), main.Net.forward
    entry = from_python({"use": main.Net, "mode": main.Mode.SOFT}, "suite")
    assert main.Net.forward is forward
    main.CONFIG.gain = 100
    kernel()
    for sent in (entry, pickle.loads(pickle.dumps(entry))):
        model = sent["use"].value(0, 0, mode=sent["mode"].value)
        assert (model.width, model.is_soft) == (4, True)
        assert torch.equal(model(x), expected)
        assert torch.autograd.grad(model(x)[0, 0], x)[0][0, 0] < 0
        main.random.seed(1)
        first = model.noise()
        main.random.seed(1)
        assert model.noise() == first  # a trial's seed reaches it


@pytest.mark.parametrize(
    "use", ["import gains\nf = lambda: gains.get()", "from gains import get as f"]
)
def test_the_users_modules_count_and_travel_as_they_are_in_memory(
    kernel, tmp_path, monkeypatch, use
):
    (tmp_path / "gains.py").write_text("GAIN = 1\ndef get(): return GAIN")
    monkeypatch.syspath_prepend(tmp_path)
    function = kernel(use).f
    before = digest(function)
    sys.modules["gains"].GAIN = 2
    after = held(function)
    del sys.modules["gains"]
    (tmp_path / "gains.py").unlink()
    assert after.syntax.digest != before
    assert pickle.loads(pickle.dumps(after)).value() == 2


def keys_of(**models):
    suite = read_suite(open_suite({"models": models}))
    return {name: model.ref.identity for name, model in suite.models.items()}


def test_objects_as_options_count_by_content_and_built_ins_keep_their_keys(kernel):
    from bench_models import CapsNet, Uniform

    build = kernel("def build(shape, classes, *, parts=None): pass").build
    found = keys_of(
        a={"use": build, "parts": [1, torch.ones(2)]},
        same={"use": build, "parts": [np.int64(1), torch.ones(2)]},
        other={"use": build, "parts": [1, torch.zeros(2)]},
        plain={"use": build, "parts": [2, torch.ones(2)]},
        named={"use": "capsnet", "routing": "uniform"},
        given={"use": CapsNet, "routing": Uniform},
    )
    assert found["a"] == found["same"]
    assert found["other"] != found["a"] != found["plain"]
    assert found["named"] == found["given"]


@pytest.mark.parametrize("value", [(3, 3), {0: 1.5}, [{"a": (1,)}], {"a": [1]}])
def test_an_option_arrives_as_it_was_written(kernel, value):
    build = kernel("def build(shape, classes, *, option): return option").build
    suite = read_suite(open_suite({"models": {"m": {"use": build, "option": value}}}))
    assert suite.models["m"].ref.bind()(0, 0) == value


def test_a_dict_that_holds_an_earlier_definition_gets_a_warning(kernel):
    first = "def build(shape, classes): return 1\n", "suite = {'models': {'m': build}}"
    for again, warns in [(first[0], False), (first[0].replace("1", "2"), True)]:
        notes = read_suite(open_suite(kernel(*first, again).suite)).notes
        assert any("defined again" in note for note in notes) == warns


BAD = """
from __future__ import annotations
import threading
from typing import Literal
import numpy as np
from torch import nn
LOCK = threading.Lock()
def helper(): return LOCK
def locked(shape, classes): return helper()
def importing(shape, classes): import beside
def fine(shape, classes, *, width: int = 1, pool: Literal["max", "mean"] = "max"): pass
loop = {}
loop["loop"] = loop
"""


@pytest.mark.parametrize(
    ("suite", "message"),
    [
        ("fine", "a path, a shipped name or a dict, not a function"),
        ("{}", "suite: models: this key is required"),
        ("{'models': {'m': locked}}", "models.m: in helper -> LOCK, a lock can't be copied"),
        ("{'models': {'m': importing}}", "your module beside is imported inside importing"),
        ("{'models': {'m': nn.Linear(1, 1)}}", "models.m: .* already built"),
        ("{'models': {'m': {'use': np.ones(2)}}}", "expected a class or a function"),
        ("{'models': {'m': lambda: 0}}", r"a model is called as lambda\(image_shape, classes"),
        ("{'models': {'m': {'use': fine, 'widht': 2}}}", "Did you mean 'width'"),
        ("{'models': {'m': {'use': fine, 'pool': 'min'}}}", "models.m.pool: should be 'max' or"),
        ("{'models': {'m': {'use': fine, 'width': nn.ReLU}}}", "width: should be a valid integer"),
        ("{'models': {'m': {'use': 'cnn', 'size': nn.ReLU}}}", "cnn takes plain values"),
        ("{'models': {'m': 'cnn'}, 'dataset': np.ones((2, 2))}", 'write {"use": "arrays"'),
        ("{'models': {fine: 'cnn'}}", "a key must be a name"),
        ("{'models': {1: 'cnn', '1': 'cnn'}}", "duplicate key '1'"),
        ("{'models': {'m': 'cnn'}, 'about': '\\ud800'}", "half of a character"),
        ("loop", "nested deeper than the limit"),
    ],
)
def test_a_bad_dict_is_refused_with_its_key(kernel, tmp_path, monkeypatch, suite, message):
    (tmp_path / "beside.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(BadInput, match=message):
        read_suite(open_suite(kernel(BAD, f"suite = {suite}").suite))


def test_numpys_numbers_tuples_and_ranges_mean_what_yaml_would(tmp_path):
    (tmp_path / "s.yaml").write_text(
        "{models: {m: cnn}, seeds: [2, 4], train: {lr: 0.1},"
        " conditions: {r: {use: rotate, levels: [0, 0.3]}, s: {use: shift, levels: [1, 2]}}}"
    )
    conditions = {
        "r": {"use": "rotate", "levels": np.array([0, 0.3], np.float32)},
        "s": {"use": "shift", "levels": range(1, 3)},
    }
    suite = {"models": {"m": "cnn"}, "seeds": (2, 4), "train": {"lr": np.float32(0.1)}}
    given = open_suite(suite | {"conditions": conditions}).tree.plain()
    assert given == open_suite(tmp_path / "s.yaml").tree.plain()
