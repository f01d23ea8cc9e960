"""Bring an older run's facts about its data, models and metrics up to today's format.

Formats 1 and 2 stored definitions as text, such as `rotate (back: true) up to 45`.
"""

import re
from typing import Any

from bench.store.metrics import MetricInfo

_COMPONENT = r"(?P<use>[^(]+?)(?: \((?P<options>.*)\))?"
_CONDITION = re.compile(
    r"(?:unchanged, )?"
    r"(?:another test set \((?P<test_set>.*?)\), )?"
    r"(?:those with (?P<where>.*?), (?=by |redrawn |[a-z][\w./:-]*(?: \(|, )|$))?"
    r"(?:by (?P<by>.*?), )?"
    r"(?:redrawn with (?P<redrawn>(?:[\w-]+: [^,]*, )+))?"
    rf"(?:{_COMPONENT}, )??"
    r"(?:at level (?P<strength>\S+), )?"
    r"(?P<transfer>made on the model of another seed, )?"
    r"(?P<one_way>each level in one direction, )?",
    re.DOTALL,
)


def add_ranges(run: dict[str, Any]) -> None:
    """Give each metric its range, and clip the intervals of means to it, as a run does today."""
    if run["format"] == 1:  # its metrics run from 0 to 1, except R², which has no floor
        for entry in run["metrics"]:
            lowest = None if entry["name"].startswith("probe_r2_") else 0
            entry.update(lowest=lowest, highest=1, primary=entry["name"] == "accuracy")
    metrics = {entry["name"]: MetricInfo(**entry) for entry in run["metrics"]}
    means = [(cell, cell["metric"]) for cell in run["cells"]]
    means += [(rank, ranking["metric"]) for ranking in run["rankings"] for rank in ranking["ranks"]]
    for mean, name in means:
        metric = metrics.get(name.partition("/")[0])
        if metric and mean["low"] is not None and mean["high"] is not None:
            mean.update(low=metric.clip(mean["low"]), high=metric.clip(mean["high"]))


def parse_definitions(run: dict[str, Any]) -> None:
    """Turn the text that defines each model, regime and condition into data, in place."""
    for model in run["models"]:
        model["about"], model["definition"] = _split(model["description"])
    for regime in run["regimes"]:
        steps = re.split(r", (?![^(]*\))", regime["augmentation"])
        regime["augmentation"] = [_step(text) for text in steps if text]
        regime["dataset"]["component"] = _component(regime["dataset"]["name"])
    for condition in run["conditions"]:
        condition["about"], definition = _split(condition["description"])
        condition.update(_condition(definition))


def _split(description: str) -> tuple[str, str]:
    """Split `about [definition]`. Where the suite gave no `about`, there are no brackets."""
    match = re.fullmatch(r"(.+?) \[(.*)\]", description, re.DOTALL)
    return (match[1], match[2]) if match else ("", description)


def _options(text: str | None) -> dict[str, str]:
    return dict(re.findall(r"([\w-]+): (.*?)(?:, (?=[\w-]+: |$)|$)", text or ""))


def _component(text: str) -> dict[str, Any]:
    match = re.fullmatch(_COMPONENT, text, re.DOTALL)
    return {"use": match["use"], "options": _options(match["options"])} if match else {"use": text}


def _step(text: str) -> dict[str, Any]:
    match = re.fullmatch(r"(.*) up to ([\d.e+-]+)", text, re.DOTALL)
    return _component(match[1]) | {"level": match[2]} if match else _component(text)


def _condition(definition: str) -> dict[str, Any]:
    match = _CONDITION.fullmatch(definition + ", ")
    if match is None:
        return {"perturbation": {"use": definition}}
    return {
        "perturbation": match["use"]
        and {"use": match["use"], "options": _options(match["options"])},
        "transfer": bool(match["transfer"]),
        "one_way": bool(match["one_way"]),
        "redrawn": _options(match["redrawn"]),
        "test_set": _options(match["test_set"]),
        "where": match["where"] or "",
        "by": match["by"] or "",
        "strength": match["strength"],
    }
