import sys

import psutil
import pytest

from bench import memory

GB = 10**9


@pytest.fixture
def cgroups(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(memory, "CGROUPS", tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("line", "top", "name", "none"),
    [
        ("0::/job/step", "", "memory.max", "max"),
        ("4:memory:/job/step", "memory", "memory.limit_in_bytes", 2**63),
    ],
)
def test_the_limit_of_an_enclosing_cgroup_holds(cgroups, line, top, name, none):
    (cgroups / "membership").write_text(f"3:cpu:/\n{line}\n")
    (cgroups / top / "job/step").mkdir(parents=True)
    (cgroups / top / "job/step" / name).write_text(f"{none}\n")
    (cgroups / top / "job" / name).write_text(f"{psutil.Process().memory_info().rss + GB // 2}\n")
    assert memory.usable_memory() == pytest.approx(GB / 2, rel=0.1)


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such limit")
def test_a_limit_on_the_address_space_holds(cgroups, monkeypatch):
    limit = psutil.Process().memory_info().vms + GB // 2
    monkeypatch.setattr("resource.getrlimit", lambda kind: (limit, limit))
    assert memory.usable_memory() == pytest.approx(GB / 2, rel=0.1)
