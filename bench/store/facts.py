"""The facts about a run's data, models, regimes and conditions that `run.json` keeps.

They are data, with no sentences of ours. The report puts them into words.
"""

from typing import Any

from bench.store.stored import Stored


class Component(Stored):
    """A dataset, a perturbation or a routing, as the suite named it."""

    use: str
    """A built-in's name, or a plug-in's reference."""
    options: dict[str, str] = {}
    """The options that the suite gave, with each value as text."""


class Placement(Stored):
    """How an image was put onto the canvas."""

    size: tuple[int, int]
    """Its height and width there."""
    resized: bool
    """Whether images were stretched to that size, or already had it."""
    background: tuple[float, ...]
    """The value of each channel around the image."""
    reflected: bool = False
    """Whether a canvas and perturbations mirror the images' edges, in place of `background`."""
    ranges: dict[str, tuple[float, float]] = {}
    """The values of black and white, by the bit depth of an image file."""
    edge: float
    """The mean brightness at the edges of the training images."""


class DatasetInfo(Stored):
    """The data of one regime."""

    name: str
    """Its reference with its options, as in `npz (path: d.npz)`."""
    component: Component | None = None
    """The same as data. It is filled in when the run folder is written."""
    called: str = ""
    """The suite's own name for it, such as "CIFAR-10"."""
    noun: str
    """What one example is called: "digit", "image"."""
    classes: list[str]
    """The name of each class, in the order of the labels."""
    image_shape: tuple[int, int, int]
    """Channels, height and width, on the canvas."""
    train: int
    """The number of training examples."""
    validation: int
    """The number of validation examples."""
    test: int
    """The number of test examples."""
    test_copies: int = 0
    """How many training and validation images were left out as exact copies of test images."""
    several: bool = False
    """Whether any training or test image has several classes, or none."""
    credit: str = ""
    """Who made the data."""
    notes: list[str] = []
    """What its reader left out or assumed."""
    preparation: Placement | None = None
    """How `bench predict` prepares a new image."""
    attributes: list[str] = []
    """The names of the attributes that its test examples have."""
    where: str = ""
    """The rule that chose its training images: "azimuth from 300 to 40"."""
    group: str = ""
    """The attribute whose values the intervals count, in place of single images."""
    test_groups: int = 0
    """How many values that attribute has among the test images."""


class Objective(Stored):
    """A validation value that `bench tune` optimised."""

    metric: str
    """Its name, with its layer if it has one."""
    condition: str
    """The condition under which it was measured."""


class MatchInfo(Stored):
    """How a baseline was sized to another model."""

    model: str
    """That model's name in the suite."""
    by: str
    """What was matched: "parameters" or "flops"."""
    sizes: dict[str, dict[str, int | float]]
    """For each regime, the options that this added to the baseline's `reference`."""


class ModelInfo(Stored):
    """One model of the suite, or one point of its grid."""

    name: str
    about: str = ""
    """The suite's own description of it."""
    definition: str
    """Its reference with the options that the suite gave, as in `cnn (size: compact)`."""
    tuned: bool
    """Whether `chosen` was tuned on this run's validation data, for this model and recipe."""
    reference: dict[str, Any]
    """Enough to build it again. The paths of plug-ins are relative to the run folder."""
    source: str
    """The digest of its plug-ins' code. It is empty for a built-in."""
    folders: list[str] = []
    """Where its plug-ins' imports start, relative to the run folder."""
    objects: list[str] = []
    """The texts in `reference` that stand for Python objects, which no run folder holds."""
    called: str = ""
    """Its name in a sentence, such as "the CapsNet". If it is empty, `name` serves."""
    chosen: dict[str, Any] = {}
    """The values that `bench tune` chose. Unless `tuned`, that was in another setting."""
    tuned_for: list[Objective] = []
    """What that choice optimised. It is empty for the clean validation accuracy."""
    family: str = ""
    """For a point of a grid, the model's name in the suite."""
    point: dict[str, Any] = {}
    """For a point of a grid, the value of each option."""
    weights: str = ""
    """The name of its file or files, if it was trained elsewhere."""
    match: MatchInfo | None = None
    """How it was sized, if the suite gave it a `match`."""


class TestInfo(Stored):
    """One measure at one level of a condition."""

    condition: str
    level: float
    identity: str
    """With a trial's key and weights, this gives the key of a reading in the store."""
    metrics: list[str] = []
    """The metrics that such a reading can hold."""
    labels: str = ""
    """The key of its labels, where it has other examples than its regime."""


class AugmentationStep(Component):
    """One perturbation that is applied to the training images."""

    level: float | None = None
    """The largest level. It is None for a perturbation that is only on or off."""


class RegimeInfo(Stored):
    """What models are trained on."""

    name: str
    augmentation: list[AugmentationStep]
    """The steps, in the order in which they are applied."""
    dataset: DatasetInfo
    seen: dict[str, float]
    """For each condition, the largest level of it that training showed."""
    tests: list[TestInfo] = []
    """Empty in a run that doesn't say where its readings are."""
    labels: str = ""
    """The key, among the readings, of its test images' classes."""
    trained_on: dict[str, list[float]] = {}
    """For each condition with `by`, the levels that some training image has."""


class ConditionInfo(Stored):
    """What models are tested on."""

    name: str
    about: str = ""
    """The suite's own description of it."""
    level_label: str
    """For an axis: "Angle (degrees)"."""
    levels: list[float]
    """`clean` has the one level 0, and is level 0 of a perturbation too."""
    names: list[str] = []
    """The names of its levels 0, 1..., where those stand for the values of a text attribute."""
    called: str = ""
    """Its images in a sentence, such as "rotated digits". It may be empty."""
    perturbation: Component | None = None
    """What changes the images."""
    attack: bool = False
    """Whether the perturbation sees the model."""
    transfer: bool = False
    """Whether the attack is made on the model of another seed."""
    routing: Component | None = None
    """The routing that takes the place of the one that each model was trained with."""
    one_way: bool = False
    """Whether each level goes in one direction, and not in both."""
    redrawn: dict[str, str] = {}
    """The dataset options with which the test examples are drawn again."""
    own_examples: bool = False
    """Whether it takes a subset of the test images, or another test set."""
    test_set: dict[str, str] = {}
    """The changes to the suite's dataset that give another test set."""
    where: str = ""
    """The rule that chooses its test images."""
    by: str = ""
    """The attribute whose values are its levels."""
    strength: float | None = None
    """The level of its perturbation, where `by` gives the levels."""
