import shutil
from pathlib import Path

import pytest


@pytest.fixture
def released(tmp_path):
    """Copy what a release stored, and return its `--out`."""

    def copy(name):
        shutil.copytree(Path(__file__).parents[1] / "runner" / name, tmp_path / name)
        out = tmp_path / name / "results"
        if (out / "store").exists():
            (out / "store").rename(out / ".store")
        return out

    return copy
