"""Run the trials one by one in this process."""

from collections.abc import Sequence
from dataclasses import replace

import torch

from bench.plan.trials import PendingTrial
from bench.runner.ledger import Ledger
from bench.signals import OverTime, time_limit
from bench.suite.suite import Regime, Suite
from bench.trial.devices import usable_gpus
from bench.trial.job import Failed
from bench.trial.run import Place, run_job


def without_workers(suite: Suite) -> Suite:
    """As it runs inline. The number of workers can be part of a trial's key."""

    def alone(regime: Regime) -> Regime:
        recipes = {n: r.model_copy(update={"workers": 1}) for n, r in regime.recipes.items()}
        return replace(regime, recipes=recipes)

    return replace(suite, regimes={name: alone(regime) for name, regime in suite.regimes.items()})


def run_inline(ledger: Ledger, device: str, pending: Sequence[PendingTrial]) -> None:
    for trial in pending:
        resources = trial.arm.resources
        card = device != "cpu" and resources.gpus != 0 and usable_gpus() > 0
        threads = max(int(resources.cpus or 1), 1)
        place = Place(torch.device("cuda:0" if card else "cpu"), threads, ("0",) if card else ())
        try:
            with time_limit(resources.time_limit):
                for event in run_job(ledger.job(trial), trial.datasets, place):
                    ledger.note(trial, event)
        except OverTime as error:
            ledger.note(trial, Failed(str(error)))
