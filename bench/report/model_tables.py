"""The tables about the models: their accuracy and cost, and how each was defined."""

from statistics import fmean

from bench.report import method, recipes, wording
from bench.report.index import CLEAN, ArmKey, Index
from bench.report.result_tables import key, mean_column
from bench.report.table import RowGroup, Table, TableCell
from bench.report.wording import large
from bench.store.metrics import MISSING

_COSTS = ["parameters", "decoder_parameters", "flops", "training_flops", "examples", "seconds"]


def model_table(index: Index) -> Table:
    accuracy = index.primary
    places = accuracy.decimals([c.mean for arm in index.arms if (c := index.clean(arm))])
    with_error = places > 1

    def rows(arms: list[ArmKey]) -> list[list[TableCell]]:
        return list(map(row, arms, mean_column(index, [index.clean(arm) for arm in arms], places)))

    def row(arm: ArmKey, score: TableCell) -> list[TableCell]:
        cell, cost = index.clean(arm), _cost(index, arm)
        scores = [score]
        if with_error:
            scores.append(TableCell(accuracy.number(1 - cell.mean if cell else None, places)))
        start = [TableCell(arm.model), TableCell(str(len(index.trials[arm]))), *scores]
        if not cost:
            return [*start, *[TableCell(MISSING)] * 6]
        decoder = cost["decoder_parameters"]
        rate = index.trials[arm][0].recipe.get("lr") if cost["epochs"] else None
        model = index.models[arm.model]
        tuned = (
            "tuned"
            if model.tuned and (not model.chosen or model.chosen.get("train.lr") == rate)
            else "untuned"
        )
        return [
            *start,
            TableCell(
                f"{cost['parameters']:,.0f}", f"+{large(decoder)} decoder" if decoder else ""
            ),
            TableCell(large(cost["flops"])),
            TableCell(wording.extent([cost["epochs"]])),
            TableCell(large(cost["training_flops"])),
            TableCell(wording.duration(cost["seconds"])),
            TableCell(f"{rate:g}, {tuned}" if rate else MISSING),
        ]

    header = [
        "Model",
        "Seeds",
        wording.axis_label(accuracy),
        *["Error (%)"] * with_error,
        "Parameters",
    ]
    header += ["FLOPs", "Epochs", "Training FLOPs", "Time", "Learning rate"]
    return Table(
        "models",
        f"Clean {accuracy.noun} and cost",
        f"{key(index)} FLOPs count the matrix products and convolutions for one {index.noun}; "
        f"training FLOPs and time are means for one seed. {recipes.tuning(index)}".strip(),
        header,
        "l" + "r" * (len(header) - 1),
        [RowGroup(heading, rows(arms)) for heading, arms in index.by_regime(index.arms)],
        [_model_record(index, arm) for arm in index.arms],
    )


def setup_table(index: Index) -> Table:
    summary = index.summary
    parts = {
        "model": [(m.name, m.definition) for m in summary.models],
        "regime": [(r.name, method.regime_definition(index, r)) for r in summary.regimes],
        "condition": [(c.name, c.about) for c in summary.conditions if c.name != CLEAN],
    }
    return Table(
        "setup",
        "Models, regimes and conditions",
        "A regime is what a model is trained on, and a condition what it is tested on.",
        ["Name", "Definition"],
        "ll",
        [
            RowGroup(
                f"{kind.capitalize()}s", [[TableCell(name), TableCell(text)] for name, text in rows]
            )
            for kind, rows in parts.items()
            if rows
        ],
        [
            {"kind": kind, "name": name, "definition": text}
            for kind, rows in parts.items()
            for name, text in rows
        ],
    )


def _cost(index: Index, arm: ArmKey) -> dict[str, float]:
    """Means over an arm's finished seeds; empty when there are none."""
    trainings = [trial.training for trial in index.trials[arm]]
    if not trainings:
        return {}
    cost = {name: fmean(getattr(training, name) for training in trainings) for name in _COSTS}
    return cost | {"epochs": fmean(training.epochs for training in trainings)}


def _model_record(index: Index, arm: ArmKey) -> dict[str, object]:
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
