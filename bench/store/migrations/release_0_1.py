"""Find the trials that release 0.1 stored, and the answers that it showed."""

from pathlib import Path

from bench.errors import BadInput
from bench.store.records import Record, Store
from bench.store.run_folder import read_run


def key_in_store(store: Store, key: str, old_key: str | None, *, remember: bool) -> str:
    """Return the key under which a trial is stored: its own, or the one from release 0.1.

    The old key covers the comments in a plug-in, so editing one would lose the model. With
    `remember`, an `alias` record therefore links the two keys from now on.
    """
    if alias := store.get("alias", key):
        return str(alias.info["key"])
    if not old_key or not _holds(store, old_key) or _holds(store, key):
        return key
    if remember:
        store.put("alias", key, Record({"key": old_key}))
    return old_key


def answers_shown(folder: Path) -> dict[tuple[str, str], int]:
    """Return the seeds that a run of release 0.1 showed, by claim and by the key of a trial.

    That release kept no record of them, so only its run folder can tell.
    """
    try:
        run = read_run(folder)
    except (BadInput, OSError):
        return {}
    if run.answers:  # later releases wrote them, and kept the record too
        return {}
    claims = {verdict.claim for verdict in run.verdicts if verdict.verdict != "untested"}
    return {(claim, t.key): run.summary.seeds for claim in claims for t in run.summary.trials}


def _holds(store: Store, key: str) -> bool:
    return store.has("trained", key) or store.has("checkpoint", key)
