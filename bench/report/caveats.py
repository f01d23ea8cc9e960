"""How far a run can be trusted: its limits, its failed trials and its warnings."""

from collections import defaultdict
from statistics import fmean

from bench.report.ablations import variants
from bench.report.glossary import phrase
from bench.report.index import ArmKey, Index, arm_of
from bench.report.method import datasets
from bench.report.wording import counted, distinct, large, listed
from bench.store.answers import Answer
from bench.store.summary import Summary

FAIR_SIZE = 0.1  # two models are matched when their parameters differ by this share or less
FEW_SEEDS = 5


def smoke_warning(summary: Summary) -> str:
    if summary.profile != "smoke":
        return ""
    return "This smoke run only shows that the suite runs: it proves nothing."


def without_shared(answers: list[Answer]) -> tuple[list[Answer], list[str]]:
    """The answers less the caveats that all of them have, and those caveats, to be said once."""
    if len(answers) < 2:
        return answers, []
    shared = [text for text in answers[0].caveats if all(text in a.caveats for a in answers)]
    own = ([text for text in answer.caveats if text not in shared] for answer in answers)
    return [a.model_copy(update={"caveats": next(own)}) for a in answers], shared


def limits(index: Index) -> list[str]:
    summary = index.summary
    found = [smoke_warning(summary)]
    if trained := [trial.training for trial in summary.trials if trial.training.history]:
        names = listed(distinct(phrase(data.name) for data in datasets(index)))
        found.append(
            f"The results hold for {names}, for at most {max(t.examples for t in trained):,} "
            f"training {index.nouns}, and for models of at most "
            f"{large(max(t.parameters for t in trained))} parameters. Larger models, longer "
            "training or other data may order the models differently."
        )
        fewest = min(
            len(own) for own in index.trials.values() if any(t.training.history for t in own)
        )
        if fewest == 1:
            found.append("A result from one seed has no interval, and another seed will differ.")
        elif fewest < FEW_SEEDS:
            found.append(f"With {fewest} seeds, intervals are wide and only large effects show.")
    if index.run.answers:
        found.append(
            "An answer's error rate covers the looks that its claim declared. A further run from "
            f"another first seed is a look that nothing counts, on the same test {index.nouns}."
        )
    if untuned := [m.name for m in summary.models if not m.tuned and _size(index, m.name)]:
        found.append(f"Tuning might raise the results of {listed(untuned)}.")
    if summary.failures:
        failed = counted(len(summary.failures), "failed trial")
        found.append(f"The means leave out {failed}, which may flatter the models that failed.")
    found += distinct(f"{phrase(d.name)}: {note}" for d in datasets(index) for note in d.notes)
    return [*filter(None, found), *_unequal_sizes(index), *_unequal_work(index)]


def selection_warning(index: Index) -> list[str]:
    if not (names := variants(index)):
        return []
    return [
        f"Variants of one model are ranked on test data here ({listed(names, most=6)}), so the "
        "best looks better than it is. Choose on validation data, with `bench tune --write`."
    ]


def failures(index: Index) -> list[str]:
    return _by_seed(index, [(arm_of(f), f.seed, f.cause) for f in index.summary.failures])


def warnings(index: Index) -> list[str]:
    trials = index.summary.trials
    return _by_seed(index, [(arm_of(t), t.seed, text) for t in trials for text in t.warnings])


def _size(index: Index, model: str) -> float:
    trainings = [trial.training for trial in index.summary.trials if trial.model == model]
    return fmean([t.parameters for t in trainings if t.history] or [0])


def _unequal_sizes(index: Index) -> list[str]:
    pairs = distinct((v.sides[0].model, v.sides[1].model) for v in index.run.verdicts)
    sized = [(a, _size(index, a), b, _size(index, b)) for a, b in pairs]
    return [
        f"{a} ({large(m)} parameters) and {b} ({large(n)}) are not matched in size."
        for a, m, b, n in sized
        if m and n and abs(m - n) > FAIR_SIZE * max(m, n)
    ]


def _unequal_work(index: Index) -> list[str]:
    flops = {t.model: t.training.flops for t in index.summary.trials if t.training.history}
    rivals = (v.sides for v in index.run.verdicts if v.role == "rival")
    pairs = distinct((ours.model, theirs.model) for ours, theirs in rivals)
    ratios = [(a, flops[a] / flops[b], b) for a, b in pairs if flops.get(a) and flops.get(b)]
    parts = [f"{a} does {x:.2g} times those of {b}" for a, x, b in ratios if abs(x - 1) > FAIR_SIZE]
    return [f"Models are not matched in FLOPs: {listed(parts, most=6)}."] * bool(parts)


def _by_seed(index: Index, events: list[tuple[ArmKey, int, str]]) -> list[str]:
    seeds: dict[tuple[ArmKey, str], list[str]] = defaultdict(list)
    for arm, seed, text in events:
        seeds[arm, text].append(str(seed))
    return [
        f"{index.label(arm)}, seed{'s' if which[1:] else ''} {listed(which, most=10)}: {text}"
        for (arm, text), which in seeds.items()
    ]
