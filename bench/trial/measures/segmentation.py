"""Whether the decoder gives each inked pixel to the right object."""

from itertools import permutations

import torch
from torch import Tensor, nn

from bench.data.perturbations.contract import Perturbed
from bench.store.metrics import MetricInfo
from bench.trial.evaluation import Evaluation, only
from bench.trial.measure import Measure, Reading, picture
from bench.trial.model import drawer
from bench_models.contract import Output

INK = 0.5
SHOWN = 8


def assign(drawn: Tensor, inked: Tensor) -> Tensor:
    """Give each inked pixel to the object drawn strongest there, and to any other drawn as ink."""
    return inked & ((drawn > INK) | (drawn == drawn.amax(dim=1, keepdim=True)))


def iou(drawn: Tensor, masks: Tensor) -> Tensor:
    """`[B, P, C, H, W]` each -> `[B]`: the objects' mean IoU, under their best matching."""
    truth = masks.amax(dim=2).flatten(2) > INK
    given = assign(drawn.amax(dim=2).flatten(2), truth.any(dim=1, keepdim=True))
    matchings = (given[:, list(order)] for order in permutations(range(given.shape[1])))
    scores = [((m & truth).sum(2) / (m | truth).sum(2)).nan_to_num(1).mean(1) for m in matchings]
    return torch.stack(scores).amax(dim=0)


def _drawn(model: nn.Module, output: Output, count: int) -> Tensor:
    """The model's own best classes, each drawn alone. It is never told the true ones."""
    draw = drawer(model)
    assert draw is not None
    assert output.poses is not None
    best = output.log_scores.topk(count, dim=1).indices.sort(dim=1).values
    return torch.stack([draw(output.poses, classes) for classes in best.unbind(dim=1)], dim=1)


def take(evaluation: Evaluation) -> Reading:
    background = evaluation.data.test.background

    def score(shown: Perturbed, output: Output, labels: Tensor) -> dict[str, Tensor]:
        assert shown.masks is not None
        drawn = _drawn(evaluation.model, output, shown.masks.shape[1]).cpu()
        return {"iou": iou(background.ink(drawn), background.ink(shown.masks))}

    found = evaluation.collect(score)
    values = {"iou": only(found["valid"], found["iou"][found["valid"]])}

    shown = evaluation.view.chunk(evaluation.data, 0)
    assert shown.masks is not None
    rows = torch.from_numpy(found["valid"][: len(shown.images)]).nonzero()[:SHOWN, 0]
    images, masks, count = shown.images[rows, None], shown.masks[rows], shown.masks.shape[1]
    drawn = _drawn(evaluation.model, evaluation.ask(images[:, 0]), count).cpu()
    assigned = assign(background.ink(drawn), background.ink(images) > 0)
    given = background.restored(background.removed(images) * assigned)
    kinds = ("true", "drawn", "assigned")
    grid = picture(
        "Pixels assigned to each object",
        "Each column is a test image: its true objects, the decoder's drawing of the classes that "
        "the model named, and the ink assigned to each by those drawings.",
        ["image", *(f"{kind} {n + 1}" for kind in kinds for n in range(count))],
        [str(n + 1) for n in range(len(rows))],
        torch.cat([images, masks, drawn, given], dim=1).transpose(0, 1),
    )
    return Reading(values, picture=grid)


MEASURE = Measure(
    take,
    (
        MetricInfo(
            name="iou",
            label="IoU",
            meaning="The overlap, as intersection over union, of each object's ink with the ink "
            "that the decoder assigns to it.",
            perfect=1,
            lowest=0,
            highest=1,
        ),
    ),
    unfit=lambda shown, info: "masks, as overlap gives" if shown.masks is None else None,
    lacks=lambda model, output: None if output.poses is not None and drawer(model) else "a decoder",
)
