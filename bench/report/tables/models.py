"""The tables about the models: their accuracy and cost, and how each was defined."""

from statistics import fmean
from typing import Any

from bench.report import definitions, recipes, wording
from bench.report.blocks import Table, TableCell
from bench.report.index import CLEAN, Index
from bench.report.tables import results
from bench.report.wording import large
from bench.store.metrics import MISSING
from bench.store.stored import ArmKey

_COUNTS = ["parameters", "decoder_parameters", "flops", "training_flops", "examples"]
_COST_TITLES = ["Parameters", "FLOPs", "Epochs", "Training FLOPs", "Time", "Learning rate"]


def model_table(index: Index) -> Table:
    """Tabulate each arm's clean accuracy and what it cost."""
    accuracy, records = index.primary, {arm: _record(index, arm) for arm in index.arms}
    places = accuracy.decimals(record["accuracy"] for record in records.values())
    rows = [
        (
            index.heading(arm),
            _row(record, results.mean_cell(index, index.clean(arm), index.arms, places)),
        )
        for arm, record in records.items()
    ]
    header = ["Model", "Seeds", wording.axis_label(accuracy), *_COST_TITLES]
    caption = (
        f"{results.HOW_TO_READ} FLOPs count the matrix products and convolutions for one "
        f"{index.noun}. Training FLOPs and time are for one seed. {recipes.tuning(index)}"
    )
    title, align = f"Clean {accuracy.noun} and cost", "l" + "r" * (len(header) - 1)
    return Table("models", title, caption.strip(), header, align, rows, [*records.values()])


def class_table(index: Index) -> list[Table]:
    """Tabulate the clean accuracy of each class, for the first regime."""
    arms = [arm for arm in index.arms if arm.regime == index.arms[0].regime and index.trained(arm)]
    scores = {arm.model: c.by_class for arm in arms if (c := index.clean(arm)) and c.by_class}
    if not scores:
        return []
    rows, records = [], []
    for place, name in enumerate(index.regimes[arms[0].regime].dataset.classes):
        own = {model: values[place] for model, values in scores.items()}
        rows.append(("", [name, *(index.primary.number(x, 1) for x in own.values())]))
        records += [{"class": name, "model": model, "accuracy": x} for model, x in own.items()]
    title = f"{wording.axis_label(index.primary)} on clean {index.nouns}, by class"
    caption = f"Means over seeds, in the regime {arms[0].regime}."
    header, align = ["Class", *scores], "l" + "r" * len(scores)
    return [Table("accuracy by class", title, caption, header, align, rows, records, folded=True)]


def setup_table(index: Index) -> Table:
    """Tabulate the definition of every model, regime and condition."""
    summary = index.summary
    conditions = [condition for condition in summary.conditions if condition.name != CLEAN]
    entries = [
        *(("model", m.name, m.definition) for m in summary.models),
        *(("regime", r.name, definitions.regime(index, r)) for r in summary.regimes),
        *(("condition", c.name, definitions.condition(index, c)) for c in conditions),
    ]
    return Table(
        "setup",
        "Models, regimes and conditions",
        "A regime is what a model is trained on. A condition is what it is tested on, and a "
        "level is one strength of a condition.",
        ["Name", "Definition"],
        "ll",
        [(f"{kind.capitalize()}s", [name, text]) for kind, name, text in entries],
        [{"kind": kind, "name": name, "definition": text} for kind, name, text in entries],
    )


def _record(index: Index, arm: ArmKey) -> dict[str, Any]:
    """Return an arm's numbers, as means over its finished seeds."""
    cell, trials, model = index.clean(arm), index.trials[arm], index.models[arm.model]
    record: dict[str, Any] = {**arm._asdict(), "seeds": len(trials), "accuracy": cell and cell.mean}
    if cell:
        record |= {"low": cell.low, "high": cell.high, "sd": results.deviation(index, cell)}
    if trials:
        trainings = [trial.training for trial in trials]
        record |= {name: round(fmean(getattr(t, name) for t in trainings)) for name in _COUNTS}
        record |= {n: fmean(getattr(t, n) for t in trainings) for n in ("seconds", "epochs")}
        lr = trials[0].recipe.get("lr") if record["epochs"] else None
        chosen = lr is not None and model.chosen.get("train.lr") == lr
        tuned = model.tuned and (chosen or not model.chosen)
        record |= {"lr": lr, "tuned": tuned, "pretrained": trainings[0].pretrained}
        record["tuned_in_another_setting"] = chosen and not tuned
    return record


def _row(record: dict[str, Any], score: TableCell) -> list[TableCell | str]:
    name = TableCell(record["model"], "pretrained" if record.get("pretrained") else "")
    if not record["seeds"]:
        return [name, "0", score, *(MISSING for _ in _COST_TITLES)]
    decoder = record["decoder_parameters"]
    return [
        name,
        str(record["seeds"]),
        score,
        TableCell(f"{record['parameters']:,}", f"+{large(decoder)} decoder" if decoder else ""),
        large(record["flops"]),
        wording.extent([record["epochs"]]),
        large(record["training_flops"]),
        wording.duration(record["seconds"]),
        _learning_rate(record) if record["lr"] else MISSING,
    ]


def _learning_rate(record: dict[str, Any]) -> TableCell:
    if record["tuned_in_another_setting"]:
        return TableCell(f"{record['lr']:g}, tuned", "in another setting")
    return TableCell(f"{record['lr']:g}, {'tuned' if record['tuned'] else 'untuned'}")
