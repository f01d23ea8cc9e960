"""Rewrite the table of answers in README.md: `python results/readme_table.py`.

Only sound answers are listed. Those whose experiment had to be repaired come back when their
suite has been run again.
"""

from pathlib import Path

from bench.report.readme import readme_with_scoreboard
from bench.store.files import write_whole
from bench.store.run_folder import read_run

REFERENCE = Path(__file__).resolve().parent / "reference"
README = REFERENCE.parents[1] / "README.md"

# A run folder and a claim's id, for each row.
ROWS = [
    ("robustness/full", "spatial-relations"),
    ("robustness/full", "rotation"),
    ("robustness/full", "translation"),
    ("routing/full", "agreement"),
    ("routing/full", "routing-equal"),
    ("routing/full", "length-presence"),
    ("overlap/full", "multiple-objects"),
    ("augmentation/full", "augmentation"),
    ("viewpoint/full", "viewpoint"),
    ("photographs/full", "accuracy"),
    ("affine/full", "affine"),
    ("attacks/full", "attacks"),
    ("attacks/full", "noise"),
]


def readme_text() -> str:
    """Return the README with the table that the reference results give."""
    rows = [(REFERENCE / folder, claim) for folder, claim in ROWS]
    runs = {folder: read_run(folder) for folder in dict(rows)}
    return readme_with_scoreboard(README, runs, only=rows)


if __name__ == "__main__":
    write_whole(README, readme_text().encode())
