"""A suite that asks for bf16 trains in float32 where the hardware would emulate it."""

import pytest

pytestmark = pytest.mark.slow
BF16 = "train.precision=bf16", "train.epochs=1", "seeds=1"


@pytest.fixture
def run_on(run, toy, monkeypatch):
    """Run the toy suite, and return the models that were trained and the recorded precisions."""

    def go(*sets, native):
        monkeypatch.setattr("bench.cluster.scheduler.has_bf16", lambda gpus: native)
        trials = run(*sets).run.summary.trials
        return toy.trained(), {trial.recipe["precision"] for trial in trials}

    return go


def test_a_float32_model_is_recorded_as_such_and_never_served_as_bf16(run_on, capsys):
    assert run_on(*BF16, native=False) == (["a", "b"], {"fp32"})
    assert "train in float32: a, b" in " ".join(capsys.readouterr().out.split())
    assert run_on(*BF16[1:], native=False) == ([], {"fp32"})
    assert run_on(*BF16, native=True) == (["a", "b"], {"bf16"})


def test_models_stored_in_bf16_keep_that_precision_on_other_hardware(run_on):
    run_on(*BF16, native=True)
    assert run_on(*BF16, native=False) == ([], {"bf16"})
    assert run_on(*BF16[:2], "seeds=2", native=False) == (["a", "b"], {"bf16"})
