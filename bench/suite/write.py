"""Write a resolved suite as the `suite.yaml` of its run folder."""

from io import StringIO
from pathlib import Path

from ruamel.yaml import YAML

from bench.suite.suite import Suite


def as_yaml(suite: Suite, folder: Path) -> str:
    """Return the text of a suite file that plans the same trials when it lies in `folder`."""
    yaml, text = YAML(), StringIO()
    yaml.width = 100
    yaml.dump(suite.resolved, text)
    return text.getvalue()
