"""How a run was made, in sentences drawn from its records."""

import re
from collections import defaultdict

from bench.report import glossary, recipes, wording
from bench.report.index import CLEAN, Index
from bench.report.wording import counted, distinct, extent, large, listed, plural, sentence
from bench.store.facts import ConditionInfo, DatasetInfo, RegimeInfo
from bench.store.summary import Training, TrialInfo


def datasets(index: Index) -> list[DatasetInfo]:
    """One entry for each test set, with the most training data that any regime had."""
    largest: dict[tuple[object, ...], DatasetInfo] = {}
    for data in (regime.dataset for regime in index.summary.regimes):
        key = (data.name, *data.classes, data.image_shape, data.test)
        largest[key] = max(largest.get(key, data), data, key=lambda option: option.train)
    return list(largest.values())


def facts(index: Index) -> str:
    """The size of the experiment, in a line."""
    data = distinct(
        f"{glossary.phrase(d.name)}, {d.train:,} training and {d.test:,} test {index.nouns}"
        for d in datasets(index)
    )
    parts = [*data, counted(len(index.models), "model"), seeds(index)]
    return wording.capitalised(" · ".join(parts))


def seeds(index: Index) -> str:
    """Of each arm, as those of a claim with further looks have more."""
    own = [len(t) for arm, t in index.trials.items() if t and not index.models[arm.model].weights]
    counts = own or [len(t) for t in index.trials.values() if t] or [index.summary.seeds]
    return f"{extent(counts)} seed{'s' * (max(counts) != 1)}"


def notation(index: Index) -> str:
    first, *others = [*index.regimes] or [""]
    if not others:
        return ""
    return f"Models train in the regime {first}, unless another is named, as in model@{others[0]}."


def paragraphs(index: Index) -> list[str]:
    """For a paper: the data and models, their training, and the tests."""
    trials = [trial for trial in index.summary.trials if trial.training.history]
    parts = [
        [*distinct(map(_data, datasets(index))), _models(index)],
        [
            _training(index, trials),
            recipes.loss(index, trials),
            recipes.optimiser(trials),
            recipes.tuning(index),
        ],
        [_tests(index), *_statistics(index)],
    ]
    return list(filter(None, (" ".join(filter(None, part)) for part in parts)))


def regime_definition(index: Index, regime: RegimeInfo) -> str:
    """From what its trials really did, as a recipe may cut the data or stop early."""
    trainings = [t.training for t in index.summary.trials if t.regime == regime.name]
    text = augmentation(regime)
    if len(datasets(index)) > 1:
        text = f"{glossary.phrase(regime.dataset.name)}; {text}"
    if trained := [training for training in trainings if training.history]:
        data = f"{extent(t.examples for t in trained)} {plural(regime.dataset.noun)}"
        chosen = f" with {regime.dataset.where}" * bool(regime.dataset.where)
        text = f"{_epochs(trained)} on {data}{chosen}; {text}"
    return text


def augmentation(regime: RegimeInfo) -> str:
    return listed([step.use for step in regime.augmentation]) or "no augmentation"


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
        f"We used {glossary.phrase(data.name)}: {data.train:,} training, {data.validation:,} "
        f"validation and {data.test:,} test {plural(data.noun)} in "
        f"{counted(len(data.classes), 'class')}, as {kind} images of {height}×{width} pixels."
    )


def _models(index: Index) -> str:
    described = []
    for name, model in index.models.items():
        if trainings := [trial.training for trial in index.summary.trials if trial.model == name]:
            size = f"{extent((t.parameters for t in trainings), large)} parameters"
            if decoders := [t.decoder_parameters for t in trainings if t.decoder_parameters]:
                size += f" and a decoder of {extent(decoders, large)}"
            about = wording.mid_sentence(model.about)
            parts = [about, size if any(t.history for t in trainings) else "not trained"]
            if model.weights:
                parts = [about, size, f"trained elsewhere, with the weights in {model.weights}"]
            described.append(f"{name} ({'; '.join(filter(None, parts))})")
    verb = "models were" if described[1:] else "model was"
    return f"The {verb} {listed(described, most=40)}." if described else ""


