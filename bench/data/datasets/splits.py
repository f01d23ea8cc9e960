"""Decide which part of a user's files serves for each split."""

from collections.abc import Collection

from bench.data.options import VALIDATION_NAMES, LoadOptions
from bench.errors import BadInput

# The names that users give to the parts of their data, and the split that each means.
SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("test", "testing"), "test"),
    **dict.fromkeys(VALIDATION_NAMES, "val"),
}


class NoSuchSplit(BadInput):
    """The user's files lack a split. A suite that trains nothing needs only the test split."""


def part_for(
    split: str, parts: Collection[str], where: str, options: LoadOptions
) -> tuple[str | None, list[str]]:
    """Find the one among `parts` that holds `split`, in any letter case. Return it with notes.

    Without a test part, a validation part is the test set.
    """
    alike = [part for part in parts if SPLIT_NAMES.get(part.lower()) == SPLIT_NAMES.get(split, "")]
    found = [part for part in alike if part.lower() == split] or alike
    spare = [part for part in parts if part.lower() in VALIDATION_NAMES]
    notes = []
    if split == "test" and not found:
        found = spare
        notes = [f"There is no test split, so '{part}' is the test set." for part in spare]
    elif split == "test" and not isinstance(options.validation, str) and not options.test_only:
        notes = [
            f"'{x}' is not used. `validation: {x.lower()}` would validate on it." for x in spare
        ]
    if len(found) > 1:
        raise BadInput(
            f"{where}: both '{found[0]}' and '{found[1]}' could be the {split} split. Rename one."
        )
    return found[0] if found else None, notes
