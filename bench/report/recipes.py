"""How the models were trained and tuned, in sentences drawn from their trials."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial

from bench.refs import labels
from bench.report.index import Index
from bench.report.wording import distinct, listed, mid_sentence
from bench.store.summary import TrialInfo


def sentences(index: Index) -> list[str]:
    """Describe the loss, the optimiser and the rest of the recipe. A missing key is a default."""
    parts: dict[str, Callable[[TrialInfo], str]] = {
        "The loss was": partial(_loss, index),
        "The optimiser was": _optimiser,
        "The learning rate": _schedule,
        "Its highest value was": lambda trial: f"{trial.recipe['lr']:g}",
        "The gradient's norm was clipped at": _clip,
        "Training was in": _precision,
        "Validation was on": _validation,
    }
    return [_by_model(index.trained_trials, start, describe) for start, describe in parts.items()]


def tuning(index: Index) -> str:
    """Say what was tuned for each trained model."""

    def describe(trial: TrialInfo) -> str:
        model = index.models[trial.model]
        chosen = ["the learning rate" if key == "train.lr" else key for key in model.chosen]
        what = listed(chosen) or "the learning rate"
        goals = [
            f"{mid_sentence(index.metric_name(goal.metric))} under {goal.condition}"
            for goal in model.tuned_for
        ]
        stop = trial.recipe.get("stop_at")
        if model.tuned and stop and not goals:
            return (
                f"{what} that reached {100 * stop:g}% on validation data soonest, or came closest"
            )
        if model.tuned:
            return f"{what} by {listed(goals) or 'accuracy'} on validation data"
        return f"{what} in another setting" if chosen else "nothing"

    text = _by_model(index.trained_trials, "Tuning chose", describe)
    if len(index.regimes) > 1 and any(model.tuned for model in index.summary.models):
        text += " A model was tuned in its first regime."
    return "No tuning is on record." if text == "Tuning chose nothing." else text


def _by_model(trials: list[TrialInfo], start: str, describe: Callable[[TrialInfo], str]) -> str:
    """Write one sentence, which names the models only where they differ."""
    groups: dict[str, list[TrialInfo]] = defaultdict(list)
    for trial in trials:
        groups[describe(trial)].append(trial)
    ways = Counter(model for group in groups.values() for model in {t.model for t in group})
    parts = []
    for text in filter(None, groups):
        names = (f"{t.model}@{t.regime}" if ways[t.model] > 1 else t.model for t in groups[text])
        parts.append(f"{text} for {listed(distinct(names))}" if len(groups) > 1 else text)
    return f"{start} {'; '.join(parts)}." if parts else ""


def _loss(index: Index, trial: TrialInfo) -> str:
    reference = index.models[trial.model].reference
    label = labels.MODELS.get(reference.get("use", ""))
    text = labels.LOSSES.get(reference.get("loss", label.loss)) if label else None
    if text is None:
        if trial.training.own_loss is None:  # release 0.1 did not record it
            return "the model's own, or else cross-entropy"
        return "the model's own" if trial.training.own_loss else "cross-entropy"
    weight = reference.get("reconstruction", labels.RECONSTRUCTION_WEIGHT)
    if trial.training.decoder_parameters and weight > 0:
        text += f" plus {weight:g} times the summed squared error of the decoder's reconstruction"
    return text


def _optimiser(trial: TrialInfo) -> str:
    chosen, decay = (
        trial.recipe.get("optimizer", {"use": "adamw"}),
        trial.recipe.get("weight_decay"),
    )
    if chosen["use"] == "sgd":
        kind = "Nesterov momentum" if chosen["nesterov"] else "momentum"
        text = f"SGD with {kind} {chosen['momentum']:g}" if chosen["momentum"] else "plain SGD"
    else:
        text = "AdamW" if chosen["use"] == "adamw" and decay else "Adam"  # only the decay differs
        (first, second), eps = chosen.get("betas", (0.9, 0.999)), chosen.get("eps", 1e-8)
        if (first, second, eps) != (0.9, 0.999, 1e-8):
            text += f" (betas {first:g} and {second:g}, eps {eps:g})"
    return f"{text}, with a weight decay of {decay:g}" if decay else text


def _schedule(trial: TrialInfo) -> str:
    chosen = trial.recipe.get("schedule", {"use": "one-cycle"})
    multiplied = f"was multiplied by {chosen.get('factor', 1):g}"
    shares = listed([f"{100 * share:g}%" for share in sorted(chosen.get("at", []))])
    return {
        "one-cycle": "rose linearly over the first quarter of the planned steps, then fell to "
        "zero along half a cosine",
        "cosine": "fell to zero along half a cosine",
        "step": f"{multiplied} at {shares} of the steps, as a step schedule",
        "exponential": f"{multiplied} after each epoch, as an exponential schedule",
        "constant": "was constant",
    }[chosen["use"]]


def _clip(trial: TrialInfo) -> str:
    return f"{most:g}" if (most := trial.recipe.get("clip")) else ""


def _precision(trial: TrialInfo) -> str:
    on_a_gpu = "TF32 for convolutions, and float32 elsewhere" if trial.training.gpus else ""
    words = {"bf16": "mixed precision (bfloat16)", "tf32": on_a_gpu}
    return words.get(trial.recipe.get("precision", ""), "")


def _validation(trial: TrialInfo) -> str:
    augmented = trial.recipe.get("validate_on") == "augmented"
    return "images augmented as in training" if augmented else ""
