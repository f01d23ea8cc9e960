import json
import re

import pytest
import torch
from typer.testing import CliRunner

from bench.cli.app import app
from bench.errors import BadInput
from bench.tools.doctor import examine, trials
from bench.trial.model import TrialError
from bench_models.kernels.cpu import dynamic


@pytest.fixture(autouse=True)
def untimed(monkeypatch):
    monkeypatch.setattr(examine, "_speed", lambda device: "not timed in a test")


@pytest.mark.slow
def test_this_machine_passes():
    result = CliRunner().invoke(app, ["doctor", "--json"])
    found = json.loads(result.stdout)
    assert [check for check in found["checks"] if check["status"] == "failed"] == []
    assert (result.exit_code, found["ok"], found["machine"]["cores"] > 0) == (0, True, True)
    names = {check["check"] for check in found["checks"]}
    assert {"model cnn-bag", "routing em", "perturbation overlap", "measure probes"} <= names
    assert "a trial in bf16" in names


@pytest.mark.slow
def test_a_device_that_has_bf16_trains_in_it(monkeypatch):
    monkeypatch.setattr(trials, "has_bf16", lambda gpus: True)
    monkeypatch.setattr(trials, "BF16_GAP", 0)
    with pytest.raises(TrialError, match="in float32") as failure:
        trials.trains_in_bf16(torch.device("cpu"))
    bf16, fp32 = map(float, re.findall(r"\d\.\d+", str(failure.value)))
    assert bf16 == pytest.approx(fp32, rel=0.1)


@pytest.mark.slow
def test_a_broken_kernel_fails_by_name_with_the_way_out(monkeypatch):
    gradients, checks = dynamic.gradients, examine._checks
    monkeypatch.setattr(dynamic, "gradients", lambda *all: tuple(1.01 * g for g in gradients(*all)))
    monkeypatch.setattr(examine, "_checks", lambda device: [*checks(device)][:1])
    result = CliRunner().invoke(app, ["doctor", "--device", "cpu"])
    assert result.exit_code == 1
    assert "failed  model capsnet: the error in the gradient of" in result.stdout
    assert "Failed: model capsnet on cpu.\nDon't trust" in result.stdout


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_a_gpu_that_is_not_there_is_bad_input():
    assert isinstance(CliRunner().invoke(app, ["doctor", "--device", "cuda"]).exception, BadInput)
