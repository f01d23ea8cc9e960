"""Put finished runs into the package, so that a suite can name them as `reference: NAME`.

Usage: python results/ship.py RUN_DIR...
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.names import folder_name
from bench.store.reference import pack_reference
from bench.store.run_folder import read_run
from bench.suite.shipped import REFERENCES

MOST_BYTES = 8_000_000  # of all shipped references together


def ship(folders: list[Path], target: Path) -> int:
    """Pack the runs into `target` and return its size. A refusal leaves it as it was."""
    with TemporaryDirectory() as temporary:
        draft = Path(temporary)
        if target.is_dir():
            shutil.copytree(target, draft, dirs_exist_ok=True)
        for folder in folders:
            summary = read_run(folder).summary
            if summary.failures:
                sys.exit(f"{folder} has failed trials, which every user would train again.")
            pack_reference(
                folder, draft / folder_name(summary.suite) / folder_name(summary.profile)
            )
        size = sum(path.stat().st_size for path in draft.rglob("*") if path.is_file())
        if size >= MOST_BYTES:
            sys.exit(f"The references would take {size:,} bytes, past the limit of {MOST_BYTES:,}.")
        for packed in draft.glob("*/*"):
            shutil.copytree(packed, target / packed.relative_to(draft), dirs_exist_ok=True)
    return size


if __name__ == "__main__":
    if not sys.argv[1:]:
        sys.exit(__doc__)
    print(f"{REFERENCES} holds {ship([*map(Path, sys.argv[1:])], REFERENCES):,} bytes.")