def _training(index: Index, trials: list[TrialInfo]) -> str:
    if not trials:
        return ""
    imported = any(model.weights for model in index.summary.models)
    text = f"Each {'other ' * imported}model was trained with {seeds(index)}"
    if first := index.summary.first_seed:
        text += f", numbered from {first}"
    if batches := [t.recipe["batch_size"] for t in trials if "batch_size" in t.recipe]:
        text += f", in batches of {extent(batches)} {index.nouns}"
    if stops := [100 * t.recipe["stop_at"] for t in trials if t.recipe.get("stop_at")]:
        text += f", stopping early at a validation accuracy of {extent(stops)}%"
    regimes = [f"{r.name} ({regime_definition(index, r)})" for r in index.summary.regimes]
    return f"{text}, in the regime{'s' if regimes[1:] else ''} {listed(regimes)}."


def _tests(index: Index) -> str:
    def described(condition: ConditionInfo) -> str:
        words = condition.about
        parts = [wording.mid_sentence(words)] * (" " in words)
        if index.graded(condition.name):
            levels = listed([index.level(condition.name, level) for level in condition.levels])
            label = re.sub(r"\((degrees|pixels.*)\)", r"in \1", condition.level_label)
            parts.append(f"{wording.mid_sentence(label)}: {levels}")
        return condition.name + f" ({'; '.join(parts)})" * bool(parts)

    shown = [described(c) for c in index.summary.conditions if c.name != CLEAN]
    text = f"Every model and seed was tested on the same {index.nouns}, clean and under"
    attacked = any(condition.attack for condition in index.summary.conditions)
    own = " An attack changed them for each model and seed apart." * attacked
    return f"{text} {counted(len(shown), 'condition')}: {listed(shown)}.{own}" if shown else ""


def _statistics(index: Index) -> list[str]:
    found, answers = [], index.run.answers
    if any(cell.low is not None for cell in index.summary.cells):
        found.append(
            f"Intervals treat both the training seed and the test {index.nouns} as random: the "
            "two variances are added and referred to Student's t with Satterthwaite's degrees of "
            "freedom. Those of a mean are at 95%."
        )
        found += distinct(
            f"Test {index.nouns} of the same {data.group} counted as one unit, of which there were "
            f"{data.test_groups:,}, and validation kept such units whole."
            for data in datasets(index)
            if data.group
        )
        lone = (arm.model for arm, trials in index.trials.items() if len(trials) == 1)
        if fixed := distinct(name for name in lone if index.models[name].weights):
            found.append(f"For {listed(fixed)}, the variance over seeds was taken as zero.")
    if answers:
        found.append(
            "Each claim was decided by the intervals of its differences from its rivals, against "
            "zero and its margin, with each tail at 0.05 / (looks × max(2, rivals)). Controls did "
            "not count."
        )
        if any(model.family for model in index.summary.models):
            found.append("A claim about each point of a grid counted each point as a further look.")
    elif verdicts := index.run.verdicts:
        found.append(
            "A difference was tested two-sided, and equivalence by two one-sided tests against "
            "the claim's margin, each at the 5% level with Holm's correction over the suite's "
            f"{counted(len(verdicts), 'comparison')}; equivalence takes precedence. Intervals "
            "are not corrected."
        )
    for looks in distinct(tuple(answer.looks) for answer in answers if answer.looks[1:]):
        names = listed([answer.id for answer in answers if tuple(answer.looks) == looks])
        found.append(
            f"For {names}, looks were planned at {listed(list(map(str, looks)))} seeds, and an "
            "answer stands as it was at the first look that settled it."
        )
    return found


def _epochs(trainings: list[Training]) -> str:
    epochs = extent(training.epochs for training in trainings)
    return f"{epochs} epoch{'' if epochs == '1' else 's'}"
