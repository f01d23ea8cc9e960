"""Read the votes, the couplings and the parse of one image from a model's routed layers."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from torch import Tensor

from bench.analysis.crossed import Values
from bench.store.inspection import Couplings, Evidence, Iteration, Node, Parse, ParsedLayer
from bench.trial.inspection.places import (
    Layout,
    array,
    off_the_image,
    on_the_image,
    relative,
    rounded,
)
from bench_models.contract import Output
from bench_models.routed_layer import RoutedLayer

MOST_NODES, MOST_SOURCES = 16, 4
TINY = 1e-30
TIE = 1e-6  # a coupling that exceeds uniform by less is uniform


@dataclass(frozen=True)
class Routing:
    """The parts of an inspection that routing gives."""

    evidence: Evidence | None = None
    couplings: Couplings | None = None
    parse: Parse | None = None


def read_routing(
    ask: Callable[[Tensor], Output],
    image: Tensor,
    output: Output,
    compared: list[int],
    listed: list[int],
) -> Routing:
    """Read the layers that lead to the class capsules. The parse shows the `listed` classes."""
    layers = _chain(output)
    if not layers:
        return Routing()

    @cache
    def layout(index: int) -> Layout:
        layer, back = layers[index], index - len(layers)
        children = layer.children.shape[1]
        if not _has_grid(layer):
            return off_the_image(children)
        return on_the_image(
            lambda images: ask(images).routed_layers[back].children, image, layer.grid, children
        )

    return Routing(
        _votes(layers, layout, compared),
        _couplings(layers[-1], layout(len(layers) - 1), compared),
        _parse(layers, layout, listed) if len(layers) > 1 else None,
    )


def _chain(output: Output) -> list[RoutedLayer]:
    """Keep the last layers that report couplings, feed each other and end in the classes."""
    chain: list[RoutedLayer] = []
    wanted = output.scores.shape[1]
    for layer in reversed(output.routed_layers):
        children, parents = layer.children.shape[1], math.prod(layer.routed.activations.shape[1:])
        if layer.couplings is None or parents != wanted:
            break
        if layer.couplings.shape[1:] != (children, parents) and not (layer.windows and chain):
            break  # only a hidden layer may be convolutional
        chain.insert(0, layer)
        wanted = children
    return chain


def _has_grid(layer: RoutedLayer) -> bool:
    return (places := math.prod(layer.grid)) > 1 and layer.children.shape[1] % places == 0


def _rows(layer: RoutedLayer, couplings: Tensor | None = None) -> tuple[Values, Values]:
    """Return the children's activations [I, 1], and couplings [I, J] that sum to 1 for each.

    In a convolutional layer, a child has a row for each window that sees it.
    """
    couplings = layer.couplings if couplings is None else couplings
    assert couplings is not None
    shares = array(couplings[0]).reshape(-1, couplings.shape[-1]).clip(0)
    presence = array(layer.by_row(layer.presence)[0]).reshape(-1, 1).clip(0)
    return presence, shares / shares.sum(axis=1, keepdims=True).clip(TINY)


def _mean(presence: Values, values: Values) -> Values:
    """Average [I, N] over the children by their activations, or evenly if none is active."""
    mean: Values = np.average(values, axis=0, weights=presence[:, 0] + TINY)
    return mean


def _scores_by_length(layer: RoutedLayer) -> bool:
    """Say whether the parents' activations are the lengths of sums of known votes."""
    if layer.votes is None:
        return False
    lengths = np.linalg.norm(array(layer.routed.poses[0]), axis=-1)
    return np.allclose(lengths, array(layer.routed.activations[0]), rtol=0.01, atol=1e-6)


def _support(layer: RoutedLayer) -> Values:
    """Say how much each child adds to each parent, [I, J].

    Where a parent's activation is its length, that is the child's vote along the parent's
    direction, times its coupling. Elsewhere, as in EM, it is the weight that the vote gets.
    """
    assert layer.couplings is not None
    couplings = array(layer.couplings[0])
    if layer.votes is None or not _scores_by_length(layer):
        return array(layer.presence[0])[:, None] * couplings
    lengths = np.linalg.norm(array(layer.routed.poses[0]), axis=-1).clip(TINY)
    support: Values = couplings * array(layer.votes.agreement(layer.routed.poses)[0]) / lengths
    return support


