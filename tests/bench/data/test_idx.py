import gzip
import hashlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from torchvision.datasets import MNIST

from bench.data.datasets import idx, torchvision_sets
from bench.data.options import LoadOptions
from bench.data.prepare.assemble import assemble
from bench.errors import BadInput
from tests.bench.public_sets import idx_contents, write_mnist
from tests.bench.toy import bars

ONE_DOWNLOAD = 8  # requests: torchvision asks for each of four files twice, first for redirects


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A small stand-in for MNIST, served on loopback, with an empty cache."""
    served, requests = tmp_path / "served", []
    served.mkdir()
    contents = idx_contents()
    for name, content in zip(idx.FILES, contents, strict=True):
        (served / f"{name}.gz").write_bytes(gzip.compress(content))

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            super().do_GET()

    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=served))
    Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    md5 = tuple(hashlib.md5(content).hexdigest() for content in contents)
    monkeypatch.setattr(idx, "MNIST", replace(idx.MNIST, md5=md5))
    for module in (idx, torchvision_sets):
        monkeypatch.setattr(module, "user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.setattr(MNIST, "mirrors", [f"http://127.0.0.1:{server.server_port}/"])
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("BENCH_DATA_DIR", raising=False)
    yield served, requests
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("packed", [True, False])
def test_files_are_read_packed_or_unpacked_and_nothing_is_written(mirror, tmp_path, packed):
    raw = tmp_path / "data" / "MNIST" / "raw"
    raw.mkdir(parents=True)
    for file in mirror[0].iterdir():
        content = file.read_bytes() if packed else gzip.decompress(file.read_bytes())
        (raw / (file.name if packed else file.stem)).write_bytes(content)
    images, labels, _ = idx.mnist(tmp_path / "data", "test")
    assert (images == bars(12, 1, (28, 28))[0]).all()
    assert labels.tolist() == [0, 1, 2] * 4
    assert (len(list(raw.iterdir())), mirror[1]) == (4, [])


@pytest.mark.slow
def test_the_driver_downloads_once(mirror, toy, run):
    sets = "dataset={use: mnist, path: null}", "train.epochs=1"
    assert run(*sets).run.summary.regimes[0].dataset.test == 12
    run(*sets, force=True)
    assert len(mirror[1]) == ONE_DOWNLOAD


def test_several_processes_at_once_download_each_file_once(mirror, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(idx.download, [idx.MNIST] * 4))
    assert len(mirror[1]) == ONE_DOWNLOAD
    assert len(idx.mnist(tmp_path, "train")[1]) == 40


@pytest.mark.parametrize(
    "spoil", [lambda f: f.unlink(), lambda f: f.write_bytes(gzip.compress(b"x"))]
)
def test_a_failed_download_keeps_nothing_bad_and_names_the_four_files(mirror, spoil):
    spoil(mirror[0] / f"{idx.FILES[0]}.gz")
    with pytest.raises(BadInput, match=".*".join([*idx.FILES, "cache", "--data-dir"])):
        idx.download(idx.MNIST)
    assert not list(idx.MNIST.cache.glob("*.gz"))


def test_a_data_dir_without_the_files_is_an_error_and_no_download(mirror, toy, run):
    with pytest.raises(BadInput, match=".*".join(idx.FILES)):
        run("dataset={use: mnist, path: null}", data_dir=toy.folder)
    assert mirror[1] == []


def test_another_datasets_files_are_refused(mirror):
    with pytest.raises(BadInput, match="is not fashion-mnist's file"):
        idx.fashion_mnist(mirror[0], "train")


def test_torchvision_gives_the_images_of_mnist(mirror, tmp_path):
    root = write_mnist(tmp_path / "data")
    ours = assemble("a", partial(idx.mnist, root), LoadOptions())
    theirs = assemble(
        "b", partial(torchvision_sets.torchvision_set, root, name="mnist"), LoadOptions()
    )
    assert theirs.info.classes == ours.info.classes
    for split in ("train", "validation", "test"):
        assert getattr(theirs, split).digest == getattr(ours, split).digest
    assert mirror[1] == []


@pytest.mark.slow
def test_torchvision_downloads_once_and_never_with_a_data_dir(mirror, monkeypatch, toy, run):
    sums = [(p.name, hashlib.md5(p.read_bytes()).hexdigest()) for p in mirror[0].iterdir()]
    monkeypatch.setattr(MNIST, "resources", sums)
    sets = "dataset={use: torchvision, name: MNIST, path: null}", "train.epochs=1"
    with pytest.raises(BadInput, match="Put MNIST/raw/ in"):
        run(*sets, data_dir=toy.folder)
    assert mirror[1] == []
    assert run(*sets).run.summary.regimes[0].dataset.test == 12
    run(*sets, force=True)
    assert len(mirror[1]) == ONE_DOWNLOAD


def test_a_failed_download_by_torchvision_says_where_to_put_the_files(mirror, run):
    for file in mirror[0].iterdir():
        file.unlink()
    with pytest.raises(BadInput, match=r"could not be downloaded.*Put MNIST/raw/ in .*cache"):
        run("dataset={use: torchvision, name: MNIST, path: null}")
