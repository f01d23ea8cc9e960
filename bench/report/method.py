"""How a run was made, in sentences drawn from its records."""

from collections import Counter, defaultdict

from bench.refs.labels import PERTURBATIONS
from bench.report import definitions, recipes
from bench.report.index import CLEAN, Index
from bench.report.wording import counted, distinct, extent, large, listed, plural, sentence
from bench.store.facts import DatasetInfo
from bench.store.provenance import Commit, ReferenceInfo


def facts(index: Index) -> str:
    """Give the size of the experiment in one line."""
    parts = [data_sizes(index), counted(len(index.models), "model"), seeds(index)]
    lent = Counter(trial.reference for trial in index.summary.trials if trial.reference)
    parts += [f"{counted(n, 'trial')} from the reference {name}" for name, n in lent.items()]
    return f"Data: {' · '.join(parts)}"


def data_sizes(index: Index, as_called: bool = True) -> str:
    """Name each dataset, with its numbers of training and test examples."""
    datasets = [data if as_called else data.updated(called="") for data in index.datasets]
    return "; ".join(
        f"{definitions.dataset(data)}, {_size(index, data, 'train')} training and {data.test:,} "
        f"test {index.nouns}"
        for data in datasets
    )


def seeds(index: Index) -> str:
    """Give the number of seeds of an arm. It is a range if a claim's further looks added some."""
    finished = {arm: len(trials) for arm, trials in index.trials.items() if trials}
    own = [count for arm, count in finished.items() if not index.models[arm.model].weights]
    counts = own or [*finished.values()] or [index.summary.seeds]
    return f"{extent(counts)} {'seed' if max(counts) == 1 else 'seeds'}"


def notation(index: Index) -> str:
    """Explain `model@regime`, if the run has several regimes."""
    if len(index.regimes) < 2:
        return ""
    first, second, *_ = index.regimes
    return f"Models are trained in the regime {first} unless another is named: model@{second}."


def paragraphs(index: Index) -> list[str]:
    """Write the method for a paper: the data and models, their training, and the tests."""
    parts = [
        [*(_data(index, data) for data in index.datasets), _models(index)],
        [_training(index), *recipes.sentences(index), recipes.tuning(index)],
        [_tests(index), *_fills(index), *_statistics(index)],
    ]
    return [" ".join(filter(None, part)) for part in parts if any(part)]


def provenance(index: Index) -> list[str]:
    """List the date, the commits, the hardware, the versions, and who made the data."""
    hosts: dict[str, set[str]] = defaultdict(set)
    for trial in index.summary.trials:
        hosts[trial.training.device].add(trial.training.host)
    parts = {
        "Hardware": [f"{device} ({counted(len(on), 'machine')})" for device, on in hosts.items()],
        "Versions": [f"{name} {version}" for name, version in index.summary.versions.items()],
        "Data": distinct(data.credit for data in index.datasets if data.credit),
    }
    if origin := index.summary.provenance:
        sums = distinct(
            f"{x.train[:12]} (training), {x.test[:12]} (test)" for x in origin.data.values()
        )
        parts |= {
            "Started": [origin.started],
            "Code": [f"capsbench {origin.code.version}", _commit(origin.code)],
            "Suite": [_commit(origin.suite)],
            "Processor": [origin.processor.name, *origin.processor.features],
            "Checksums of the data": sums,
        }
    lines = [sentence(f"{title}: {', '.join(items)}") for title, items in parts.items() if items]
    return [*lines, *(_reference(index, one) for one in (origin.references if origin else ()))]


def _reference(index: Index, reference: ReferenceInfo) -> str:
    """Say what a reference is, and which trials came from it."""
    arms: dict[str, list[str]] = defaultdict(list)  # by their seeds
    for arm, trials in index.trials.items():
        if own := [str(trial.seed) for trial in trials if trial.reference == reference.name]:
            arms[f"{'seed' if len(own) == 1 else 'seeds'} {listed(own)}"].append(index.label(arm))
    taken = "; ".join(f"{seeds} of {listed(names, most=40)}" for seeds, names in arms.items())
    return (
        f"Reference {reference.name}: a run of {reference.suite} ({reference.profile}), started "
        f"{reference.started} with capsbench {reference.code.version}, {_commit(reference.code)}. "
        f"Trials from it: {taken or 'none'}."
    )


def _commit(state: Commit) -> str:
    if state.commit is None:
        return "commit unknown"
    return f"commit {state.commit[:12]}{' with changes' if state.modified else ''}"


def _fills(index: Index) -> list[str]:
    """Say what fills the pixels that a rotation, a shift or the like uncovers."""
    changes = [step for regime in index.summary.regimes for step in regime.augmentation]
    used = {c.use for c in [*changes, *(c.perturbation for c in index.summary.conditions)] if c}
    if not any(label.fills for name, label in PERTURBATIONS.items() if name in used):
        return []
    fills = []
    for placement in filter(None, (data.preparation for data in index.datasets)):
        colour = f"the colour ({', '.join(f'{value:.3g}' for value in placement.background)})"
        if set(placement.background) in ({0}, {1}):
            colour = "white" if placement.background[0] else "black"
        fills.append("a reflection of its edges" if placement.reflected else colour)
    start = "Where a perturbation moves an image, the empty space is filled with"
    return [f"{start} {fill}." for fill in distinct(fills)]


