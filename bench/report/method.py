"""How a run was made and how far it can be trusted, in sentences drawn from its records."""

from collections import defaultdict
from statistics import fmean

from bench.report.index import CLEAN, Arm, Index, arm_of
from bench.report.wording import counted, distinct, extent, large, listed, plural, sentence
from bench.store.summary import DatasetInfo, RegimeInfo, Summary

FAIR_SIZE = 0.1  # two models are matched when their parameters differ by this share or less
FEW_SEEDS = 5


def smoke_warning(summary: Summary) -> str:
    if summary.profile != "smoke":
        return ""
    return "This smoke run only shows that the suite runs: it proves nothing."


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
    parts = [*distinct(map(_data, datasets(index))), _training(index), tuning(index)]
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


def limits(index: Index) -> list[str]:
    summary = index.summary
    found = [smoke_warning(summary)]
    if trained := [trial.training for trial in summary.trials if trial.training.history]:
        names = listed(distinct(data.name for data in datasets(index)))
        found.append(
            f"The results hold for {names}, for at most {max(t.examples for t in trained):,} "
            f"training {index.nouns}, and for models of at most "
            f"{large(max(t.parameters for t in trained))} parameters. Larger models, longer "
            "training or other data may order the models differently."
        )
        fewest = min(len(trials) for trials in index.trials.values() if trials)
        if fewest == 1:
            found.append("A result from one seed has no interval, and another seed will differ.")
        elif fewest < FEW_SEEDS:
            found.append(f"With {fewest} seeds, intervals are wide and only large effects show.")
    if untuned := [m.name for m in summary.models if not m.tuned and _size(index, m.name)]:
        found.append(f"A tuned learning rate might raise the results of {listed(untuned)}.")
    if summary.failures:
        failed = counted(len(summary.failures), "failed trial")
        found.append(f"The means leave out {failed}, which may flatter the models that failed.")
    return [*filter(None, found), *_unequal_sizes(index)]


def failures(index: Index) -> list[str]:
    return _by_seed(index, [(arm_of(f), f.seed, f.cause) for f in index.summary.failures])


def warnings(index: Index) -> list[str]:
    trials = index.summary.trials
    return _by_seed(index, [(arm_of(t), t.seed, text) for t in trials for text in t.warnings])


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
    epochs = extent(trial.training.history[-1].epoch for trial in trials)
    text = f"We trained {listed(models)} with {counted(summary.seeds, 'seed')}"
    text += f"{' each' if models[1:] else ''}, for {epochs} epoch{'' if epochs == '1' else 's'}"
    if batches := [t.recipe["batch_size"] for t in trials if "batch_size" in t.recipe]:
        text += f" in batches of {extent(batches)}"
    if stops := [100 * t.recipe["stop_at"] for t in trials if t.recipe.get("stop_at")]:
        text += f", stopping early at a validation accuracy of {extent(stops)}%"
    regimes = [f"{r.name} ({augmentation(r)})" for r in summary.regimes]
    return f"{text}, in the regime{'s' if regimes[1:] else ''} {listed(regimes)}."


def _size(index: Index, model: str) -> float:
    trainings = [trial.training for trial in index.summary.trials if trial.model == model]
    return fmean([t.parameters for t in trainings if t.history] or [0])


def _unequal_sizes(index: Index) -> list[str]:
    pairs = distinct((v.sides[0].model, v.sides[1].model) for v in index.run.verdicts)
    sized = [(a, _size(index, a), b, _size(index, b)) for a, b in pairs]
    return [
        f"{a} ({large(m)} parameters) and {b} ({large(n)}) are not matched in size."
        for a, m, b, n in sized
        if m and n and abs(m - n) > FAIR_SIZE * max(m, n)
    ]


def _by_seed(index: Index, events: list[tuple[Arm, int, str]]) -> list[str]:
    seeds: dict[tuple[Arm, str], list[str]] = defaultdict(list)
    for arm, seed, text in events:
        seeds[arm, text].append(str(seed))
    return [
        f"{index.label(arm)}, seed{'s' if which[1:] else ''} {listed(which, most=10)}: {text}"
        for (arm, text), which in seeds.items()
    ]
