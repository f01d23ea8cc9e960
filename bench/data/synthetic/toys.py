"""Solid toys in smallNORB's five classes, seen from its azimuths and elevations."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from bench.data.dataset import About
from bench.data.options import DEFAULT_OPTIONS, LoadOptions
from bench.data.prepare.pixels import Images, Labels
from bench.data.synthetic.solids import BALL, BOX, ROD_X, ROD_Y, ROD_Z, Solid, Triple, render

AZIMUTHS, ELEVATIONS = range(0, 360, 20), range(30, 71, 5)
LIGHTS: list[Triple] = [(-1, 1, 1), (1, 1, 1), (0, 1, 0.5), (0, 0, 1), (-1, 0, 0.6), (1, 0, 0.6)]
MOST_INSTANCES = 1000  # those of the test split are numbered from here
Draw = Callable[[float, float], float]  # evenly between two numbers


def toys(
    root: Path,
    split: str,
    options: LoadOptions = DEFAULT_OPTIONS,
    /,
    *,
    instances: Annotated[int, Field(ge=2, le=MOST_INSTANCES)] = 16,
    side: Annotated[int, Field(ge=8, le=256)] = 32,
) -> tuple[Images, Labels, About]:
    """Shaded solid toys, each in 162 views: `instances` a class to train on, half as many to test.

    Their attributes are `object`, `azimuth`, `elevation` and `lighting`.
    """
    test = split == "test"
    numbers = range(MOST_INSTANCES, MOST_INSTANCES + instances // 2) if test else range(instances)
    shape = len(MAKERS) * len(numbers) * len(AZIMUTHS) * len(ELEVATIONS), 1, side, side
    options.check_memory("toys", split, shape, "Lower `instances` or `side`.")
    images, labels, attributes = _rendered(numbers, side)
    return images, labels, About(tuple(MAKERS), "view", attributes=attributes)


@lru_cache(maxsize=2)
def _rendered(numbers: range, side: int) -> tuple[Images, Labels, dict[str, Any]]:
    angles, rows = list(product(ELEVATIONS, AZIMUTHS)), []
    images = np.empty((len(MAKERS), len(numbers), len(angles), side, side), np.uint8)
    for (label, (name, make)), (place, number) in product(
        enumerate(MAKERS.items()), enumerate(numbers)
    ):
        random = np.random.RandomState([label, number])
        solids = [replace(solid, shade=random.uniform(0.55, 1)) for solid in make(random.uniform)]
        # A light stays for all the azimuths, as over a turntable.
        chosen = random.randint(len(LIGHTS), size=len(ELEVATIONS))
        if number >= MOST_INSTANCES:  # two views of a test object differ in their angles alone
            chosen[:] = (label + number) % len(LIGHTS)
        lights = dict(zip(ELEVATIONS, chosen, strict=True))
        views = [(azimuth, up, LIGHTS[lights[up]]) for up, azimuth in angles]
        images[label, place] = render(solids, views, side, random.uniform(0.85, 1))
        rows += [(label, f"{name}-{number}", azimuth, up, lights[up]) for up, azimuth in angles]
    labels, *columns = map(np.array, zip(*rows, strict=True))
    names = ("object", "azimuth", "elevation", "lighting")
    return images.reshape(-1, side, side), labels, dict(zip(names, columns, strict=True))


def _limb(start: Triple, length: float, radius: float, outward: float, ahead: float) -> Solid:
    """Make a rod that hangs from a joint, swung by these degrees to the left and ahead."""
    rod = Solid(ROD_Z, start, (radius, radius, length / 2), (outward, -ahead, 0))
    x, y, z = np.array(start) - rod.axes[:, 2]
    return replace(rod, centre=(x, y, z))


def _wheels(places: list[float], track: float, radius: float) -> list[Solid]:
    size = (radius, 0.08, radius)
    return [Solid(ROD_Y, (x, side * track, 0), size) for x in places for side in (-1, 1)]


def _animal(u: Draw) -> list[Solid]:
    length, girth, legs, thick = u(0.5, 0.8), u(0.2, 0.38), u(0.45, 0.9), u(0.06, 0.13)
    neck, rise, head = u(0.25, 0.75), u(95, 160), u(0.14, 0.24)
    x = 0.8 * length + neck * math.sin(math.radians(rise))
    z = -neck * math.cos(math.radians(rise))
    hips = product((-0.65 * length, 0.65 * length), (-0.6 * girth, 0.6 * girth))
    return [
        Solid(BALL, (0, 0, 0), (length, girth, girth * u(0.9, 1.2))),
        _limb((0.8 * length, 0, 0), neck, girth * u(0.35, 0.55), 0, rise),
        Solid(BALL, (x, 0, z), (head * u(1.1, 1.7), head, head), (0, u(0, 40), u(-30, 30))),
        _limb((-0.95 * length, 0, 0), u(0.15, 0.6), 0.04, u(-20, 20), u(-130, -20)),
        *(_limb((along, across, 0), legs, thick, 0, u(-20, 20)) for along, across in hips),
    ]


def _figure(u: Draw) -> list[Solid]:
    height, chest, head, legs, arms = (
        u(0.3, 0.42),
        u(0.2, 0.32),
        u(0.14, 0.21),
        u(0.6, 0.9),
        u(0.5, 0.75),
    )
    solids = [
        Solid(BOX if u(0, 1) < 0.5 else ROD_Z, (0, 0, 0), (u(0.12, 0.22), chest, height)),
        Solid(BALL, (0, 0, height + 0.9 * head), (head, head, head)),
        Solid(BOX, (-0.2, 0, 0.05), (u(0.02, 0.16), 0.7 * chest, 0.6 * height)),  # a pack
    ]
    for side in (-1, 1):
        hip, shoulder = (0, side * chest / 2, -height), (0, side * chest, 0.85 * height)
        solids.append(_limb(hip, legs, u(0.08, 0.12), side * u(0, 20), u(-25, 25)))
        solids.append(_limb(shoulder, arms, u(0.06, 0.09), side * u(10, 100), u(-30, 70)))
    return solids


def _plane(u: Draw) -> list[Solid]:
    radius, span, sweep, chord, at = (
        u(0.12, 0.22),
        u(0.3, 0.55),
        u(0, 45),
        u(0.1, 0.24),
        u(-0.1, 0.3),
    )
    fin, tail, engine = u(0.12, 0.25), u(0.2, 0.4), u(0.03, 0.1)
    x, y = span * math.sin(math.radians(sweep)), span * math.cos(math.radians(sweep))
    solids = [
        Solid(BALL, (0, 0, 0), (1, radius, radius)),
        Solid(BOX, (-0.8, 0, fin), (0.11, 0.025, fin), (0, -sweep, 0)),
        Solid(BOX, (-0.8, 0, u(0, 2) * fin), (0.09, tail, 0.025)),
    ]
    for side in (-1, 1):
        solids.append(Solid(BOX, (at - x, side * y, 0), (chord, span, 0.03), (0, 0, side * sweep)))
        solids.append(Solid(ROD_X, (at - x + chord, side * y, -0.05), (0.18, engine, engine)))
    return solids


def _truck(u: Draw) -> list[Solid]:
    width, cab, tall, load, wheel = (
        u(0.3, 0.42),
        u(0.16, 0.3),
        u(0.22, 0.33),
        u(0.1, 0.42),
        u(0.14, 0.22),
    )
    bed, tank = 0.94 - cab, u(0, 1) < 0.3
    return [
        Solid(BOX, (0, 0, 0.08), (1, 0.85 * width, 0.06)),
        Solid(BOX, (1 - cab, 0, 0.1 + tall), (cab, width, tall)),
        Solid(ROD_X if tank else BOX, (bed - 1, 0, 0.14 + load), (bed, width, load)),
        *_wheels([0.7, -0.7, *([2.1 * wheel - 0.7] if u(0, 1) < 0.5 else [])], width, wheel),
    ]


def _car(u: Draw) -> list[Solid]:
    width, body, roof, cabin, wheel = (
        u(0.36, 0.48),
        u(0.11, 0.2),
        u(0.12, 0.24),
        u(0.3, 0.6),
        u(0.15, 0.24),
    )
    at, axle, rounded = u(-0.35, 0.05), u(0.55, 0.7), u(0, 1) < 0.5
    top = (at, 0, 2 * body), (cabin, 0.85 * width, 2 * roof if rounded else 1.6 * roof)
    return [
        Solid(BOX if u(0, 1) < 0.6 else ROD_X, (0, 0, body), (1, width, body)),
        Solid(ROD_Y if rounded else BOX, *top),
        *_wheels([axle, -axle], width, wheel),
    ]


MAKERS = {"animal": _animal, "figure": _figure, "plane": _plane, "truck": _truck, "car": _car}
