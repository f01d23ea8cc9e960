import inspect

from bench.refs.options import REQUIRED, Option


def test_an_option_is_required_by_default_in_a_way_that_every_python_can_describe():
    assert Option("depth").default is REQUIRED
    assert inspect.signature(Option).bind("depth").arguments == {"name": "depth"}
