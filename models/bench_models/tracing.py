"""Find the routed layers of any model, and record what they do.

A routed layer is a module with a `RoutingShape` called `shape`, and a submodule `routing` that it
calls with its `Votes`. All of ours are, and a plug-in's own layer can be.
"""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any

from torch import Tensor, nn

from bench_models.contract import Output, Routed, RoutingShape
from bench_models.layers.conv_capsules import ConvCapsules
from bench_models.routed_layer import RoutedLayer
from bench_models.votes import Votes


def routed_modules(model: nn.Module) -> list[tuple[nn.Module, RoutingShape]]:
    """List the model's modules that are routed layers, each with its shape."""
    return [
        (module, shape)
        for module in model.modules()
        if isinstance(shape := vars(module).get("shape"), RoutingShape)
        and isinstance(module._modules.get("routing"), nn.Module)
    ]


def trace(
    model: nn.Module, images: Tensor, forward: Callable[[Tensor], Output | Tensor] | None = None
) -> Output:
    """Run any model, and return its `Output` with every routed layer in `routed_layers`.

    A list that the model gives itself is kept, unless more layers ran than it has. `forward` is
    called in place of the model, if it is given.
    """
    found: list[RoutedLayer] = []
    grids = {module.get_submodule("routing"): shape.grid for module, shape in routed_modules(model)}
    notes = {routing: partial(_note_routing, found, grid) for routing, grid in grids.items()}
    notes |= {m: partial(_note_maps, found) for m in model.modules() if isinstance(m, ConvCapsules)}
    with ExitStack() as hooks:
        for module, note in notes.items():
            hooks.enter_context(module.register_forward_hook(note, with_kwargs=True))
        output = Output.of((forward or model)(images))
    # A layer that ran on crops or on several copies has no row for each image.
    layers = [layer for layer in found if len(layer.children) == len(images)]
    layers += [top for top in _top(output) if not layers or _comes_after(top, layers[-1])]
    if len(layers) > len(output.routed_layers):
        return replace(output, routed_layers=tuple(layers))
    return output


def _note_routing(
    found: list[RoutedLayer],
    grid: tuple[int, int],
    routing: nn.Module,
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
    routed: object,
) -> None:
    votes = next(iter([*args, *kwargs.values()]), None)
    if isinstance(votes, Votes) and votes.windows is None and isinstance(routed, Routed):
        found.append(RoutedLayer.of(votes, routed, grid))


def _note_maps(
    found: list[RoutedLayer],
    layer: ConvCapsules,
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
    routed: Routed,
) -> None:
    found.append(layer.describe(routed, *args, **kwargs))


def _comes_after(top: RoutedLayer, last: RoutedLayer) -> bool:
    """Tell whether `top` is a further layer, whose children are the parents of `last`."""
    if top.children.shape[1] != last.routed.activations[0].numel():
        return False
    if top.couplings is None or last.couplings is None:
        return top.routed.poses is not last.routed.poses
    return not top.couplings.equal(last.couplings)


def _top(output: Output) -> list[RoutedLayer]:
    """Describe the class layer of a model that gives only `routed`, and perhaps `votes`."""
    if (routed := output.routed) is None:
        return []
    if output.votes is not None:
        return [RoutedLayer.of(output.votes, routed)]
    known = [
        couplings for couplings in (routed.couplings, *routed.history) if couplings is not None
    ]
    # Its children are unknown, so they count as equally active.
    return [RoutedLayer(known[0].new_ones(*known[0].shape[:2], 1), routed)] if known else []
