"""Find the image that `bench inspect` is asked for, and inspect a trained model on it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from bench.data.dataset import Dataset
from bench.data.options import CHUNK, Rows
from bench.data.prepare.single import prepared
from bench.data.views import as_floats
from bench.errors import BadInput, NotApplicable, unknown
from bench.names import match
from bench.plan.loading import Loader
from bench.plan.trials import make_plan
from bench.refs.guard import Guard
from bench.report import wording
from bench.report.figures.chart import Chart
from bench.report.figures.inspection import inspection_chart, setting
from bench.report.index import CLEAN, Index
from bench.runner.restore import restore
from bench.runner.result import Result
from bench.store.inspection import Inspection
from bench.store.samples import Frame, from_png
from bench.store.summary import TrialInfo
from bench.suite.file import open_suite
from bench.suite.read import read_suite
from bench.trial.evaluation import Evaluation
from bench.trial.faults import for_measuring
from bench.trial.fingerprint import probe_batch
from bench.trial.inspection.image import inspect_image
from bench.trial.isolation import isolated, seed_everything
from bench.trial.job import Test
from bench.trial.measures.inspect import inspect_example
from bench.trial.model import TrialError, drawer, predict_traced
from bench.trial.rerouting import reroute
from bench_models.contract import Output

Say = Callable[[str], None]
_CPU = torch.device("cpu")


@dataclass(frozen=True)
class Wanted:
    """Which image to inspect: a file, or a test image under a condition."""

    file: Path | None = None
    example: int | None = None  # its place in the test set, as in `Result.examples`
    of_class: str | None = None
    under: str | None = None
    level: str | None = None  # a number, or a level's name
    data_dir: Path | None = None

    def __post_init__(self) -> None:
        if self.file and (self.example, self.of_class, self.under, self.level) != (None,) * 4:
            raise BadInput(
                "--example, --class, --under and --level choose a test image, so they can't go "
                f"with the file {self.file}. Remove them, or the file."
            )
        if self.example is not None and self.of_class is not None:
            raise BadInput("--example and --class both choose the test image. Remove one.")


def picture_of(result: Result, name: str, seed: int | None, wanted: Wanted, say: Say) -> Chart:
    """Make the picture of one trial on one image. `say` gets any notes on that image."""
    index, trial = Index(result.run), result.trial(name, None, seed)
    try:
        seen, what = inspect_trial(result, trial, wanted, say)
    except TrialError as error:
        raise BadInput(f"{name}: {error}.") from None
    title = f"Inside {index.label(trial.arm)}, seed {trial.seed}: {what}"
    return inspection_chart(seen, index.regimes[trial.regime].dataset.classes, title)


def inspect_trial(
    result: Result, trial: TrialInfo, wanted: Wanted, say: Say
) -> tuple[Inspection, str]:
    """Inspect a trial's model on the wanted image, and say which image that was."""
    index = Index(result.run)
    info, under = index.regimes[trial.regime].dataset, _condition_and_level(index, wanted)
    model = for_measuring(restore(result.folder, index.summary, trial), probe_batch(info).images)

    def ask(images: Tensor) -> Output:
        seed_everything("test", trial.seed, "asked")
        with isolated(model):
            return predict_traced(model, images.clone(), len(info.classes))

    def on_frame(frame: Frame) -> Inspection:
        pixels = torch.tensor(np.atleast_3d(from_png(frame.image))).permute(2, 0, 1)
        return inspect_image(ask, drawer(model), as_floats(pixels), frame.truth)

    if wanted.file:
        image, notes = prepared(wanted.file, info)
        for note in notes:
            say(f"{wanted.file}: {note}")
        seen = inspect_image(ask, drawer(model), as_floats(torch.from_numpy(image))[0], None)
        return seen, wanted.file.name
    # The run folder holds some test images, so by default the dataset need not be here.
    samples = next((s for s in result.run.samples if trial.regime in s.regimes), None)
    by_default = under[0] == CLEAN and (wanted.example, wanted.of_class) == (None, None)
    if by_default and samples and samples.first:
        return on_frame(samples.first), "test image number 0"
    try:
        data, test = _test_of(result, trial, *under, wanted.data_dir, say)
    except BadInput:
        if not (by_default and samples and samples.specimens and info.image_shape[0] in (1, 3)):
            raise
        say("The run's test images can't be loaded, so this is one of those in its report.")
        return on_frame(samples.specimens[0].frames[0]), "one test image"
    seen, example = _on_a_test_image(model, trial, data, test, wanted, say)
    return seen, f"test image number {example}{setting(index, *under)}"


