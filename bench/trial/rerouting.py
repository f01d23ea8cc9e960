"""Give a trained model another routing, for a condition that has `routing`."""

from torch import nn
from torch.nn.parameter import is_lazy

from bench.errors import NotApplicable
from bench.refs.ref import Ref
from bench.trial.isolation import seed_everything
from bench.trial.model import TrialError
from bench_models.tracing import routed_modules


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
        _take_over(new, layer.get_submodule("routing"), routing.use)
        if (weight := next(model.parameters(), None)) is not None:
            new.to(weight.device)
        layer.routing = new.train(layer.training)


def _take_over(new: nn.Module, trained: nn.Module, use: str) -> None:
    """Copy the weights and buffers that have the same name and shape in both routings."""
    held = trained.state_dict()
    fitting = {
        name: held[name]
        for name, own in new.state_dict(keep_vars=True).items()
        if name in held
        and (is_lazy(own) or getattr(own, "shape", 0) == getattr(held[name], "shape", 0))
    }
    if any(w.requires_grad and name not in fitting for name, w in new.named_parameters()):
        raise NotApplicable(f"trained weights for the routing {use}")
    new.load_state_dict(fitting, strict=False)
