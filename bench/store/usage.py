"""Find out which of a store's records are still needed, and by what."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, get_args

from bench.errors import BadInput
from bench.store.places import EARLIER, is_earlier
from bench.store.records import Kind, Store, reading_key, set_aside_key
from bench.store.replacing import folder_replaced_by, is_workspace, recover
from bench.store.run_folder import read_run

User = Literal["latest", "earlier", "stopped"]  # the kinds of run that need records
Records = set[tuple[Kind, str]]  # by kind and key


def run_folders(out: Path) -> tuple[list[Path], list[Path]]:
    """Find the latest and the earlier runs under `out`, and finish any swap that was killed."""
    for path in sorted(out.glob("*/*")):
        recover(folder_replaced_by(path / "new") if is_workspace(path) else path)
    for path in [*out.glob("*"), *out.glob("*/*")]:
        if path.is_symlink() and not path.exists():
            raise BadInput(
                f"{path} links to nothing, so what a run there needs is not known. Mount its "
                "disk, or remove the link."
            )
    # `**` follows no links, so the other patterns find linked suite folders and run folders.
    patterns = ("**", "*/*", f"*/*/{EARLIER}/*")
    found = {path.parent for at in patterns for path in out.glob(f"{at}/run.json")}
    folders = sorted(folder for folder in found if not is_workspace(folder.parent))
    earlier = [folder for folder in folders if is_earlier(folder)]
    return [folder for folder in folders if folder not in earlier], earlier


def usage(
    store: Store, latest: list[Path], earlier: list[Path], *, stopped: bool
) -> dict[User | None, Records]:
    """Sort every record under the first kind of run that needs it, or under None if none does."""
    left: Records = {(kind, key) for kind in get_args(Kind) for key in store.keys(kind)}
    # These are tiny. Without them, a second look at a claim or a changed plug-in would go unseen.
    notes = {record for record in left if record[0] in ("shown", "fingerprint")}
    needs: dict[User, Records] = {
        "latest": notes.union(*(_needed_by_folder(store, folder) for folder in latest)),
        "earlier": set().union(*(_needed_by_folder(store, folder) for folder in earlier)),
        "stopped": _needed_by_stopped_runs(store) if stopped else set(),
    }
    aliases = {key: store.get("alias", key) for key in store.keys("alias")}
    found: dict[User | None, Records] = {}
    for user, needed in needs.items():
        for key, alias in aliases.items():
            if alias and ("trained", alias.info["key"]) in needed:
                needed.add(("alias", key))
        found[user] = left & needed
        left -= needed
    return found | {None: left}


def _needed_by_folder(store: Store, folder: Path) -> Records:
    try:
        summary = read_run(folder).summary
    except BadInput as error:
        raise BadInput(
            f"{error} Until that folder is repaired or deleted, what that run needs is not known."
        ) from None
    regimes = {regime.name: regime for regime in summary.regimes}
    needed: Records = {("measured", regime.labels) for regime in summary.regimes}
    needed |= {("measured", test.labels) for regime in summary.regimes for test in regime.tests}
    for trial in summary.trials:
        tests = [test.identity for test in regimes[trial.regime].tests]
        needed |= _records_of_trial(trial.key, trial.weights, tests)
    if any(not trial.weights and store.has("trained", trial.key) for trial in summary.trials):
        # A folder of format 1 doesn't name its readings, so any of them may be its own.
        needed |= {("measured", key) for key in store.keys("measured")}
    return needed


def _needed_by_stopped_runs(store: Store) -> Records:
    needed: Records = set()
    for key in store.keys("started"):
        if (started := store.get("started", key)) is None:
            raise BadInput(
                f"{store.path('started', key)} is damaged, so what a stopped run needs is not "
                "known. Run it again, or give it up with --stopped."
            )
        needed.add(("started", key))
        for trial in started.info["trials"]:
            trained = store.get("trained", trial)
            weights = trained.info["weights"] if trained else ""
            needed |= _records_of_trial(trial, weights, started.info["tests"] if trained else [])
    return needed


def _records_of_trial(key: str, weights: str, tests: Iterable[str]) -> Records:
    readings: Records = {("measured", reading_key(key, weights, test)) for test in tests}
    models: Records = {("trained", key), ("trained", set_aside_key(key, weights))}
    return readings | models | {("checkpoint", key)}
