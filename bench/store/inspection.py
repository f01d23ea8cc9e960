"""What one model did with one image: the data of the picture that `bench inspect` draws."""

from typing import Literal

from bench.store.stored import Stored

Png = str  # base64


class Places(Stored):
    """A grid of points. A map has one value for each, row by row."""

    x: list[float]
    """The centre of each column, from 0 at the left of the image to 1 at its right."""
    y: list[float]
    """The centre of each row, from 0 at the top to 1 at the bottom."""
    on_image: bool = True
    """False for capsules that have no position, and are only arranged in a grid."""


class Evidence(Stored):
    """How much each place speaks for each of the compared classes."""

    kind: Literal["votes", "weights", "covering"]
    """What was measured: the votes along the class capsule, their weights where the score is not
    the capsule's length, or the fall in log-odds when a patch is covered."""
    places: Places
    maps: list[list[float]]
    """One for each compared class, from -1 (against) to 1, all on one scale."""


class Iteration(Stored):
    """The couplings to the class capsules at one iteration of routing."""

    number: int
    """Counted from 1."""
    favourites: list[int]
    """For each place, the class that it couples to most."""
    excess: list[float]
    """For each place, its activation times that coupling's excess over uniform, from 0 to 1."""
    means: list[float]
    """The mean coupling to each compared class, weighted by the children's activations."""
    largest: list[float]
    """The largest coupling of any child to each compared class."""


class Couplings(Stored):
    """How the class layer routed."""

    places: Places
    iterations: list[Iteration]
    """At most three: the first, the middle and the last."""
    has_history: bool
    """False if the routing reports only its final couplings."""


class Node(Stored):
    """One capsule in a parse. In a convolutional layer it is one type, averaged over positions."""

    number: int
    """Its index in its layer, or its class."""
    activation: float
    parent: int | None = None
    """The capsule that it couples to most. None for a class, and under uniform routing."""
    coupling: float = 0
    """Its coupling to that parent."""
    sources: list[float] = []
    """In the first layer: how much more than the uniform share each place sends to it."""


class ParsedLayer(Stored):
    """The parents of one routed layer."""

    nodes: list[Node]
    """The most active ones, in order."""
    count: int
    """How many there are in all."""
    strongest: float
    """The mean of each child's largest coupling, weighted by the children's activations."""
    convolutional: bool = False


class Parse(Stored):
    """The routed layers of a deep network."""

    layers: list[ParsedLayer]
    """From the first hidden layer to the classes."""
    places: Places | None = None
    """Those of the first layer's `sources`."""


class Nudges(Stored):
    """The decoder's drawings as one dimension of the best class's capsule moves."""

    dimensions: list[int]
    """Those that are shown, counted from 0."""
    size: int
    """How many the capsule has."""
    steps: list[float]
    """The amounts that are added."""
    sheet: Png
    """All drawings as one image, with a row for each dimension and a column for each step."""


class Inspection(Stored):
    """What one model did with one image. A part that does not apply to the model is empty."""

    image: Png
    truth: list[int] | None
    """The classes in the image. None if they are not known, and empty for a scrambled image."""
    original: int | None = None
    """If the image has no class, the class that it had before it was changed."""
    scores: dict[int, float]
    """The highest scores and those of the compared classes, by class."""
    compared: list[int]
    """The classes that get a colour, best first. They include the image's own."""
    routed_layers: int
    """How many routed layers the model has."""
    evidence: Evidence
    couplings: Couplings | None = None
    parse: Parse | None = None
    drawings: list[Png] = []
    """The decoder's drawing of each compared class."""
    nudges: Nudges | None = None
