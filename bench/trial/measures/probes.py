"""How much of an object's pose a linear map can read from each layer."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController
from torch import Tensor

from bench.analysis import pseudo
from bench.analysis.crossed import Values
from bench.data.dataset import Split
from bench.data.options import CHUNK
from bench.data.perturbations.contract import Perturbed
from bench.store.facts import DatasetInfo
from bench.store.metrics import MetricInfo
from bench.trial.evaluation import Evaluation, only
from bench.trial.measure import Measure, Reading
from bench_models.contract import Output

POSE = ("x", "y", "angle", "scale")
DIMENSIONS = 16  # of a class capsule; every layer is cut to as many principal components
FITTED_ON = 3000  # training images
PENALTIES = np.logspace(-5, 3, 17)
MEANS = {"pose": POSE, "position": POSE[:2]}  # over those of their parts that vary
Probe = Callable[[NDArray[Any], Values, NDArray[Any]], Values]
Truth = Callable[[Split, list[Perturbed]], Values]  # the [N, P] poses of a split as it is shown
Layers = Callable[[Output, int], dict[str, Tensor]]  # what to probe, given the images' class


@cache
def _thread_pools() -> ThreadpoolController:
    """Find the numerical libraries once. The search takes longer than fitting a small probe."""
    return ThreadpoolController()


def probe(fit: NDArray[Any], fit_pose: Values, test: NDArray[Any]) -> Values:
    """Fit `[n, F]` features to `[n, P]` poses by least squares, and predict the test poses."""
    from sklearn.decomposition import PCA
    from sklearn.linear_model import LinearRegression

    components = min(DIMENSIONS, fit.shape[1], len(fit) - 1)
    pca = PCA(components, svd_solver="randomized", iterated_power=4, random_state=0)
    with (
        warnings.catch_warnings(action="ignore"),
        _thread_pools().limit(limits=1),
    ):  # dead layers warn
        line = LinearRegression().fit(pca.fit_transform(fit), fit_pose)
        return np.asarray(line.predict(pca.transform(test)), dtype=np.float64)


def ridge(fit: NDArray[Any], fit_pose: Values, test: NDArray[Any]) -> Values:
    """Likewise from every feature, with each penalty chosen by leaving one image out."""
    from sklearn.linear_model import RidgeCV

    fit, test = fit.astype(np.float64), test.astype(np.float64)
    energy = float(fit.var(axis=0).sum()) or 1.0  # so that a layer's scale doesn't matter
    with warnings.catch_warnings(action="ignore"), _thread_pools().limit(limits=1):
        line = RidgeCV(energy * PENALTIES, alpha_per_target=True).fit(fit, fit_pose)
        return np.asarray(line.predict(test), dtype=np.float64).reshape(len(test), -1)


PROBES: dict[str, Probe] = {"probe": probe, "ridge": ridge}


def layers(output: Output, label: int = 0) -> dict[str, Tensor]:
    """The model's own layers, and as `capsule` the pose that it gives for the true class."""
    own = {} if output.poses is None else {"capsule": output.poses[:, label]}
    return {**output.layers, **own}


def predictions(
    evaluation: Evaluation, truth: Truth, probes: Mapping[str, Probe], read_from: Layers = layers
) -> tuple[Values, dict[tuple[str, str], Values]]:
    """The test images' `[N, P]` poses, and what each probe reads of them from each layer.

    There is one probe for each class, fitted on training images.
    """
    fit, test = evaluation.data.train[:FITTED_ON], evaluation.data.test
    (fit_images, fit_pose), (images, pose) = (_posed(evaluation, s, truth) for s in (fit, test))
    predicted: dict[tuple[str, str], Values] = defaultdict(lambda: np.full(pose.shape, np.nan))
    for label in np.unique(test.labels):
        fit_rows, rows = (fit.labels == label) & np.isfinite(fit_pose[:, 0]), test.labels == label
        rows &= np.isfinite(pose[:, 0])
        if fit_rows.sum() > 1 and rows.any():
            fitted = _features(evaluation, fit_images[fit_rows], label, read_from)
            for layer, tested in _features(evaluation, images[rows], label, read_from).items():
                for kind, read in probes.items():
                    predicted[kind, layer][rows] = read(fitted[layer], fit_pose[fit_rows], tested)
    return pose, predicted


def take(evaluation: Evaluation) -> Reading:
    if not (names := _varying(evaluation.view.chunk(evaluation.data, 0))):  # as at level 0
        return Reading()

    def applied(split: Split, chunks: list[Perturbed]) -> Values:
        parts = [torch.stack([chunk.pose[name] for name in names], dim=1) for chunk in chunks]
        return torch.cat(parts).double().numpy()

    pose, predicted = predictions(evaluation, applied, PROBES)
    values = {}
    for column, name in enumerate(names):
        for (kind, layer), guess in predicted.items():
            kept = np.isfinite(guess[:, column])
            r_squared = pseudo.r_squared(pose[kept, column], guess[kept, column])
            values[f"{kind}_r2_{name}/{layer}"] = only(kept, r_squared)
    for (kind, layer), (mean, parts) in product(predicted, MEANS.items()):
        if found := [values[f"{kind}_r2_{name}/{layer}"] for name in parts if name in names]:
            values[f"{kind}_r2_{mean}/{layer}"] = np.mean(found, axis=0)
    return Reading(values, dict.fromkeys(values, 0.0))


def _posed(evaluation: Evaluation, split: Split, truth: Truth) -> tuple[Tensor, Values]:
    data = evaluation.data
    chunks = list(evaluation.view.chunks(data, None if split is data.test else split))
    valid = torch.cat([chunk.counted for chunk in chunks]).numpy()
    pose = np.where(valid[:, None], truth(split, chunks), np.nan)
    return torch.cat([chunk.images for chunk in chunks]), pose


def _features(
    evaluation: Evaluation, images: Tensor, label: int, read_from: Layers
) -> dict[str, NDArray[Any]]:
    parts = [read_from(evaluation.ask(part), label) for part in images.split(CHUNK)]
    return {
        name: torch.cat([part[name].reshape(len(part[name]), -1) for part in parts])
        .float()
        .numpy(force=True)
        for name in parts[0]
    }


def _varying(shown: Perturbed) -> list[str]:
    return [name for name in POSE if name in shown.pose and len(shown.pose[name].unique()) > 1]


def unfit(shown: Perturbed, info: DatasetInfo) -> str | None:
    return None if _varying(shown) else "a perturbation that reports its pose, such as affine"


_SOURCES = {
    "probe": f"{DIMENSIONS} principal components of a layer",
    "ridge": "a whole layer, with a cross-validated ridge penalty",
}
MEASURE = Measure(
    take,
    tuple(
        MetricInfo(
            name=f"{kind}_r2_{name}",
            label=f"{kind.capitalize()} R², {name}",
            meaning="The share of the quantity's variance that a linear probe, one for each class, "
            f"reads from {source}. Position is the mean over x and y, and pose over all four.",
            perfect=1,
            highest=1,
        )
        for kind, source in _SOURCES.items()
        for name in (*POSE, *MEANS)
    ),
    unfit=unfit,
    lacks=lambda model, output: None if layers(output) else "layers or poses",
    layers=lambda output, metric: list(layers(output)),
)
