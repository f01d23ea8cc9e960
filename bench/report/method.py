"""How a run was made, in sentences drawn from its records."""

from collections import defaultdict

from bench.report.index import CLEAN, Index
from bench.report.wording import counted, distinct, extent, large, listed, plural, sentence
from bench.store.summary import DatasetInfo, ModelInfo, RegimeInfo, Training


def datasets(index: Index) -> list[DatasetInfo]:
    """One entry for each test set, with the most training data that any regime had."""
    largest: dict[tuple[object, ...], DatasetInfo] = {}
    for data in (regime.dataset for regime in index.summary.regimes):
        key = (data.name, *data.classes, data.image_shape, data.test)
        largest[key] = max(largest.get(key, data), data, key=lambda option: option.train)
    return list(largest.values())


def facts(index: Index) -> list[str]:
    """The size of the experiment, for the top of a page."""
    summary = index.summary
    data = [f"{d.name}, {d.train:,} training and {d.test:,} test" for d in datasets(index)]
    return [
        f"profile {summary.profile}",
        *distinct(f"{text} {index.nouns}" for text in data),
        counted(len(summary.models), "model"),
        counted(summary.seeds, "seed"),
    ]


def notation(index: Index) -> str:
    first, *others = [*index.regimes] or [""]
    if not others:
        return ""
    return f"Models train in the regime {first}, unless another is named, as in model@{others[0]}."


def paragraph(index: Index) -> str:
    parts = [*distinct(map(_data, datasets(index))), _training(index)]
    parts += [_optimiser(index), tuning(index)]
    if shown := [c.name for c in index.summary.conditions if c.name != CLEAN]:
        parts.append(
            f"Every model and seed was tested on the same {index.nouns}, clean and under "
            f"{counted(len(shown), 'condition')} ({listed(shown)})."
        )
    if any(cell.low is not None for cell in index.summary.cells):
        parts.append(
            f"The 95% intervals treat both the training seed and the test {index.nouns} as "
            "random: the two variances are added and referred to Student's t with "
            "Satterthwaite's degrees of freedom."
        )
    if verdicts := index.run.verdicts:
        parts.append(
            "A difference was tested two-sided, and equivalence by two one-sided tests against "
            "the claim's margin, each at the 5% level with Holm's correction over the suite's "
            f"{counted(len(verdicts), 'comparison')}; equivalence takes precedence. Intervals "
            "are not corrected."
        )
    return " ".join(filter(None, parts))


def model_definition(index: Index, model: ModelInfo) -> str:
    arms = [arm for arm in index.arms if arm.model == model.name and index.trials[arm]]
    floor = arms and not any(map(index.trained, arms))
    return model.description + ("; not trained" if floor else "")


def regime_definition(index: Index, regime: RegimeInfo) -> str:
    """From what its trials really did, as a recipe may cut the data or stop early."""
    trainings = [t.training for t in index.summary.trials if t.regime == regime.name]
    if not (trained := [training for training in trainings if training.history]):
        return f"{regime.dataset.name}; {augmentation(regime)}"
    data = f"{extent(t.examples for t in trained)} {plural(regime.dataset.noun)}"
    return f"{data} of {regime.dataset.name}; {_epochs(trained)}; {augmentation(regime)}"


def augmentation(regime: RegimeInfo) -> str:
    return regime.augmentation or "no augmentation"


def tuning(index: Index) -> str:
    learners = {trial.model for trial in index.summary.trials if trial.training.history}
    models = [model for model in index.summary.models if model.name in learners]
    tuned = [model.name for model in models if model.tuned]
    untuned = [model.name for model in models if not model.tuned]
    if not tuned:
        return "No learning rate was tuned." if untuned else ""
    if not untuned:
        return "The learning rate of every trained model was tuned on validation data."
    return (
        f"The learning rate was tuned on validation data for {listed(tuned)}, "
        f"but not for {listed(untuned)}."
    )


def provenance(index: Index) -> list[str]:
    """Hardware, versions, and whom the data is owed to."""
    hosts: dict[str, set[str]] = defaultdict(set)
    for trial in index.summary.trials:
        hosts[trial.training.device].add(trial.training.host)
    parts = {
        "Hardware": [f"{device} ({counted(len(on), 'machine')})" for device, on in hosts.items()],
        "Versions": [f"{name} {version}" for name, version in index.summary.versions.items()],
        "Data": distinct(data.credit for data in datasets(index) if data.credit),
    }
    return [sentence(f"{title}: {', '.join(items)}") for title, items in parts.items() if items]


def _data(data: DatasetInfo) -> str:
    channels, height, width = data.image_shape
    kind = {1: "grey", 3: "colour"}.get(channels, f"{channels}-channel")
    return (
        f"We used {data.name}: {data.train:,} training, {data.validation:,} validation and "
        f"{data.test:,} test {plural(data.noun)} in {counted(len(data.classes), 'class')}, "
        f"as {height}×{width} {kind} images."
    )


def _training(index: Index) -> str:
    summary = index.summary
    trials = [trial for trial in summary.trials if trial.training.history]
    if not trials:
        return ""
    models = [name for name in index.models if any(trial.model == name for trial in trials)]
    size = extent((trial.training.parameters for trial in trials), large)
    text = f"We trained {listed(models)} ({size} parameters) with {counted(summary.seeds, 'seed')}"
    text += f"{' each' if models[1:] else ''}, for {_epochs([t.training for t in trials])}"
    if batches := [t.recipe["batch_size"] for t in trials if "batch_size" in t.recipe]:
        text += f" in batches of {extent(batches)}"
    if any(t.training.examples < index.regimes[t.regime].dataset.train for t in trials):
        text += f", on {extent(t.training.examples for t in trials)} of the training {index.nouns}"
    if stops := [100 * t.recipe["stop_at"] for t in trials if t.recipe.get("stop_at")]:
        text += f", stopping early at a validation accuracy of {extent(stops)}%"
    regimes = [f"{r.name} ({augmentation(r)})" for r in summary.regimes]
    return f"{text}, in the regime{'s' if regimes[1:] else ''} {listed(regimes)}."


def _optimiser(index: Index) -> str:
    recipes = [trial.recipe for trial in index.summary.trials if trial.training.history]
    if not (rates := [recipe["lr"] for recipe in recipes if "lr" in recipe]):
        return ""
    decays = [recipe.get("weight_decay", 0) for recipe in recipes]
    name = f"AdamW, with a weight decay of {_exactly(decays)}" if any(decays) else "Adam"
    return (
        f"The optimiser was {name}. The learning rate rose linearly to {_exactly(rates)} over the "
        "first quarter of the planned steps, then fell to zero along half a cosine."
    )


def _exactly(values: list[float]) -> str:
    low, high = min(values), max(values)
    return f"{low:g}" if low == high else f"between {low:g} and {high:g}"


def _epochs(trainings: list[Training]) -> str:
    epochs = extent(training.history[-1].epoch for training in trainings)
    return f"{epochs} epoch{'' if epochs == '1' else 's'}"
