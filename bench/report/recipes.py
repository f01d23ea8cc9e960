"""How the models were trained and tuned, in sentences drawn from their trials."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

from bench.report import glossary
from bench.report.index import Index
from bench.report.wording import distinct, listed
from bench.store.summary import TrialInfo

UNTUNED = "no tuning on record"
Recipe = dict[str, Any]  # a key that is missing had its default in an earlier release


def loss(index: Index, trials: list[TrialInfo]) -> str:
    def used(trial: TrialInfo) -> str:
        training = trial.training
        known = glossary.loss(index.models[trial.model], decoder=training.decoder_parameters > 0)
        unsure = "the model's own, or else cross-entropy"
        return (
            known
            or {True: "the model's own", False: "cross-entropy", None: unsure}[training.own_loss]
        )

    return _by_model(trials, "The loss was", used)


def optimiser(trials: list[TrialInfo]) -> str:
    def with_decay(text: str, group: list[Recipe]) -> str:
        decays = [recipe.get("weight_decay", 0) for recipe in group]
        if not any(decays):  # which is all that parts the two
            return text.replace("AdamW", "Adam")
        return f"{text}, with a weight decay of {_exactly(decays)}"

    def with_rates(text: str, group: list[Recipe]) -> str:
        return text.format(rate=_exactly([recipe["lr"] for recipe in group]))

    rated = [trial for trial in trials if "lr" in trial.recipe]
    parts = [
        _by_model(rated, "The optimiser was", _optimiser, with_decay),
        _by_model(rated, "The learning rate", _schedule, with_rates),
        _by_model(rated, "The gradient's norm was", _clip),
        _by_model(rated, "Training was in", _precision),
        _by_model(rated, "Validation was on", _validation),
    ]
    return " ".join(filter(None, parts))


def tuning(index: Index) -> str:
    learners = {trial.model for trial in index.summary.trials if trial.training.history}
    groups: dict[str, list[str]] = defaultdict(list)
    where = ", in its first regime" * (len(index.regimes) > 1)
    for model in (model for model in index.summary.models if model.name in learners):
        rate = "the learning rate"
        what = listed([rate if key == "train.lr" else key for key in model.chosen] or [rate])
        if model.tuned:
            groups[f"{what} tuned on validation data{where}"].append(model.name)
        elif model.chosen:
            groups[f"{what} from a tuning in another setting"].append(model.name)
        else:
            groups[UNTUNED].append(model.name)
    if len(groups) == 1 and len(learners) > 1:
        text = next(iter(groups))
        return "No tuning is on record." if text == UNTUNED else f"Every trained model had {text}."
    parts = [f"{listed(names)} had {text}" for text, names in groups.items()]
    return f"Of the models, {'; '.join(parts)}." if parts else ""


def _by_model(
    trials: list[TrialInfo],
    start: str,
    describe: Callable[[TrialInfo], str],
    finish: Callable[[str, list[Recipe]], str] = lambda text, group: text,
) -> str:
    """One sentence, which names the models only where they differ. An empty text is unsaid."""
    groups: dict[str, list[TrialInfo]] = defaultdict(list)
    for trial in trials:
        groups[describe(trial)].append(trial)
    ways = Counter(model for group in groups.values() for model in {t.model for t in group})
    parts = []
    for text, group in groups.items():
        names = distinct(f"{t.model}@{t.regime}" if ways[t.model] > 1 else t.model for t in group)
        whose = f" for {listed(names)}" * (len(groups) > 1)
        parts += [finish(text, [trial.recipe for trial in group]) + whose] * bool(text)
    return f"{start} {'; '.join(parts)}." if parts else ""


def _optimiser(trial: TrialInfo) -> str:
    chosen = trial.recipe.get("optimizer", {"use": "adamw"})
    if chosen["use"] == "sgd":
        kind = "Nesterov momentum" if chosen["nesterov"] else "momentum"
        return f"SGD with {kind} {chosen['momentum']:g}" if chosen["momentum"] else "plain SGD"
    name = "AdamW" if chosen["use"] == "adamw" else "Adam"
    (first, second), eps = chosen.get("betas", (0.9, 0.999)), chosen.get("eps", 1e-8)
    usual = (first, second, eps) == (0.9, 0.999, 1e-8)
    return name if usual else f"{name} (betas {first:g} and {second:g}, eps {eps:g})"


def _schedule(trial: TrialInfo) -> str:
    chosen = trial.recipe.get("schedule", {"use": "one-cycle"})
    start = f"began at {{rate}} and was multiplied by {chosen.get('factor', 1):g}"
    shares = listed([f"{100 * share:g}%" for share in sorted(chosen.get("at", []))])
    return {
        "one-cycle": "rose linearly to {rate} over the first quarter of the planned steps, then "
        "fell to zero along half a cosine",
        "cosine": "fell from {rate} to zero along half a cosine",
        "step": f"{start} at {shares} of the steps, as a step schedule",
        "exponential": f"{start} after each epoch, as an exponential schedule",
        "constant": "was constant at {rate}",
    }[chosen["use"]]


def _clip(trial: TrialInfo) -> str:
    return f"clipped at {most:g}" if (most := trial.recipe.get("clip")) else ""


def _precision(trial: TrialInfo) -> str:
    on_a_card = "TF32 convolutions with float32 elsewhere" * bool(trial.training.gpus)
    words = {"bf16": "mixed precision (bfloat16)", "tf32": on_a_card}
    return words.get(trial.recipe.get("precision", ""), "")


def _validation(trial: TrialInfo) -> str:
    return "images augmented as in training" * (trial.recipe.get("validate_on") == "augmented")


def _exactly(values: list[float]) -> str:
    low, high = min(values), max(values)
    return f"{low:g}" if low == high else f"between {low:g} and {high:g}"