def _condition_and_level(index: Index, wanted: Wanted) -> tuple[str, float]:
    if (name := match(wanted.under or CLEAN, index.conditions)) is None:
        raise BadInput(f"--under: {unknown('condition', wanted.under, index.conditions)}")
    condition = index.conditions[name]
    if condition.transfer:
        raise BadInput(
            f"--under {name}: its attack is made on another seed's model, which is not stored. "
            "Choose a condition without `transfer`."
        )
    if wanted.level is None:
        return name, condition.levels[-1]
    printed = {index.level(name, x).replace("−", "-"): x for x in condition.levels}
    typed = wanted.level.replace("−", "-")
    if found := match(typed, printed):
        return name, printed[found]
    try:
        return name, next(x for x in condition.levels if x == float(Fraction(typed)))
    except (ValueError, ArithmeticError, StopIteration):
        raise BadInput(
            f"--level {wanted.level}: the condition {name} has no such level. It has "
            f"{wording.listed([*printed])}."
        ) from None


def _test_of(
    result: Result, trial: TrialInfo, condition: str, level: float, data_dir: Path | None, say: Say
) -> tuple[Dataset, Test]:
    """Load the trial's data again from the run's own `suite.yaml`, and find one of its tests."""
    try:
        file = open_suite(result.folder / "suite.yaml")
        suite = read_suite(file)
        suite = replace(
            suite,
            regimes={trial.regime: suite.regimes[trial.regime]},
            conditions={name: suite.conditions[name] for name in (CLEAN, condition)},
            claims=(),
            unanswered=(),
            rank=(),
            showcase={},
        )
        plan = make_plan(suite, Loader(file.folders[0], data_dir, Guard(say)))
    except BadInput as error:
        way_out = "The run's test images can't be loaded. Give --data-dir, or an image file."
        raise BadInput(*error.problems, way_out) from None
    arm, provenance = next(iter(plan.arms.values())), result.run.summary.provenance
    tests = (test for key, test in arm.tests.items() if key[:2] == (condition, level))
    test, data = next(tests, None), arm.data
    same = data.info.image_shape, data.info.classes
    info = next(r.dataset for r in result.run.summary.regimes if r.name == trial.regime)
    changed = same != (info.image_shape, info.classes)
    if provenance:
        then = provenance.data[trial.regime]
        others = {split.digest for split in (data.twins | data.others).values()}
        changed |= data.test.digest != then.test or not others <= set(then.others)
    if changed or test is None:
        raise BadInput(
            f"The test images of {info.name} have changed since the run. Give --data-dir with the "
            "data that it used, or an image file."
        )
    return data, test


def _on_a_test_image(
    model: nn.Module, trial: TrialInfo, data: Dataset, test: Test, wanted: Wanted, say: Say
) -> tuple[Inspection, int]:
    """Inspect the first wanted example that the test counts, and return its number too."""
    numbers = data.select(test.subset)[1]
    evaluation = Evaluation(model, data.testing(test.subset), test.view, _CPU, seed=trial.seed)
    rows = _candidates(evaluation.data, numbers, wanted)
    chunk = int(rows[0]) // CHUNK
    try:
        reroute(model, test.view.routing, trial.seed)
    except NotApplicable as need:
        raise BadInput(
            f"--under {wanted.under}: it needs {need}, and gets none from {trial.model}."
        ) from None
    with isolated(model), torch.no_grad():
        seed_everything("view", chunk)
        shown = test.view.chunk(evaluation.data, chunk, victim=(evaluation.model, _CPU))
    counted = [row for row in rows if row // CHUNK == chunk and shown.counted[row % CHUNK]]
    row = int(counted[0] if counted else rows[0])
    if not counted:
        say(f"This condition leaves test image number {numbers[row]} out of its scores.")
    return inspect_example(evaluation, shown, row), int(numbers[row])


def _candidates(data: Dataset, numbers: Rows, wanted: Wanted) -> Rows:
    """Return the rows of the test split that `--example` and `--class` allow."""
    allowed, classes = np.ones(len(numbers), bool), data.info.classes
    if wanted.example is not None:
        if wanted.example not in numbers.tolist():
            has = wording.listed([str(number) for number in numbers], most=6)
            if np.array_equal(numbers, np.arange(len(numbers))):
                has = f"0 to {len(numbers) - 1}"
            raise BadInput(f"--example {wanted.example}: no such test image. There are {has}.")
        allowed = numbers == wanted.example
    if wanted.of_class is not None:
        if (name := match(wanted.of_class, classes)) is None:
            raise BadInput(f"--class: {unknown('class', wanted.of_class, classes)}")
        allowed = data.test.targets(len(classes))[:, classes.index(name)]
        if not allowed.any():
            raise BadInput(f"--class {name}: no test image here has that class. Choose another.")
    return np.flatnonzero(allowed)
