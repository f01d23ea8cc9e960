"""Give a trained model another routing, for a condition that has `routing`."""

import torch
from torch import nn
from torch.nn.parameter import is_lazy

from bench.errors import NotApplicable
from bench.refs.ref import Ref
from bench.trial.isolation import seed_everything
from bench.trial.model import TrialError
from bench_models.contract import RoutingShape
from bench_models.tracing import routed_modules
from bench_models.votes import Votes


def reroute(model: nn.Module, routing: Ref | None, seed: int = 0) -> None:
    """Replace the routing of every routed layer, in place. With no routing, do nothing.

    Raise NotApplicable if the model has no such layer, or has not trained the routing's weights.
    """
    if routing is None:
        return
    if not (layers := routed_modules(model)):
        raise NotApplicable("a routed layer to test under another routing")
    make = routing.bind()  # first, since a file may set or use a seed as it is imported
    seed_everything("routing", seed)
    for layer, shape in layers:
        new = make(shape)
        if not isinstance(new, nn.Module):
            raise TrialError(f"{routing.use} gave a {type(new).__name__}, not a torch.nn.Module")
        constants = _constants(new, make(shape), shape) if _saved_buffers(new) else set()
        _take_over(new, layer.get_submodule("routing"), constants, routing.use)
        if (weight := next(model.parameters(), None)) is not None:
            new.to(weight.device)
        layer.routing = new.train(layer.training)


def _saved_buffers(routing: nn.Module) -> dict[str, torch.Tensor]:
    saved = routing.state_dict(keep_vars=True)
    return {name: b for name, b in routing.named_buffers() if name in saved and not is_lazy(b)}


def _constants(new: nn.Module, twin: nn.Module, shape: RoutingShape) -> set[str]:
    """Name the buffers that only the options decide: neither chance nor training moves them.

    `twin` is a second build of `new`, and takes one pass in training mode.
    """
    children = torch.randn(2, shape.children, shape.child_dim)
    weight = torch.randn(shape.children, shape.child_dim, shape.parents, shape.parent_dim)
    twin.train()(Votes(children, weight))
    after = dict(twin.named_buffers())
    return {name for name, b in _saved_buffers(new).items() if torch.equal(b, after[name])}


def _take_over(new: nn.Module, trained: nn.Module, constants: set[str], use: str) -> None:
    """Copy the weights and buffers that have the same name and shape in both routings."""
    held = {name: value for name, value in trained.state_dict().items() if name not in constants}
    fitting = {
        name: held[name]
        for name, own in new.state_dict(keep_vars=True).items()
        if name in held
        and (is_lazy(own) or getattr(own, "shape", 0) == getattr(held[name], "shape", 0))
    }
    if any(w.requires_grad and name not in fitting for name, w in new.named_parameters()):
        raise NotApplicable(f"trained weights for the routing {use}")
    new.load_state_dict(fitting, strict=False)
