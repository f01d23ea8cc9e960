import errno
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.errors import BadInput
from bench.store import records
from bench.store.records import Record, Store

RECORD = Record({"note": "猫"}, {"w": np.arange(12.0).reshape(3, 4).T, "step": np.array(3.0)})


def test_a_record_comes_back_as_it_went_in(tmp_path):
    Store(tmp_path).put("trained", "abc", RECORD)
    found = Store(tmp_path).get("trained", "abc")
    assert found.info == RECORD.info
    assert {k: v.tolist() for k, v in found.arrays.items()} == {
        k: v.tolist() for k, v in RECORD.arrays.items()
    }


@given(st.floats(0, 0.999), st.booleans())
def test_damage_anywhere_in_a_file_is_noticed_and_named(tmp_path_factory, where, cut):
    warnings = []
    store = Store(tmp_path_factory.mktemp("store"), warnings.append)
    store.put("trained", "abc", RECORD)
    path = store.path("trained", "abc")
    content = bytearray(path.read_bytes())
    content[int(where * len(content))] ^= 0x40
    path.write_bytes(content[: int(where * len(content))] if cut else content)
    assert store.get("trained", "abc") is None
    assert str(path) in warnings[0]


def test_a_full_disk_leaves_the_old_record_whole(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    store = Store(tmp_path, pytest.fail)
    store.put("checkpoint", "abc", RECORD)
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match="No space"):
        store.put("checkpoint", "abc", Record({"note": "newer"}))
    assert store.get("checkpoint", "abc").info == RECORD.info
    assert len([path for path in tmp_path.rglob("*") if path.is_file()]) == 1


def test_rival_writers_never_show_a_reader_half_a_record(tmp_path):
    store = Store(tmp_path, pytest.fail)

    def write_and_read(n):
        store.put("trained", "abc", Record({"n": n}, {"w": np.full(20_000 + n, n)}))
        found = store.get("trained", "abc")
        return (found.arrays["w"] == found.info["n"]).all()

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(write_and_read, range(200)))


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "trained"), [("trained", 1), ("measured", 0)])
def test_a_run_names_a_damaged_record_and_computes_it_again(toy, run, capsys, kind, trained):
    run()
    before, _ = toy.metrics(), toy.steps()
    victim = next((toy.out / ".store" / kind).rglob("*.safetensors"))
    victim.write_bytes(b"")
    run()
    assert f"{victim} is damaged" in capsys.readouterr().out
    assert (len(toy.trained()), toy.metrics()) == (trained, before)


@pytest.mark.slow
@pytest.mark.parametrize("force", [False, True])
def test_a_newer_format_is_refused_and_left_alone(toy, run, monkeypatch, force):
    with monkeypatch.context() as later:
        later.setattr(records, "FORMAT", 2)
        run()
    files = {path: path.read_bytes() for path in toy.out.rglob("*.safetensors")}
    with pytest.raises(BadInput, match="format 2 is newer"):
        run(force=force)
    assert files == {path: path.read_bytes() for path in toy.out.rglob("*.safetensors")}
