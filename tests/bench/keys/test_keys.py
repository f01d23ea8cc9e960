import json

import pytest

from bench.suite.shipped import shipped_suites
from tests.bench.keys.record import PINNED, keys_of


@pytest.mark.parametrize("name", shipped_suites())
def test_a_shipped_suite_keeps_the_keys_of_its_trials_readings_and_saved_choices(name):
    assert keys_of(name) == json.loads((PINNED / f"{name}.json").read_text())
