"""The facts about a run's data, models, regimes and conditions that `run.json` keeps."""

from typing import Any

from bench.store.stored import Stored


class Placement(Stored):
    """How an image came onto the canvas."""

    size: tuple[int, int]  # its height and width there
    resized: bool  # whether images were stretched to that, or had it
    background: tuple[float, ...]
    ranges: dict[str, tuple[float, float]] = {}  # black and white, by the depth of an image file
    edge: float  # the mean shade at the edges of training images


class DatasetInfo(Stored):
    name: str
    noun: str  # what one example is called: "digit", "image"
    classes: list[str]
    image_shape: tuple[int, int, int]  # channels, height, width, on the canvas
    train: int
    validation: int
    test: int
    credit: str = ""
    notes: list[str] = []  # what its reader left out, or took for what
    preparation: Placement | None = None
    attributes: list[str] = []  # that its test examples have
    where: str = ""  # what its training images were chosen by: "azimuth from 300 to 40"
    group: str = ""  # the attribute whose values the intervals count
    test_groups: int = 0


class ModelInfo(Stored):
    name: str
    description: str  # the reference with the options that the suite gave
    tuned: bool  # on validation data. With nothing `chosen`, on the suite's word alone
    reference: dict[str, Any]  # enough to build it again; plug-in paths are relative to the run
    source: str  # digest of its plug-ins' code; empty for a built-in
    folders: list[str] = []  # where its plug-ins' imports start, relative to the run
    called: str = ""  # in a sentence: "the CapsNet"; empty where the name must serve
    chosen: dict[str, Any] = {}  # by `bench tune`; unless `tuned`, in another setting
    family: str = ""  # for a point of a grid, the model's name in the suite
    point: dict[str, Any] = {}
    weights: str = ""  # the name of its file or files, if it was trained elsewhere


class TestInfo(Stored):
    condition: str
    level: float
    identity: str  # with a trial's key and weights, it gives the key of a reading in the store
    metrics: list[str] = []  # that such a reading can hold
    labels: str = ""  # in place of its regime's, where it has other examples


class RegimeInfo(Stored):
    name: str
    augmentation: str  # "rotate up to 180, shift up to 2", or empty
    dataset: DatasetInfo
    seen: dict[str, float]  # condition -> the largest level of it that training showed
    tests: list[TestInfo] = []  # none in a run that doesn't say where its readings are
    labels: str = ""  # the key, among the readings, of its test images' classes
    trained_on: dict[str, list[float]] = {}  # condition with `by` -> the levels that training held


class ConditionInfo(Stored):
    name: str
    description: str
    level_label: str  # for an axis: "Angle (degrees)"
    levels: list[float]  # `clean` has the one level 0, and is level 0 of a perturbation too
    called: str = ""  # its images in a sentence: "turned digits"; may be empty
    attack: bool = False
    own_examples: bool = False  # it takes a subset of the test images, or another set
    names: list[str] = []  # of its levels 0, 1..., where those stand for an attribute's names
