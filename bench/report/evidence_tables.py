"""The tables behind the figures: each model's cost, and every measured mean."""

from statistics import fmean

from bench.report import method, wording
from bench.report.findings import layer_word
from bench.report.index import ACCURACY, CLEAN, Arm, Index, Measurement, layer_of
from bench.report.table import Entry, Group, Table
from bench.report.wording import MISSING, large, sentence
from bench.store.summary import Cell, MetricInfo

_COSTS = ["parameters", "decoder_parameters", "flops", "training_flops", "examples", "seconds"]


def model_table(index: Index) -> Table:
    accuracy = index.metric(ACCURACY)
    places = wording.decimals(accuracy, [c.mean for arm in index.arms if (c := index.clean(arm))])
    with_error = places > 1

    def row(arm: Arm) -> list[Entry]:
        cell, cost = index.clean(arm), _cost(index, arm)
        scores = [_mean(accuracy, cell, places)]
        if with_error:
            scores.append(Entry(wording.number(accuracy, 1 - cell.mean if cell else None, places)))
        start = [Entry(arm.model), Entry(str(len(index.trials[arm]))), *scores]
        if not cost:
            return [*start, *[Entry(MISSING)] * 6]
        decoder = cost["decoder_parameters"]
        rate = index.trials[arm][0].recipe.get("lr") if cost["epochs"] else None
        tuned = "tuned" if index.models[arm.model].tuned else "untuned"
        return [
            *start,
            Entry(f"{cost['parameters']:,.0f}", f"+{large(decoder)} decoder" if decoder else ""),
            Entry(large(cost["flops"])),
            Entry(wording.extent([cost["epochs"]])),
            Entry(large(cost["training_flops"])),
            Entry(wording.duration(cost["seconds"])),
            Entry(f"{rate:g}, {tuned}" if rate else MISSING),
        ]

    header = ["Model", "Seeds", "Accuracy (%)", *["Error (%)"] * with_error, "Parameters"]
    header += ["FLOPs", "Epochs", "Training FLOPs", "Time", "Learning rate"]
    return Table(
        "models",
        "Clean accuracy and cost",
        f"Accuracy on clean test {index.nouns}{_plus_minus(index)}. FLOPs count the matrix "
        f"products and convolutions for one {index.noun}; training FLOPs and time are means for "
        f"one seed. {method.tuning(index)}".strip(),
        header,
        "l" + "r" * (len(header) - 1),
        [Group(heading, list(map(row, arms))) for heading, arms in index.by_regime(index.arms)],
        [_model_record(index, arm) for arm in index.arms],
    )


def measurement_table(index: Index, measured: Measurement) -> Table:
    condition, metric = measured.condition, measured.metric
    places = wording.decimals(metric, [cell.mean for cell in measured.cells])
    columns = [(level, name) for level in measured.levels for name in measured.names]
    beside_clean = condition.name != CLEAN and any(
        index.clean(arm, name) for arm in measured.arms for name in measured.names
    )
    clean_column = beside_clean and not measured.layered
    records: list[dict[str, object]] = []

    def row(arm: Arm) -> list[Entry]:
        entries = [Entry(arm.model)]
        if clean_column:
            entries.append(_mean(metric, index.clean(arm, metric.name), places))
        for level, name in columns:
            cell, clean = index.cell(arm, condition.name, level, name), index.clean(arm, name)
            change = cell.mean - clean.mean if cell and clean and beside_clean else None
            note = "" if change is None else wording.number(metric, change, places, signed=True)
            entries.append(Entry(_mean(metric, cell, places).text, note))
            if cell:
                records.append(cell.model_dump(exclude={"by_class"}) | {"from_clean": change})
        return entries

    header = ["Model", *["Clean"] * clean_column, *(_column(measured, *c) for c in columns)]
    caption = f"Mean over seeds{_plus_minus(index)}"
    if len(measured.levels) > 1:
        caption += f", by {wording.mid_sentence(condition.level_label)}"
    caption += ". The smaller figure is the change from clean." if beside_clean else "."
    return Table(
        f"results {condition.name} {metric.name}",
        f"{wording.axis_label(metric)} {index.under(condition.name)}",
        f"{caption} {sentence(metric.meaning)}".strip(),
        header,
        "l" + "r" * (len(header) - 1),
        [Group(heading, list(map(row, arms))) for heading, arms in index.by_regime(measured.arms)],
        records,
    )


def setup_table(index: Index) -> Table:
    summary = index.summary
    parts = {
        "model": [(model.name, model.description) for model in summary.models],
        "regime": [
            (r.name, f"{r.dataset.train:,} of {r.dataset.name}; {r.augmentation or 'unchanged'}")
            for r in summary.regimes
        ],
        "condition": [(c.name, c.description) for c in summary.conditions if c.name != CLEAN],
    }
    return Table(
        "setup",
        "Models, regimes and conditions",
        "A regime is what a model is trained on, and a condition what it is tested on.",
        ["Name", "Definition"],
        "ll",
        [
            Group(f"{kind.capitalize()}s", [[Entry(name), Entry(text)] for name, text in rows])
            for kind, rows in parts.items()
            if rows
        ],
        [
            {"kind": kind, "name": name, "definition": text}
            for kind, rows in parts.items()
            for name, text in rows
        ],
    )


def _column(measured: Measurement, level: float, name: str) -> str:
    parts = []
    if layer := layer_of(name):
        parts.append(f"Iteration {layer}" if layer_word([layer]) == "iteration" else layer)
    if len(measured.levels) > 1:
        parts.append(wording.level(level))
    return " at ".join(parts) or measured.condition.name.capitalize()


def _mean(metric: MetricInfo, cell: Cell | None, places: int) -> Entry:
    if cell is None:
        return Entry(MISSING)
    text = wording.number(metric, cell.mean, places)
    if cell.low is not None and cell.high is not None:
        # An interval cut off at a bound of the metric keeps its true width on the other side.
        half = max(cell.high - cell.mean, cell.mean - cell.low)
        text += f" ± {wording.number(metric, half, places)}"
    return Entry(text)


def _plus_minus(index: Index) -> str:
    if all(cell.low is None for cell in index.summary.cells):
        return ""
    return f", ± half of the 95% interval over seeds and test {index.nouns}"


def _cost(index: Index, arm: Arm) -> dict[str, float]:
    """Means over an arm's finished seeds; empty when there are none."""
    trainings = [trial.training for trial in index.trials[arm]]
    if not trainings:
        return {}
    cost = {key: fmean(getattr(training, key) for training in trainings) for key in _COSTS}
    return cost | {"epochs": fmean(t.history[-1].epoch if t.history else 0 for t in trainings)}


def _model_record(index: Index, arm: Arm) -> dict[str, object]:
    cell, trials = index.clean(arm), index.trials[arm]
    cost = {k: x if k in ("seconds", "epochs") else round(x) for k, x in _cost(index, arm).items()}
    return {
        **arm._asdict(),
        "seeds": len(trials),
        "accuracy": cell and cell.mean,
        "low": cell and cell.low,
        "high": cell and cell.high,
        **cost,
        "lr": trials[0].recipe.get("lr") if trials else None,
        "tuned": index.models[arm.model].tuned,
    }
