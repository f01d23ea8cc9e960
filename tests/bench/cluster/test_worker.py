"""What a worker and the dispatcher do about unusable GPUs. Ray and CUDA are mocks."""

from contextlib import nullcontext
from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch
import torch._dynamo  # torch imports it on demand, which would fail under the mocks

from bench.cluster import scheduler
from bench.cluster.allocation import Node
from bench.cluster.connect import private_settings
from bench.cluster.driver import Driver
from bench.errors import BadInput
from bench.tools.plugins.check import find
from bench.tools.plugins.sample_data import sample_data
from bench.trial.job import Failed, Job, TrainingSpec
from bench.trial.ranks import Ranks
from bench.trial.recipe import Recipe, Resources

BUSY = "CUDA error: CUDA-capable device(s) is/are busy or unavailable"


@pytest.fixture(scope="module")
def cluster():
    with private_settings():  # under which Ray must be imported
        from bench.cluster import dispatch, nodes, worker
    return SimpleNamespace(dispatch=dispatch, nodes=nodes, worker=worker)


@pytest.fixture
def worker(cluster, monkeypatch):
    """A fresh worker that was granted GPU 0, on which no context can be made."""

    def busy(device):
        raise torch.AcceleratorError(BUSY)

    monkeypatch.setattr(cluster.worker, "_gpus_used", set())
    monkeypatch.setattr(cluster.worker, "_prepare_process", lambda: None)
    monkeypatch.setattr(cluster.worker, "own_digest", lambda: "code")
    monkeypatch.setattr("ray.get_gpu_ids", lambda: [0])
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    for name, mock in {
        "is_available": lambda: True,
        "is_initialized": lambda: True,  # as it is once the GPUs' capabilities were read
        "device_count": lambda: 1,
        "get_arch_list": lambda: [],
        "get_device_capability": lambda gpu: (9, 0),
        "manual_seed_all": lambda seed: None,
        "empty_cache": lambda: None,
        "synchronize": busy,
        "set_device": busy,
    }.items():
        monkeypatch.setattr(torch.cuda, name, mock)
    return cluster.worker


def job_of(model):
    return Job("key", 0, TrainingSpec(model, Recipe()), ())


def first_failure(worker):
    events = worker.trial("code", job_of(find("cnn")), "auto", 1, Ranks(), sample_data())
    return next(event for event in events if isinstance(event, Failed))


def test_a_fresh_worker_on_a_busy_gpu_fails_with_cudas_message(worker):
    fresh, used = first_failure(worker), first_failure(worker)
    assert (fresh.kind, used.kind) == ("fault", "worker")
    assert BUSY in fresh.cause
    assert BUSY in used.cause


def test_a_worker_is_reused_on_its_own_gpu_only(worker, monkeypatch):
    monkeypatch.setattr(torch.cuda, "synchronize", lambda device: None)
    worker._gpus_used.add("0")
    assert first_failure(worker).kind == "fault"  # from the trial, which it did start
    monkeypatch.setattr("ray.get_gpu_ids", lambda: [1])
    assert first_failure(worker).kind == "worker"


def test_a_worker_with_an_old_driver_does_not_train_on_its_cpu(worker, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert "driver is too old" in first_failure(worker).cause


def test_a_cluster_with_an_old_driver_is_refused_before_any_trial(cluster, worker, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(scheduler, "connected", lambda address, gpus: nullcontext())
    monkeypatch.setattr(cluster.nodes, "ask_nodes", lambda resource, ask: {"n1": None, "n2": ask()})
    with (
        pytest.raises(BadInput, match=r"Node n2: .*driver is too old"),
        scheduler.on_ray(Driver(None, None, None), "auto", "auto"),
    ):
        pass


def test_a_trial_that_is_always_sent_back_fails_in_the_end(cluster, monkeypatch):
    submitted = []

    def submit(dispatcher, attempt):
        assert len(submitted) < 100, "it restarts for ever"
        submitted.append(stream := iter([Failed(BUSY, kind="worker")]))
        attempt.streams.append(stream)
        dispatcher.running[stream] = attempt

    monkeypatch.setattr(cluster.dispatch, "alive_nodes", lambda: [Node(4, 1)])
    monkeypatch.setattr(cluster.dispatch.Dispatcher, "_submit", submit)
    monkeypatch.setattr("ray.wait", lambda streams, timeout: (streams, []))
    monkeypatch.setattr("ray.get", lambda event: event)
    monkeypatch.setattr("ray.cancel", lambda stream, force: None)
    spec = TrainingSpec(find("cnn"), Recipe())
    trial = SimpleNamespace(
        arm=SimpleNamespace(model="m", spec=spec, resources=Resources()), size=0
    )
    ((_, end),) = cluster.dispatch.Dispatcher(Driver(None, None, None), "auto").run([trial])
    assert BUSY in end.cause


def test_a_node_with_other_code_is_caught(worker):
    ref = find("cnn")
    other = replace(ref, code=replace(ref.code, installed={"torch.nn": "another digest"}))
    assert worker.foreign_code("code", job_of(ref)) is None
    assert worker.foreign_code("another digest", job_of(ref)) == "capsbench"
    assert worker.foreign_code("code", job_of(other)) == "torch.nn"


def test_gpus_are_counted_along_the_visible_ones(worker, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,6")
    assert worker.gpu_index("6") == 1
