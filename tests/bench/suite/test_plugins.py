import pickle
import shutil
import subprocess
import sys

import pytest

from bench.errors import BadInput
from bench.suite.reference import resolve_reference


def resolve(folder, use, **options):
    return resolve_reference("model", {"use": use, **options}, [folder], "s.yaml")


def test_two_plugins_each_get_their_own_utils(toy):
    for name in ("one", "two"):
        toy.write(f"{name}/utils.py", f"NAME = '{name}'")
        toy.write(f"{name}/net.py", "def make(shape, classes):\n import utils\n return utils.NAME")
    refs = [resolve(toy.folder, f"{name}/net.py:make") for name in ("one", "two")]
    assert [ref.bind()(0, 0) for ref in refs] == ["one", "two"]
    assert "utils" not in sys.modules


@pytest.mark.slow
@pytest.mark.parametrize("use", ["net.py:make", "lab.nets.net:make"])
def test_a_plugin_runs_where_its_files_are_not(toy, use):
    toy.write("mine/lab/__init__.py", "")
    toy.write("mine/lab/nets/sizes.py", "from ..base import ONE\nTWO = ONE + 1")
    toy.write("mine/lab/base.py", "ONE = 1")
    for place in ("mine/net.py", "mine/lab/nets/net.py"):
        toy.write(
            place, "import lab.nets.sizes\ndef make(s, c, *, k=1): return k * lab.nets.sizes.TWO"
        )
    sent = pickle.dumps(resolve(toy.folder / "mine", use, k="21"))
    shutil.rmtree(toy.folder / "mine")
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer).bind()(0, 0))"
    assert subprocess.check_output([sys.executable, "-c", code], input=sent).strip() == b"42"


def test_a_failed_import_shows_the_users_frames_and_none_of_ours(toy):
    toy.write("utils.py", "WIDTH = 1 / 0\n")
    with pytest.raises(BadInput) as caught:
        resolve(toy.folder, "models.py:Net")
    files = [line for line in str(caught.value).splitlines() if line.startswith("  File")]
    assert [file.split('"')[1].rpartition("/")[2] for file in files] == ["models.py", "utils.py"]
    assert "WIDTH = 1 / 0" in str(caught.value)


@pytest.mark.parametrize(
    ("use", "options", "message"),
    [
        ("models.py:net", {}, "Did you mean 'Net'"),
        ("models.py:Net", {"dropuot": 1}, "Did you mean 'dropout'.*name, fault, after"),
        ("models.py:Net", {"after": "soon"}, "s.yaml: after: should be a valid integer"),
        ("nowhere.nets:Net", {}, "no module named 'nowhere.nets'"),
        ("capsnet", {"routing": "models.py:Nett"}, "routing: in models.py, unknown name"),
    ],
)
def test_a_wrong_reference_lists_the_real_choices(toy, use, options, message):
    with pytest.raises(BadInput, match=message):
        resolve(toy.folder, use, **options)
