"""Which of a store's records the run folders beside it refer to."""

from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from bench.errors import BadInput
from bench.store.records import STORE, Kind, Store, reading_key
from bench.store.run_folder import read_summary


@dataclass(frozen=True)
class Usage:
    runs: list[Path]
    used: dict[Kind, list[Path]]
    unused: dict[Kind, list[Path]]
    vague: list[Path]  # runs that don't name their readings, for whose sake all are kept


def usage(out: Path) -> Usage:
    store = Store(out / STORE)
    files = {
        kind: {path.stem: path for path in sorted((store.root / kind).glob("*/*.safetensors"))}
        for kind in get_args(Kind)
    }
    # Only the second pattern follows a link to a suite's folder.
    runs = sorted({path.parent for at in ("**", "*/*") for path in out.glob(f"{at}/run.json")})
    trials: set[str] = set()
    readings: set[str] = set()
    vague = []
    for folder in runs:
        try:
            summary = read_summary(folder)
        except BadInput as error:
            raise BadInput(f"{error} Until then, what that run needs is not known.") from None
        regimes = {regime.name: regime for regime in summary.regimes}
        trials |= {trial.key for trial in summary.trials}
        readings |= {regime.labels for regime in summary.regimes}
        readings |= {test.labels for regime in summary.regimes for test in regime.tests}
        for trial in summary.trials:
            tests = regimes[trial.regime].tests
            readings |= {reading_key(trial.key, trial.weights, test.identity) for test in tests}
        if any(not trial.weights and trial.key in files["trained"] for trial in summary.trials):
            vague.append(folder)

    def is_used(kind: Kind, key: str) -> bool:
        match kind:
            case "trained" | "checkpoint":
                return key in trials
            case "measured":
                return key in readings or bool(vague)
            case "alias":
                alias = store.get(kind, key)
                return alias is not None and alias.info["key"] in trials
        return True  # which answers were shown: forgetting that would hide a second look

    used = {
        kind: [p for key, p in found.items() if is_used(kind, key)] for kind, found in files.items()
    }
    unused = {kind: sorted(set(files[kind].values()) - set(used[kind])) for kind in files}
    return Usage(runs, used, unused, vague)
