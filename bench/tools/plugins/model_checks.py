"""Check a model against its contract."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn

from bench.data.dataset import Dataset
from bench.data.views import View
from bench.report.wording import listed
from bench.tools.plugins.outcomes import Check, Unusual, require
from bench.trial.cost import cost_of, fastest
from bench.trial.faults import (
    RANDOM_IN_EVAL,
    SCORES_AS_LOGITS,
    is_random_by_mistake,
    is_stochastic,
    trains_scores_as_logits,
)
from bench.trial.isolation import seed_everything
from bench.trial.model import (
    LOST_MARGIN_LOSS,
    Objective,
    TrialError,
    loses_margin_loss,
    predict,
)
from bench.trial.state import load_weights, weights_of
from bench_models import Batch, kernel_report

BATCH = 13  # unlike any other size here, so that a swapped axis can't pass
STEPS, LEARNED = 150, 0.9
INDENT = " " * 12


class ModelChecks:
    def __init__(self, make: Callable[..., nn.Module], data: Dataset) -> None:
        self.make, self.shape, self.classes = make, data.info.image_shape, len(data.info.classes)
        self.info = data.info
        shown = View().chunk(data, 0, data.train[:64])
        assert shown.targets is not None
        self.full = Batch(shown.images, shown.targets)
        self.batch = Batch(shown.images[:BATCH], shown.targets[:BATCH])

    def all(self) -> list[Check]:
        blank = Batch(torch.zeros_like(self.batch.images), self.batch.targets)
        return [
            ("shapes", self.shapes),
            (
                "logits, not probabilities",
                partial(self.lacks, trains_scores_as_logits, SCORES_AS_LOGITS),
            ),
            ("capsules keep their loss", self.margin),
            ("finite values and gradients", partial(self.finite, self.batch)),
            ("finite on blank images", partial(self.finite, blank)),
            ("gradient reaches the weights", self.gradient),
            ("not random in eval mode", partial(self.lacks, is_random_by_mistake, RANDOM_IN_EVAL)),
            ("same output alone and in a batch", self.independent),
            ("same result from the same seed", self.repeatable),
            ("weights save and load", self.reloads),
            ("learns one small batch", self.learns),
            ("kernels", self.kernels),
            ("cost", self.cost),
        ]

    def fresh(self, seed: int = 0) -> nn.Module:
        seed_everything("check", seed)
        return self.make(self.shape, self.classes)

    def scores(self, model: nn.Module, images: Tensor) -> Tensor:
        model.eval()
        seed_everything("scores")  # so that a random model draws the same each time
        with torch.no_grad():
            return predict(model, images, self.classes).scores

    def stepper(self, model: nn.Module, batch: Batch) -> Callable[[], None]:
        weights = [weight for weight in model.parameters() if weight.requires_grad]
        if not weights:
            raise Unusual("it has no weights, so it will be measured untrained")
        optimizer = torch.optim.Adam(weights, 3e-3, fused=True)

        def step() -> None:
            optimizer.zero_grad()
            Objective(model).train()(batch).backward()
            optimizer.step()

        return step

    def trained(self, seed: int = 0) -> nn.Module:
        model = self.fresh(seed)
        step = self.stepper(model, self.batch)
        for _ in range(3):
            step()
        return model

    def shapes(self) -> None:
        model = self.fresh()
        require(isinstance(model, nn.Module), "a model must be a torch.nn.Module")
        for images in (self.batch.images, self.batch.images[:1]):
            scores = self.scores(model, images)
            inside = scores.isnan() | ((scores >= 0) & (scores <= 1 + 1e-5))
            require(inside.all(), "scores, and a routing's activations, must lie in [0, 1]")
        loss = Objective(model).train()(self.batch)
        require(isinstance(loss, Tensor) and loss.ndim == 0, "loss must return a scalar tensor")

    def lacks(self, has_fault: Callable[[nn.Module, Tensor], bool], message: str) -> None:
        """Check for one of the faults for which a run refuses a model."""
        model = self.fresh()
        self.scores(model, self.batch.images)  # gives lazy layers their shapes
        require(not has_fault(model, self.batch.images), f"it {message}")

    def margin(self) -> None:
        if loses_margin_loss(self.fresh()):
            raise Unusual(f"it {LOST_MARGIN_LOSS}")

    def finite(self, batch: Batch) -> None:
        model = self.fresh()
        require(self.scores(model, batch.images).isfinite().all(), "the scores are NaN")
        loss = Objective(model).train()(batch)
        require(loss.isfinite(), "the loss is NaN or infinite")
        if loss.requires_grad:
            loss.backward()
        bad = [
            n
            for n, w in model.named_parameters()
            if w.grad is not None and not w.grad.isfinite().all()
        ]
        require(not bad, f"the gradient of {', '.join(bad[:3])} is NaN or infinite")

    def gradient(self) -> None:
        model = self.fresh()
        if any(weight.requires_grad for weight in model.parameters()):
            scores = predict(model, self.batch.images, self.classes).log_scores
            require(scores.requires_grad, "the gradient is cut: look for detach or no_grad")
        weights = [(n, w) for n, w in self.trained().named_parameters() if w.requires_grad]
        unreached = [name for name, weight in weights if weight.grad is None]
        require(not unreached, f"the gradient is cut before {', '.join(unreached[:3])}")

    def independent(self) -> None:
        model, images = self.fresh(), self.batch.images
        if any(weight.requires_grad for weight in model.parameters()):
            model = self.trained()
        together = self.scores(model, images)
        if is_stochastic(model) or is_random_by_mistake(model, images):
            raise Unusual("not tried, because the model is random in eval mode")
        alone = torch.cat([self.scores(model, image[None]) for image in images])
        gap = float((together - alone).nan_to_num().abs().max() / together.nan_to_num(1).max())
        require(gap < 1e-4, f"images are mixed across the batch: scores change by {gap:.1e}")

    def repeatable(self) -> None:
        first, second = (self.scores(self.trained(), self.batch.images) for _ in range(2))
        require(_same(first, second), "two runs differ: draw only from the global generators")

    def reloads(self) -> None:
        saved, other = self.trained(), self.fresh(seed=1)
        self.scores(other, self.batch.images)  # gives lazy layers their shapes
        load_weights(other, weights_of(saved))
        before, after = (self.scores(model, self.batch.images) for model in (saved, other))
        require(_same(before, after), "scores change: keep all state in parameters or buffers")

    def learns(self) -> str:
        model, labels, right = self.fresh(), self.batch.targets.argmax(dim=1), 0.0
        step = self.stepper(model, self.batch)
        for count in range(1, STEPS + 1):
            step()
            if count % 5 == 0:
                right = float(
                    (self.scores(model, self.batch.images).argmax(1) == labels).float().mean()
                )
                if right >= LEARNED:
                    return f"in {count} steps"
        raise TrialError(f"only {right:.0%} of {BATCH} images are right after {STEPS} steps")

    def cost(self) -> str:
        model = self.fresh()
        seconds = fastest(self.stepper(model, self.full))
        cost = cost_of(model, self.make, self.info)
        return (
            f"{cost.parameters:,} parameters, {cost.flops / 1e6:,.1f} MFLOPs an image, "
            f"{1000 * seconds:.0f} ms a training step of {len(self.full.images)} images on one core"
        )

    def kernels(self) -> str:
        """List the tuned layers, and under each reason the layers that took the plain path."""
        model, groups = self.fresh(), defaultdict(list)
        for use in kernel_report(model, self.batch.images):
            how = f"{'partly ' if use.kernel else ''}plain, as {use.reason}"
            groups[how if use.reason else "tuned"].append(use.layer or "the model")
        lines = (f"{listed(layers, most=4)}: {how}" for how, layers in groups.items())
        return "".join(f"\n{INDENT}{line}" for line in lines)


def _same(a: Tensor, b: Tensor) -> bool:
    return torch.allclose(a, b, rtol=1e-5, atol=1e-7, equal_nan=True)
