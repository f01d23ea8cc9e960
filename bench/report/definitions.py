"""Put a run's stored facts about its data, models, regimes and conditions into words."""

from collections.abc import Mapping

from bench.refs import labels
from bench.report import wording
from bench.report.index import Index
from bench.report.wording import extent, listed, plural
from bench.store.facts import AugmentationStep, ConditionInfo, DatasetInfo, ModelInfo, RegimeInfo

UNCHANGED = "unchanged"


def dataset(data: DatasetInfo) -> str:
    """Name a dataset: `MNIST`, or `a folder of images (path: birds)`."""
    if data.called:
        return data.called
    if data.component is None or data.component.use not in labels.DATASETS:
        return data.name
    return labels.DATASETS[data.component.use] + _options(data.component.options)


def model(index: Index, info: ModelInfo) -> str:
    """Describe a model in the suite's words, or else in the words of its built-in."""
    use, parts = info.reference.get("use", ""), [wording.mid_sentence(info.about)]
    if not info.about and (label := labels.MODELS.get(use)):
        parts = [wording.mid_sentence(label.description)]
        if routing := info.reference.get("routing"):
            parts.append(f"routing: {routing['use'] if isinstance(routing, dict) else routing}")
    if use == "timm":
        parts.append(str(info.reference.get("name")))
    if match := info.match:
        parts.append(f"sized to have the {labels.QUANTITIES[match.by]} of {match.model}")
    if any(t.training.pretrained for t in index.summary.trials if t.model == info.name):
        parts.append("with a pretrained backbone")
    if info.weights:
        parts.append(f"trained elsewhere, with the weights in {info.weights}")
    return "; ".join(filter(None, parts))


def augmentation(info: RegimeInfo) -> str:
    """List the steps of a regime's augmentation."""
    return listed([_step(step) for step in info.augmentation]) or "no augmentation"


def regime(index: Index, info: RegimeInfo) -> str:
    """Describe a regime in one phrase."""
    return "; ".join(regime_parts(index, info))


def regime_parts(index: Index, info: RegimeInfo) -> list[str]:
    """List what a regime's trials really did, as a recipe may use less data or stop early."""
    parts = [augmentation(info)]
    if len(index.datasets) > 1:
        parts.insert(0, dataset(info.dataset))
    trainings = [trial.training for trial in index.trained_trials if trial.regime == info.name]
    if not trainings:
        return parts
    epochs = extent(training.epochs for training in trainings)
    data = f"{extent(t.examples for t in trainings)} {plural(info.dataset.noun)}"
    if info.dataset.where:
        data += f" with {info.dataset.where}"
    return [f"{epochs} {'epoch' if epochs == '1' else 'epochs'} on {data}", *parts]


def condition(index: Index, info: ConditionInfo, levels: bool = True) -> str:
    """Say which test images a condition takes, what it does to them, and at which levels."""
    parts = [wording.mid_sentence(info.about)]
    if info.test_set:
        parts.append(f"another test set{_options(info.test_set)}")
    if info.where:
        parts.append(f"only those with {info.where}")
    if info.redrawn:
        parts.append(f"drawn again{_options(info.redrawn)}")
    if change := info.perturbation:
        # The suite's own words would repeat the label, except that they seldom spell an attack out.
        label = labels.PERTURBATIONS.get(change.use) if info.attack or not info.about else None
        parts.append((label.in_tests if label else change.use) + _options(change.options))
    if info.strength is not None:
        parts.append(f"at level {wording.level(info.strength)}")
    if routing := info.routing:
        use = routing.use + _options(routing.options)
        parts.append(f"the trained weights with the routing {use} in place of their own")
    if info.transfer:
        parts.append("transferred: made against the same model from another seed")
    if info.one_way:
        parts.append("each level goes in one direction")
    if levels and (info.by or index.graded(info.name)):
        names = listed([index.level(info.name, level) for level in info.levels])
        parts.append(f"{wording.mid_sentence(info.level_label)}: {names}")
    elif info.by:
        parts.append(f"grouped by their {info.by}")
    return "; ".join(filter(None, parts)) or UNCHANGED


def _step(step: AugmentationStep) -> str:
    level = wording.level(1 if step.level is None else step.level)
    if label := labels.PERTURBATIONS.get(step.use):
        return label.in_training.format(level=level) + _options(step.options)
    return step.use + _options(step.options) + ("" if step.level is None else f" up to {level}")


def _options(options: Mapping[str, str]) -> str:
    text = ", ".join(f"{name}: {value}" for name, value in options.items())
    return f" ({text})" if text else ""