def _size(index: Index, data: DatasetInfo, split: str) -> str:
    """Give the size of a split. It is a range if regimes take different subsets of the data."""
    regimes = (regime.dataset for regime in index.summary.regimes if data.where)
    return extent(getattr(own, split) for own in [data, *regimes] if own.name == data.name)


def _data(index: Index, data: DatasetInfo) -> str:
    channels, height, width = data.image_shape
    kind = {1: "grey", 3: "colour"}.get(channels, f"{channels}-channel")
    text = (
        f"We used {definitions.dataset(data)}: {_size(index, data, 'train')} training, "
        f"{_size(index, data, 'validation')} validation and {data.test:,} test "
        f"{plural(data.noun)} in {counted(len(data.classes), 'class')}, as {kind} images of "
        f"{height}×{width} pixels."
    )
    if data.test_copies:
        text += (
            f" We did not train on {counted(data.test_copies, 'image')} that the test set has too."
        )
    return text


def _models(index: Index) -> str:
    described = []
    for name, model in index.models.items():
        if trainings := [trial.training for trial in index.summary.trials if trial.model == name]:
            count = extent((t.parameters for t in trainings), large)
            size = "1 parameter" if count == "1" else f"{count} parameters"
            if decoders := [t.decoder_parameters for t in trainings if t.decoder_parameters]:
                size += f" and a decoder of {extent(decoders, large)}"
            if not model.weights and not any(training.history for training in trainings):
                size = "not trained"
            described.append(
                f"{name} ({'; '.join(filter(None, [definitions.model(index, model), size]))})"
            )
    subject = "The model was" if len(described) == 1 else "The models were"
    return f"{subject} {listed(described, most=40)}." if described else ""


def _training(index: Index) -> str:
    used = [trial.recipe for trial in index.trained_trials]
    if not used:
        return ""
    imported = any(model.weights for model in index.summary.models)
    text = f"{'Each other' if imported else 'Each'} model was trained with {seeds(index)}"
    if first := index.summary.first_seed:
        text += f", numbered from {first}"
    if batches := [recipe["batch_size"] for recipe in used if "batch_size" in recipe]:
        text += f", in batches of {extent(batches)} {index.nouns}"
    if stops := [100 * recipe["stop_at"] for recipe in used if recipe.get("stop_at")]:
        text += f", stopping early at a validation accuracy of {extent(stops)}%"
    regimes = [f"{r.name} ({definitions.regime(index, r)})" for r in index.summary.regimes]
    return f"{text}, in the {'regime' if len(regimes) == 1 else 'regimes'} {listed(regimes)}."


def _tests(index: Index) -> str:
    conditions = [condition for condition in index.summary.conditions if condition.name != CLEAN]
    shown = [f"{c.name} ({definitions.condition(index, c)})" for c in conditions]
    text = (
        f"Every model and seed was tested on the same {index.nouns}, clean and under "
        f"{counted(len(shown), 'condition')}: {listed(shown)}."
    )
    if any(condition.attack for condition in conditions):
        text += " An attack changed them separately for each model and seed."
    return text if conditions else ""


def _statistics(index: Index) -> list[str]:
    """Say how the run's intervals and answers were computed."""
    found, answers = [], index.run.answers
    if any(cell.low is not None for cell in index.summary.cells):
        found.append(
            f"Intervals use Student's t, and treat both the training seed and the test "
            f"{index.nouns} as random. The interval of a mean is at 95%."
        )
        found += distinct(
            f"Test {index.nouns} with the same {data.group} count as one unit. There are "
            f"{data.test_groups:,} such units, and validation keeps each unit whole."
            for data in (regime.dataset for regime in index.summary.regimes)
            if data.group
        )
        single = (arm.model for arm, trials in index.trials.items() if len(trials) == 1)
        if fixed := distinct(name for name in single if index.models[name].weights):
            found.append(f"For {listed(fixed)}, the variance over seeds is taken as zero.")
    if answers:
        found.append(
            "Each claim is decided by the intervals of its differences from its rivals and gates. "
            "Each tail of these holds at most 0.05 / (looks × rivals), where one rival counts as "
            "two and each point of a grid as a look. Controls do not count."
        )
    elif index.run.verdicts:
        found.append(
            "Differences and equivalence are tested at the 5% level, with Holm's correction over "
            f"the suite's {counted(len(index.run.verdicts), 'comparison')}. Intervals are not "
            "corrected."
        )
    for looks in distinct(tuple(answer.looks) for answer in answers if len(answer.looks) > 1):
        ids = listed([answer.id for answer in answers if tuple(answer.looks) == looks])
        found.append(
            f"For {ids}, looks were planned at {listed(list(map(str, looks)))} seeds. An answer "
            "stays as it was at the first look that decided it."
        )
    return found