def _votes(
    layers: Sequence[RoutedLayer], layout: Callable[[int], Layout], compared: list[int]
) -> Evidence | None:
    """Follow the votes for the classes down to the first children that have positions."""
    index = len(layers) - 1
    values = _support(layers[index])[:, compared]
    while not _has_grid(layers[index]):
        index -= 1
        if index < 0 or layers[index].windows:
            return None
        given = _support(layers[index]).clip(0)
        values = given / given.sum(axis=0).clip(TINY) @ values
    return Evidence(
        kind="votes" if _scores_by_length(layers[-1]) else "weights",
        places=layout(index).places,
        maps=[rounded(one, 2) for one in relative(layout(index).sums(values)).T],
    )


def _couplings(layer: RoutedLayer, layout: Layout, compared: list[int]) -> Couplings:
    history = layer.routed.history or (layer.couplings,)
    numbers = sorted({0, (len(history) - 1) // 2, len(history) - 1})
    steps = [_rows(layer, history[number]) for number in numbers]
    excess = np.array([layout.sums(presence * _excess(shares)) for presence, shares in steps])
    sizes = relative(excess.max(axis=2).clip(0))
    iterations = [
        Iteration(
            number=number + 1,
            favourites=excess[n].argmax(axis=1).tolist(),
            excess=rounded(sizes[n], 2),
            means=rounded(_mean(presence, shares)[compared], 5),
            largest=rounded(shares.max(axis=0)[compared], 5),
        )
        for n, (number, (presence, shares)) in enumerate(zip(numbers, steps, strict=True))
    ]
    has_history = bool(layer.routed.history)
    return Couplings(places=layout.places, iterations=iterations, has_history=has_history)


def _excess(shares: Values) -> Values:
    excess = shares - 1 / shares.shape[1]
    return np.where(np.abs(excess) > TIE, excess, 0)


def _parse(
    layers: Sequence[RoutedLayer], layout: Callable[[int], Layout], listed: list[int]
) -> Parse:
    """Join each hidden capsule to the parent that it couples to most."""
    placed = _has_grid(layers[0]) and not layers[0].windows
    parsed = []
    for layer, above in pairwise([*layers, None]):
        assert layer is not None
        presence, shares = _rows(layer)
        count = shares.shape[1]
        activations = array(layer.routed.activations[0]).reshape(-1, count).mean(axis=0)
        best = (-activations).argsort(kind="stable")[:MOST_NODES].tolist() if above else listed
        nodes = {n: Node(number=n, activation=round(activations[n], 3)) for n in sorted(best)}
        if above:
            upward = _by_type(above, count)
            for n in (n for n in nodes if _excess(upward)[n].any()):
                parent, coupling = int(upward[n].argmax()), round(float(upward[n].max()), 3)
                nodes[n] = nodes[n].updated(parent=parent, coupling=coupling)
        if placed and layer is layers[0]:
            sources = layout(0).sums(presence * _excess(shares))[:, best[:MOST_SOURCES]]
            for n, values in zip(best, relative(sources.clip(0)).T, strict=False):
                nodes[n] = nodes[n].updated(sources=rounded(values, 2))
        parsed.append(
            ParsedLayer(
                nodes=list(nodes.values()),
                count=count,
                strongest=rounded(_mean(presence, shares.max(axis=1, keepdims=True)), 5)[0],
                convolutional=layer.windows is not None,
            )
        )
    return Parse(layers=parsed, places=layout(0).places if placed else None)


def _by_type(layer: RoutedLayer, types: int) -> Values:
    """Average the couplings of each type of child over its positions, [types, J]."""
    presence, shares = _rows(layer)
    flows = ((presence + TINY) * shares).reshape(-1, types, shares.shape[1]).sum(axis=0)
    mean: Values = flows / flows.sum(axis=1, keepdims=True).clip(TINY**2)
    return mean
