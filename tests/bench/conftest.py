import pytest
from hypothesis import settings

import bench
from tests.bench.toy import Toy

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture
def toy(tmp_path):
    return Toy(tmp_path)


@pytest.fixture
def run(toy, monkeypatch):
    """Runs the toy suite inline, without drawing the report, which has tests of its own."""
    monkeypatch.setattr("bench.runner.api.write_report", lambda folder, run: None)

    def go(*sets, **options):
        return bench.run(toy.suite, set=sets, **{"out": toy.out, "inline": True} | options)

    return go
