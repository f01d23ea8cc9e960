"""Choose on the validation split: a point of each model's grid, or else its learning rate."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from statistics import fmean

from bench.errors import BadInput, unknown
from bench.names import match
from bench.plan.trials import Arm, Plan
from bench.runner.session import Round, Session
from bench.scoring.readings import Readings
from bench.suite.choices import Choice, Tried, by_family, digests
from bench.suite.file import SuiteFile
from bench.suite.grid import RATE, Point
from bench.suite.read import read_suite

RATES = (0.001, 0.003, 0.01, 0.03)
MOST_FURTHER = 4  # rates past the edge


@dataclass
class Search:
    """One model's candidates: each point of its grid, at each rate. None is the point's own."""

    points: list[tuple[Point, Arm]]
    rates: list[float | None]
    arms: dict[tuple[int, float | None], Arm] = field(default_factory=dict)
    accuracies: dict[tuple[int, float | None], float | None] = field(default_factory=dict)
    epochs: dict[tuple[int, float | None], float] = field(default_factory=dict)  # to `stop_at`

    def wanted(self) -> list[Arm]:
        for n, (_, arm) in enumerate(self.points):
            for rate in self.rates:
                recipe = arm.spec.recipe.model_copy(update={"lr": rate} if rate else {})
                regime = f"{arm.regime} lr {rate:g}" if rate else arm.regime
                at = replace(arm, regime=regime, spec=replace(arm.spec, recipe=recipe), tests={})
                self.arms.setdefault((n, rate), at)
        return list(self.arms.values())

    def score(self, readings: Readings, seeds: int) -> None:
        for key in ((n, rate) for n in range(len(self.points)) for rate in self.rates):
            trainings = [trial.training for trial in readings.trials(self.arms[key])]
            target = self.arms[key].spec.recipe.stop_at
            found = [min(training.validation_accuracy, target or 1) for training in trainings]
            self.epochs[key] = sum(training.epochs for training in trainings) if target else 0
            self.accuracies.pop(key, None)  # to keep them in order
            self.accuracies[key] = round(fmean(found), 9) if len(found) == seeds else None

    @property
    def leaders(self) -> list[tuple[int, float | None]]:
        """The best, and any that tie with it: earlier points and lower rates first.

        Of those that reach a `stop_at`, the best is the quickest.
        """
        merits = {k: (x, -self.epochs[k]) for k, x in self.accuracies.items() if x is not None}
        best = max(merits.values(), default=None)
        return [key for key, merit in merits.items() if merit == best]

    def widen(self) -> None:
        """By one rate, if the best is at an edge and no inner rate ties with it."""
        rates, leading = [*filter(None, self.rates)], {rate for _, rate in self.leaders}
        if len(rates) > 1 and leading in ({rates[0]}, {rates[-1]}):
            outward = rates if leading == {rates[-1]} else rates[::-1]
            inner, outer = outward[-3:][:2]  # their ratio carries on a ladder of 1, 3, 10
            self.rates = [*sorted([*rates, float(f"{outward[-1] * outer / inner:.3g}")])]

    def tried(self) -> list[Tried]:
        return [
            Tried(point=self.points[n][0] | ({RATE: rate} if rate else {}), value=accuracy)
            for (n, rate), accuracy in self.accuracies.items()
        ]


@dataclass(frozen=True)
class Tuning:
    tried: dict[str, list[Tried]]  # by model
    choices: list[Choice]  # of those with a candidate that finished


def tune(
    file: SuiteFile, session: Session, rates: Sequence[float] = (), only: Sequence[str] = ()
) -> Tuning:
    """Each model is tried under the first regime that trains it. No test image is scored."""
    suite = read_suite(file, chosen=False)
    families = by_family(suite.models)
    names = [match(typed, families) for typed in only]
    if None in names:
        raise BadInput(f"--model: {unknown('model', only[names.index(None)], families)}")
    plan = session.plan(file, suite)
    firsts = {arm.model: arm for arm in reversed(plan.arms.values())}
    searches = {}
    for family, members in families.items():
        points = [(model.point, firsts[name]) for name, model in members.items() if name in firsts]
        if (family in names or not names) and any(arm.spec.recipe.epochs for _, arm in points):
            grid = points[0][0]
            tried = [] if RATE in grid else rates or (() if grid else RATES)
            searches[family] = Search(points, [*sorted(set(tried))] or [None])
    if not searches:
        raise BadInput(f"{file.source}: none of these models trains, so none can be tuned.")
    ledger = session.ledger(Plan(replace(suite, claims=[]), {}))

    def rounds() -> Iterator[Round]:
        for further in range(1 + MOST_FURTHER):
            for search in searches.values():
                search.widen()
            title = "Past the edge" if further else f"{suite.name} ({suite.profile})"
            yield title, {arm: suite.seeds for s in searches.values() for arm in s.wanted()}
            for search in searches.values():
                search.score(ledger.readings, suite.seeds)

    with closing(ledger.lease):
        session.run_rounds(ledger, rounds())
    for family, search in [*searches.items()]:
        trials = [trial for arm in search.wanted() for trial in ledger.readings.trials(arm)]
        if trials and not any(trial.training.history for trial in trials):  # it has no weights
            del searches[family]
    choices = []
    for family, search in searches.items():
        setting, offered = digests(families[family], suite.regimes)
        choices += [
            Choice(
                model=family,
                profile=suite.profile,
                setting=setting,
                data=search.points[n][1].data.training_digest,
                offered=offered,
                point=search.points[n][0],
                lr=rate,
                seeds=list(plan.seeds(search.points[n][1], suite.seeds)),
                tried=search.tried(),
                sets=list(file.command.sets),
            )
            for n, rate in search.leaders[:1]
        ]
    return Tuning({family: search.tried() for family, search in searches.items()}, choices)
