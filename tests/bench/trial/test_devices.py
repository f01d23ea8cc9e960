"""Cores and GPUs, with mocks for what torch says of a GPU."""

import os
import weakref

import pytest
import torch
from torch import distributed

from bench.cores import usable_cores
from bench.errors import BadInput
from bench.tools.plugins.check import find
from bench.tools.plugins.sample_data import sample_data
from bench.trial import devices, run
from bench.trial.devices import is_out_of_memory, require_device, usable_gpus
from bench.trial.job import Failed, Job, TrainingSpec
from bench.trial.process import computing
from bench.trial.ranks import Ranks
from bench.trial.recipe import Recipe


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="Linux only")
def test_workers_number_the_cores_that_the_process_may_use():
    allowed = os.sched_getaffinity(0)
    try:
        os.sched_setaffinity(0, [min(allowed)])
        assert usable_cores() == 1
    finally:
        os.sched_setaffinity(0, allowed)


def test_a_slurm_job_takes_only_its_share_of_a_node(monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 64)
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "3")
    assert usable_cores() == 3


@pytest.mark.parametrize(
    ("driver", "capability", "problem"),
    [
        (False, (9, 0), "driver is too old"),
        (True, (6, 1), r"capability 6\.1"),
        (True, (8, 6), None),
    ],
)
def test_a_gpu_or_driver_that_is_too_old_is_named(monkeypatch, driver, capability, problem):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: driver)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_90a", "compute_120"])
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda gpu: capability)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda gpu: "GTX")
    assert usable_gpus() == (problem is None)
    if problem:
        with pytest.raises(BadInput, match=problem):
            require_device("cuda")


@pytest.mark.parametrize(
    ("driver", "visible", "named"), [("580.1", "0", True), (None, "0", False), ("580.1", "", False)]
)
def test_a_torch_without_cuda_beside_a_gpu_is_named(monkeypatch, driver, visible, named):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    monkeypatch.setattr(torch.version, "cuda", None)
    monkeypatch.setattr(devices, "nvidia_driver", lambda: driver)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert ("pip install" in (devices.gpu_problem() or "")) == named


@pytest.mark.parametrize(
    ("majors", "cpu", "native"),
    [
        ([8, 9], "avx2", True),
        ([9, 7], "amx_bf16", False),
        ([], "avx512_f", False),
        ([], "avx512_bf16", True),
    ],
)
def test_bf16_counts_only_where_the_hardware_has_it(monkeypatch, majors, cpu, native):
    monkeypatch.setattr(devices, "usable_gpus", lambda: len(majors))
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda gpu: (majors[gpu], 0))
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {cpu: True})
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    assert devices.has_bf16(gpus=True) == native


def test_a_trial_uses_none_of_the_triton_kernels_that_torch_would_have_to_compile():
    def overridden():
        return "_native" in torch._C._dispatch_dump("aten::bmm")

    if not overridden():
        pytest.skip("this torch leaves bmm to its own kernels")
    with computing(1):
        assert not overridden()
    assert overridden()


@pytest.mark.parametrize(
    ("error", "memory"),
    [
        (torch.OutOfMemoryError("Tried to allocate 2 GiB"), True),
        (torch.AcceleratorError("CUDA error: out of memory"), True),
        (RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling cublasCreate"), True),
        (torch.AcceleratorError("CUDA error: an illegal memory access was encountered"), False),
    ],
)
def test_each_way_of_running_out_of_memory_is_known(error, memory):
    assert is_out_of_memory(error) == memory


def test_an_error_in_setting_up_nccl_is_no_lost_peer():
    lost = Ranks(0, 2).lost_a_peer
    assert lost(distributed.DistBackendError("NCCL error: ncclRemoteError"))
    assert not lost(distributed.DistBackendError("NCCL error: ncclInvalidUsage: Duplicate GPU"))


def test_the_model_is_freed_before_the_driver_hears_of_a_failure(monkeypatch):
    held = []

    def build(*arguments):
        weights = torch.zeros(1)
        held.append(weakref.ref(weights))
        raise torch.OutOfMemoryError

    monkeypatch.setattr(run, "build", build)
    job = Job("", 0, TrainingSpec(find("cnn"), Recipe()), ())
    events = run.run_job(job, [sample_data()], run.Place(torch.device("cpu")))
    failed = next(event for event in events if isinstance(event, Failed))
    assert (failed.kind, held[0]()) == ("memory", None)
