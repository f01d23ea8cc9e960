"""The suites and the references that come with the package."""

from pathlib import Path

# A wheel has them inside the package, and a checkout has them beside it.
_PACKAGE = Path(__file__).parents[1]
_FOLDER = _PACKAGE / "suites" if (_PACKAGE / "suites").is_dir() else _PACKAGE.parent / "suites"
REFERENCES = _FOLDER / "references"  # NAME/PROFILE, which `results/ship.py` writes


def shipped_suites() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_FOLDER.glob("*.yaml"))}


def shipped_parents() -> dict[str, Path]:
    """Return what `extends` can name: the suites, and the files that they have in common."""
    return shipped_suites() | {path.stem: path for path in _FOLDER.glob("parents/*.yaml")}


def shipped_references() -> dict[str, dict[str, Path]]:
    """Return the folder of each shipped reference, by name and profile."""
    found: dict[str, dict[str, Path]] = {}
    for folder in sorted(path.parent for path in REFERENCES.glob("*/*/run.json")):
        found.setdefault(folder.parent.name, {})[folder.name] = folder
    return found
