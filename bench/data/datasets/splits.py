"""Which part of a user's files serves for each split."""

from collections.abc import Collection

from bench.data.options import VALIDATION_NAMES, coming_cut
from bench.errors import BadInput


def part_for(split: str, parts: Collection[str], where: str) -> tuple[str | None, list[str]]:
    """The one among `parts` that holds `split`, in any letter case, and what to say of that.

    Without a test part, a validation part is the test set.
    """
    found = [part for part in parts if part.lower() == split]
    spare = [part for part in parts if part.lower() in VALIDATION_NAMES]
    notes = []
    if split in VALIDATION_NAMES:
        found = found or spare
    elif split == "test" and not found:
        found = spare
        notes = [f"There is no test split, so '{part}' is the test set." for part in spare]
    if len(found) > 1:
        raise BadInput(
            f"{where}: both '{found[0]}' and '{found[1]}' could be the {split} split. Rename one."
        )
    if split == "test" and not notes:
        asked = coming_cut().validation
        used = part_for(asked, parts, where)[0] if isinstance(asked, str) else None
        notes = [
            f"'{part}' is not used. `validation: {part.lower()}` would validate on it."
            for part in spare
            if part != used
        ]
    return found[0] if found else None, notes
