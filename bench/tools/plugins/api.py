"""`bench.check`: test a plug-in from a script or a notebook."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from torch.utils.data import Dataset

from bench.errors import BadInput
from bench.runner.calls import as_flags, called_from_python
from bench.tools.plugins import check as contract
from bench.tools.plugins.data_checks import DISJOINT
from bench.tools.plugins.outcomes import Outcome, show_outcomes
from bench.tools.plugins.sample_data import sample_data


def check(
    thing: Any,
    kind: str | None = None,
    *,
    set: Sequence[str] | Mapping[str, Any] = (),
    data_dir: str | Path | None = None,
    shape: str | Sequence[int] = "1x40x40",
    classes: int = 10,
    quiet: bool = False,
) -> list[Outcome]:
    """Test that a plug-in works as bench expects, as `bench check` does, and return the outcomes.

    `thing` is a class, a function, a reference such as `"mine.py:Net"`, or a suite's entry such as
    `{"use": Net, "width": 64}`. It may also be `(images, labels)` or a torch Dataset.
    """
    is_one_split = isinstance(thing, tuple | list | Dataset)
    if is_one_split:
        thing = {"use": "arrays", "train": thing, "test": thing}
    if isinstance(thing, Mapping) and "use" not in thing:
        raise BadInput(
            'bench.check: this dict has no "use". It checks one entry of a suite, such as '
            '{"use": Net, "width": 64}.'
        )
    with called_from_python(quiet) as display:
        ref = contract.find(thing, kind, as_flags(set))
        data = sample_data(shape if isinstance(shape, str) else str(tuple(shape)), classes)
        outcomes = contract.check(ref, Path(data_dir).expanduser() if data_dir else None, data)
        wanted = (one for one in outcomes if not (is_one_split and one.check == DISJOINT))
        return show_outcomes(display.console, ref, wanted)
