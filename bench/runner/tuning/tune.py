"""Choose on validation images: a point of each model's grid, or else its learning rate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

from bench.errors import BadInput
from bench.plan.loading import Loader
from bench.plan.trials import Plan, make_plan
from bench.report.live import Display
from bench.runner.checks.folder import reserve
from bench.runner.checks.preflight import check_and_order_trials
from bench.runner.checks.rehearsal import check_models
from bench.runner.checks.reuse import match_arms, remember_matches
from bench.runner.matching import matching_one_point
from bench.runner.planning import guard_for, plan_suite
from bench.runner.recorder import Recorder
from bench.runner.references import open_references
from bench.runner.settings import Settings
from bench.runner.tuning.choosing import Score
from bench.runner.tuning.goals import (
    Goal,
    find_claims,
    find_name,
    goals_of,
    measuring,
    read_goal,
)
from bench.runner.tuning.search import Search, first_lrs, score_search, start_search, widened
from bench.runner.work import find_work
from bench.runner.workers import Workers
from bench.scoring.describe import matched_sizes
from bench.scoring.readings import Readings
from bench.store.leases import Lease
from bench.store.metrics import MetricInfo
from bench.store.records import STORE, Store
from bench.suite.choices import Choice, Tried, by_family, digests, read_choices
from bench.suite.file import SuiteFile
from bench.suite.read import read_suite
from bench.suite.suite import TuningObjective

MOST_FURTHER = 4  # learning rates beyond those that the search starts from


@dataclass(frozen=True)
class Request:
    """The options of `bench tune` that say what to search, and by what to choose."""

    learning_rates: Sequence[float] = ()
    models: Sequence[str] = ()  # none means all
    claims: Sequence[str] = ()
    metric: str | None = None
    under: str | None = None


@dataclass(frozen=True)
class Tuned:
    """The result of one model's search."""

    model: str
    goals: Mapping[Goal, MetricInfo]
    scores: Sequence[Score]
    choice: Choice | None  # None if every candidate failed
    failed: bool  # whether a candidate failed. One that the search added itself does not count


def tune(file: SuiteFile, request: Request, settings: Settings, display: Display) -> list[Tuned]:
    """Train every candidate of every model, and choose the best. No test image is scored."""
    plan, searches = _plan_searches(file, request, settings, display)
    store, seeds = Store(settings.out / STORE, display.warn), plan.suite.seeds
    readings, recorder = Readings(plan, store), Recorder(store, display)
    title = f"{plan.suite.name} ({plan.suite.profile})"
    with (
        Lease(store.root) as lease,
        Workers(plan.suite, recorder.job, settings, display) as workers,
    ):
        for _ in range(1 + MOST_FURTHER):
            if readings.ended:
                searches = {name: widened(search, readings) for name, search in searches.items()}
                title = "More learning rates, because the best lies at an edge"
            searches = {name: _matched(s, readings, display) for name, s in searches.items()}
            wanted = {arm: seeds for search in searches.values() for arm in search.arms}
            if not (work := find_work(readings, wanted)):
                break
            work = check_and_order_trials(plan, work)
            reserve(plan, work, lease)
            remember_matches(wanted, store)
            with workers.running(title, work) as events:
                readings = readings.adding([*work.stored, *recorder.outcomes(events)])
        lease.finish()
    return [
        _result(name, search, readings, file, request)
        for name, search in searches.items()
        if _has_parameters(search, readings)
    ]


