"""Find the answers that release 0.1 showed."""

from pathlib import Path

from bench.errors import BadInput
from bench.store.run_folder import read_run


def answers_shown(folder: Path) -> dict[tuple[str, str], int]:
    """Return the seeds that a run of release 0.1 showed, by claim and by the key of a trial.

    That release kept no record of them, so only its run folder can tell.
    """
    try:
        run = read_run(folder)
    except (BadInput, OSError):
        return {}
    tested = {verdict.claim for verdict in run.verdicts if verdict.verdict != "untested"}
    claims = tested - {answer.id for answer in run.answers}  # only later releases have answers
    return {(claim, t.key): run.summary.seeds for claim in claims for t in run.summary.trials}
