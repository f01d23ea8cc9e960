"""Bring an older run's comparisons, answers and rankings up to today's format."""

import re
from typing import Any

from bench.analysis.answers import verdict

Json = dict[str, Any]
_LACKING = re.compile(r"The (.*) measure needs (.*), and gets none from (.*)\.", re.DOTALL)
_PARTLY = " at some seeds"


def migrate(run: Json, verdicts: Json) -> None:
    """Change the parsed `run.json` and `verdicts.json` in place."""
    answers = {answer["id"]: answer["answer"] for answer in verdicts.setdefault("answers", [])}
    sizes = {(trial["model"], trial["regime"]): trial["training"] for trial in run["trials"]}
    for comparison in verdicts["claims"]:
        # Release 0.1 has no answers. Its verdicts are its result, so they stay as they are.
        if comparison["claim"] in answers and comparison["low"] is not None:
            _judge_again(comparison, answers[comparison["claim"]])
        for side in comparison["sides"]:
            training = sizes.get((side["model"], side["regime"]), {})
            side |= {key: training.get(key, 0) for key in ("parameters", "flops")}
    for ranking in run["rankings"]:
        for place, rank in enumerate(ranking["ranks"]):
            rank["verdicts"] = [_against(rank, above) for above in ranking["ranks"][:place]]
    run["not_applicable"] = [
        {"measure": measure, "need": need, "model": model.removesuffix(_PARTLY)}
        | {"at_some_seeds": model.endswith(_PARTLY)}
        for text in run["not_applicable"]
        for measure, need, models in _LACKING.findall(text)
        for model in models.split(", ")
    ]


def _judge_again(comparison: Json, answer: str) -> None:
    """Give a comparison the verdict of its interval, unless a stored "yes" rests on the old one."""
    if answer == "yes" and comparison["role"] != "control":
        return
    sign = 1 if comparison["higher_is_better"] else -1
    low, high = sorted([sign * comparison["low"], sign * comparison["high"]])
    comparison["verdict"] = verdict(sign * comparison["estimate"], low, high, comparison["margin"])


def _against(rank: Json, above: Json) -> str:
    """Turn a tie into a verdict. Two ranks were tied when no difference was shown."""
    if rank["low"] is None or above["low"] is None:
        return "untested"
    return "inconclusive" if above["rank"] in rank["tied_with"] else "refuted"