def _plan_searches(
    file: SuiteFile, request: Request, settings: Settings, display: Display
) -> tuple[Plan, dict[str, Search]]:
    """Return a plan that tests on validation images alone, and each model's search."""
    suite, named = read_suite(file, chosen=False), []
    # `only` stands in for `--model`. Either way, a grid is searched at all its points.
    running = dict.fromkeys(m.family for name, m in suite.models.items() if name in suite.running)
    suite = matching_one_point(suite.whole(), read_choices(file.files[-1]))
    families = by_family(suite.models)
    wanted = [find_name("--model", "model", typed, families) for typed in request.models]
    if request.metric or request.under:
        named = [read_goal(suite, request.metric, request.under)]
        suite = measuring(suite, named[0])
    plan, guard = plan_suite(file, suite, settings, display), guard_for(suite, display)
    claims = find_claims(plan.suite, request.claims)
    loader = Loader(file.folders[0], settings.data_dir, guard)
    if not wanted and file.tree.at("reference").items:
        wanted = _not_in_references(file, settings, loader, display)
    training = {arm.model for arm in plan.arms.values() if arm.spec.recipe.epochs}
    searches = {}
    for family in wanted or running:
        if models := [name for name in families[family] if name in training]:
            goals = [*named, *goals_of(plan.suite, family, claims)]
            searches[family] = start_search(plan, models, goals, request.learning_rates, loader)
    if not searches:
        raise BadInput(f"{file.source}: none of these models trains, so none can be tuned.")
    arms = {(arm.model, arm.regime): arm for search in searches.values() for arm in search.points}
    plan = Plan(replace(plan.suite, claims=()), arms)
    check_models(plan, guard)
    return plan, searches


def _not_in_references(
    file: SuiteFile, settings: Settings, loader: Loader, display: Display
) -> list[str]:
    """List the models that a run would train. Another learning rate would add the rest to them."""
    held = {
        (key, trial.seed)
        for reference in open_references(file, settings, display)
        for key, trial in reference.trials.items()
    }
    plan, seeds = make_plan(read_suite(file), loader), {seed for _, seed in held}
    models = plan.suite.models
    lacking = {
        models[arm.model].family: None
        for arm in plan.arms.values()
        if models[arm.model].match or not any((arm.key(seed), seed) in held for seed in seeds)
    }
    if 0 < len(lacking) < len(by_family(models)):
        display.say(
            f"Tuning only what the reference lacks: {', '.join(lacking)}. "
            "To tune another model, name it with --model."
        )
    return list(lacking)


def _matched(search: Search, readings: Readings, display: Display) -> Search:
    """Return the search with the store's keys on the candidates that have not yet run."""
    plan, candidates = readings.plan, dict(search.candidates)
    for lr, arms in search.candidates.items():
        if arms[0] not in readings.ended:
            candidates[lr] = match_arms(arms, plan, readings.store, guard_for(plan.suite, display))
    return replace(search, candidates=candidates)


def _has_parameters(search: Search, readings: Readings) -> bool:
    """Say whether the model has anything to train, which only its trials can show."""
    trials = [trial for arm in search.arms for trial in readings.trials(arm)]
    return not trials or any(trial.training.history for trial in trials)


def _result(
    family: str, search: Search, readings: Readings, file: SuiteFile, request: Request
) -> Tuned:
    suite, (scores, best) = readings.plan.suite, score_search(search, readings)
    goals = {goal: suite.metrics.info(goal.metric) for goal in search.goals}
    asked = [None, *(request.learning_rates or first_lrs(search.points))]
    failed = any(score.accuracy is None and score.lr in asked for score in scores)
    if not best:
        return Tuned(family, goals, scores, None, failed)
    applies = [value is not None for value in best[0].values]
    objectives = [
        TuningObjective(
            goal.metric,
            goal.condition,
            list(goal.levels),
            search.points[0].regime,
            info.higher_is_better,
        )
        for goal, info in compress(goals.items(), applies)
    ]
    setting, offered = digests(by_family(suite.models)[family], suite.regimes)
    winner = next(arm for arm in search.points if suite.models[arm.model].point == best[0].point)
    choice = Choice(
        model=family,
        profile=suite.profile,
        setting=setting,
        data=search.points[0].data.training_digest,
        offered=offered,
        point=best[0].point,
        lr=best[0].lr,
        seeds=list(readings.plan.seeds(search.points[0], suite.seeds)),
        tried=[
            Tried(point=s.settings, value=s.accuracy, scores=list(compress(s.values, applies)))
            for s in scores
        ],
        objectives=objectives,
        sets=file.command.changes,
        sizes=matched_sizes(suite.models[winner.model], winner),
    )
    return Tuned(family, goals, scores, choice, failed)
