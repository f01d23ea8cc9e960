"""How far a run can be trusted: its limits, its failed trials and its warnings."""

from collections import Counter, defaultdict

from bench.report import definitions
from bench.report.answer_notes import masking_sentence
from bench.report.index import Index
from bench.report.wording import counted, distinct, large, listed
from bench.store.stored import ArmKey
from bench.store.summary import Summary

MATCHED = 0.1  # two models are matched when their sizes differ by this share or less
FEW_SEEDS = 5


def smoke_warning(summary: Summary) -> str:
    """Warn that a run at the profile `smoke` is no evidence."""
    text = "This smoke run only shows that the suite runs: it proves nothing."
    return text if summary.profile == "smoke" else ""


def limits(index: Index) -> list[str]:
    """List what the run can't show."""
    summary, trials, found = index.summary, index.trained_trials, []
    if trials:
        names = listed(distinct(map(definitions.dataset, index.datasets)))
        found.append(
            f"The results hold for {names}, for at most "
            f"{max(t.training.examples for t in trials):,} training {index.nouns}, and for models "
            f"of at most {large(max(t.training.parameters for t in trials))} parameters. Larger "
            "models, longer training or other data may order the models differently."
        )
    fewest = min(Counter(trial.arm for trial in trials).values(), default=FEW_SEEDS)
    if fewest == 1:
        found.append("A result from one seed has no interval, and another seed will differ.")
    elif fewest < FEW_SEEDS:
        found.append(f"With {fewest} seeds, intervals are wide and only large effects show.")
    if index.answers:
        found.append(
            "An answer's error rate allows for the looks (tests after more seeds) that its claim "
            "declared. It does not allow for a further run from another first seed, which uses "
            f"the same test {index.nouns}."
        )
    if untuned := distinct(t.model for t in trials if not index.models[t.model].tuned):
        found.append(f"Tuning might raise the results of {listed(untuned)}.")
    if summary.failures:
        failed = counted(len(summary.failures), "failed trial")
        found.append(f"The means leave out {failed}, which may flatter the models that failed.")
    found += distinct(f"{data.name}: {note}" for data in index.datasets for note in data.notes)
    return found + _unmatched(index, "parameters", "size") + _unmatched(index, "flops", "FLOPs")


def selection_warning(index: Index) -> list[str]:
    """Warn if the run compares the points of a grid, or variants of one model, on test data.

    Variants that all come from a reference are not this run's choice.
    """

    def kind(name: str) -> str:
        reference = index.models[name].reference
        routing = reference.get("routing")
        return f"{reference.get('use', name)} {routing['use'] if isinstance(routing, dict) else ''}"

    ranked = distinct(rank.model for ranking in index.summary.rankings for rank in ranking.ranks)
    kinds = Counter(map(kind, ranked))
    chosen = {kind(name) for name in ranked if name not in index.referenced_models}
    variants = [name for name in ranked if kinds[kind(name)] > 1 and kind(name) in chosen]
    names = distinct(f"the points of {m.family}" for m in index.summary.models if m.family)
    names += [name for name in variants if not index.models[name].family]
    warning = (
        f"Variants of one model are ranked on test data here ({listed(names, most=6)}), so the "
        "best looks better than it is. Choose on validation data, with bench tune --write."
    )
    return [warning] if names else []


def masking(index: Index) -> list[str]:
    """Describe each sign of masked gradients, and each attack that was tested and shows none."""
    signs = index.summary.masking
    found = [masking_sentence(sign, index.label(sign.arm)) for sign in signs if sign.found]
    for name in distinct(sign.condition for sign in signs):
        own = [sign for sign in signs if sign.condition == name]
        tests = distinct(
            {"no-gradient": "a missing gradient", "large-epsilon": f"ε = {sign.level:g}"}.get(
                sign.kind, sign.weaker
            )
            for sign in own
        )
        if len(tests) > 1 and not any(sign.found for sign in own):
            found.append(f"No sign of masked gradients under {name}. Tested: {listed(tests)}.")
    return [*index.summary.checks, *found]


def not_applicable(index: Index) -> list[str]:
    """Say which measures could not be taken, and of which models."""
    lacking = defaultdict(list)
    for gap in index.summary.not_applicable:
        name = f"{gap.model} at some seeds" if gap.at_some_seeds else gap.model
        lacking[gap.measure, gap.need].append(name)
    return [
        f"The {measure} measure needs {need}, and gets none from {listed(models)}."
        for (measure, need), models in lacking.items()
    ]


def failures(index: Index) -> list[str]:
    """List the failed trials, with their causes."""
    return _by_seed(index, [(f.arm, f.seed, f.cause) for f in index.summary.failures])


def warnings(index: Index) -> list[str]:
    """List the warnings about single trials, such as one that ended at chance."""
    trials = index.summary.trials
    return _by_seed(index, [(t.arm, t.seed, text) for t in trials for text in t.warnings])


def _unmatched(index: Index, quantity: str, noun: str) -> list[str]:
    """Name the rivals that differ from their claim's model in parameters or in FLOPs."""
    sizes = {trial.model: getattr(trial.training, quantity) for trial in index.trained_trials}
    rivals = (c for c in index.run.verdicts if c.role == "rival")
    parts = [
        f"{a} ({large(sizes[a])}) against {b} ({large(sizes[b])})"
        for a, b in distinct((c.sides[0].model, c.sides[1].model) for c in rivals)
        if sizes.get(a) and sizes.get(b) and abs(sizes[a] / sizes[b] - 1) > MATCHED
    ]
    return [f"Some rivals are not matched in {noun}: {listed(parts, most=6)}."] if parts else []


def _by_seed(index: Index, events: list[tuple[ArmKey, int, str]]) -> list[str]:
    seeds: dict[tuple[ArmKey, str], list[str]] = defaultdict(list)
    for arm, seed, text in events:
        seeds[arm, text].append(str(seed))
    return [
        f"{index.label(arm)}, {'seed' if len(which) == 1 else 'seeds'} {listed(which, 10)}: {text}"
        for (arm, text), which in seeds.items()
    ]
