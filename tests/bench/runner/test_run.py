import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

import bench
from bench.errors import BadInput
from bench.names import folder_name
from bench.store.records import Store
from bench.trial.evaluation import Evaluation
from bench.trial.measure import Reading
from tests.bench.toy import STEPS_AN_EPOCH, bars


def test_a_run_writes_sorted_metrics_and_strict_verdicts(toy, run):
    result = run()
    rows = [line.split(",") for line in toy.metrics().decode().splitlines()]
    assert rows[0] == ["model", "regime", "seed", "condition", "level", "metric", "value"]
    assert [row[:5] for row in rows[1:4]] == [
        ["a", "plain", "0", *setting]
        for setting in (["clean", "0"], ["noisy", "0.5"], ["noisy", "1"])
    ]
    text = (toy.run_folder / "verdicts.json").read_text()
    (claim,) = json.loads(text, parse_constant=pytest.fail)["claims"]
    noisy = result.metrics.query("condition == 'noisy'").groupby("model").value.mean()
    assert (claim["id"], claim["model"], claim["baseline"]) == ("noise", "a", "b")
    assert claim["estimate"] == pytest.approx(noisy["a"] - noisy["b"])
    assert bench.load(toy.run_folder).verdicts.equals(result.verdicts)


@pytest.mark.parametrize(
    ("sets", "trained"),
    [
        ([], []),
        (["conditions.rotated={use: rotate, levels: [9]}"], []),
        (["claims.other={model: b, beats: a}", "name=other"], []),
        (["models.copy={name: a, use: 'models.py:Net', dropout: 0.1}"], []),
        (["resources.time_limit=99"], []),
        (["seeds=3"], ["a", "b"]),
        (["models.b.train.lr=0.02"], ["b", "b"]),
        (["dataset.validation=16"], ["a", "a", "b", "b"]),
    ],
)
@pytest.mark.slow
def test_only_what_has_changed_is_trained(toy, run, sets, trained):
    run()
    before = toy.metrics(), toy.steps()
    run(*sets)
    assert toy.trained() == trained
    assert sets or toy.metrics() == before[0]


def test_the_measures_of_a_level_share_one_pass_over_the_test_images(run, monkeypatch):
    passes, collect = [], Evaluation.collect

    def counted(evaluation, take):
        passes.append(evaluation.view.level)
        return collect(evaluation, take)

    monkeypatch.setattr(Evaluation, "collect", counted)
    run("seeds=1", "conditions.noisy.measure=[calibration]")
    assert passes == [0, 0.5, 1] * 2


@pytest.mark.slow
def test_force_trains_again_and_gets_the_same_numbers(toy, run):
    run()
    before, _ = toy.metrics(), toy.steps()
    run(force=True)
    assert (toy.trained(), toy.metrics()) == (["a", "a", "b", "b"], before)


@pytest.mark.slow
def test_editing_an_imported_file_retrains_the_models_that_use_it_and_no_others(toy, run):
    toy.write("other.py", (toy.folder / "models.py").read_text().replace("utils", "sizes"))
    toy.write("sizes.py", "WIDTH = 8\n")
    run("models.b.use=other.py:Net")
    toy.steps()
    toy.write("sizes.py", "WIDTH = 9\n")
    toy.write("unrelated.py", "X = 1\n")
    result = run("models.b.use=other.py:Net")
    assert toy.trained() == ["b", "b"]
    assert result.model("b").layers[1].out_features == 9


@pytest.mark.slow
def test_an_interrupted_trial_resumes_from_its_last_epoch_with_the_same_numbers(toy, run):
    sets = "models.a.fault=interrupt", f"models.a.after={2 * STEPS_AN_EPOCH + 2}"
    with pytest.raises(KeyboardInterrupt):
        run(*sets)
    toy.steps()
    toy.write("mended", "")
    resumed = run(*sets)
    assert len(toy.steps()) == (1 + 3 * 3) * STEPS_AN_EPOCH
    whole = run(*sets, out=toy.folder / "whole")
    assert toy.metrics() == toy.metrics(toy.folder / "whole")
    assert torch.equal(resumed.model("a").layers[1].weight, whole.model("a").layers[1].weight)


@pytest.mark.parametrize(
    ("fault", "cause"), [("raise", "KeyError: 'my own"), ("nan", "NaN"), ("hang", "time limit")]
)
@pytest.mark.slow
def test_a_failed_trial_is_named_and_the_others_get_their_verdict(toy, run, fault, cause):
    limit = ", resources: {time_limit: 0.3}" * (fault == "hang")
    result = run(
        f"models.bad={{use: 'models.py:Net', fault: {fault}{limit}}}",
        "claims.gap={model: bad, beats: a}",
    )
    assert [(f.model, f.seed, cause in f.cause) for f in result.failures] == [
        ("bad", 0, True),
        ("bad", 1, True),
    ]
    assert [verdict == "untested" for verdict in result.verdicts.verdict] == [False, True]
    assert set(result.metrics.model) == {"a", "b"}


@pytest.mark.slow
def test_no_failure_is_cached(toy, run):
    assert run("models.a.fault=raise").failures
    toy.write("mended", "")
    assert not run("models.a.fault=raise").failures


def test_a_trial_that_ends_at_chance_is_flagged_and_so_is_its_verdict(run):
    result = run("train.lr=1e-9", "conditions.noisy.levels=[50]")
    assert all(trial.warnings == ["ended at chance"] for trial in result.run.summary.trials)
    assert "Neither side is shown to beat chance." in result.verdicts.caveats[0]


@pytest.mark.slow
def test_a_verdict_between_two_perfect_models_says_so(run):
    result = run("claims.noise.under=clean", "train.epochs=12")
    assert "perfect" in result.verdicts.caveats[0][0]


@pytest.mark.slow
def test_test_labels_choose_nothing(toy, run):
    sets = "train.stop_at=0.9", "train.epochs=9"
    before = run(*sets).model("a")
    arrays = dict(np.load(toy.folder / "bars.npz"))
    np.savez(toy.folder / "bars.npz", **arrays | {"y_test": (arrays["y_test"] + 1) % 3})
    result = run(*sets, force=True)
    history = result.run.summary.trials[0].training.history
    assert [epoch.validation_accuracy >= 0.9 for epoch in history[-2:]] == [False, True]
    assert torch.equal(result.model("a").layers[1].weight, before.layers[1].weight)


@pytest.mark.slow
def test_a_result_hands_back_the_model_that_was_measured(toy, run):
    result = run()
    images, labels = bars(60, 1)
    named = result.model("a@plain", seed=1)(torch.tensor(images)[:, None] / 255).argmax(1)
    row = result.metrics.query("model == 'a' and seed == 1 and condition == 'clean'")
    assert (named.numpy() == labels).mean() == pytest.approx(row.value.item())
    toy.write("utils.py", "WIDTH = 4 + 4\n")
    with pytest.raises(BadInput, match="has changed since 'a' was trained"):
        result.model("a")


@pytest.mark.parametrize(
    ("sets", "message"),
    [
        (["claims.noise.metric=vote_spread"], "vote_spread needs votes, which 'a' doesn't give"),
        (["conditions.noisy={use: part-swap, levels: [1]}"], "These metrics can: .*swap_auroc"),
        (
            ["models.caps=capsnet"],
            r"models.caps: on npz \(path: bars.npz\): 8×8 images are too small",
        ),
        (["claims.noise.layer=top"], "not taken layer by layer"),
        (["regimes.few.dataset.test_size=9", "claims.noise.beats=b@few"], "different test images"),
    ],
)
def test_what_cannot_work_is_refused_before_any_training(toy, run, sets, message):
    with pytest.raises(BadInput, match=message):
        run(*sets)
    assert not toy.steps()
    assert not toy.out.exists()


def test_a_measurement_that_no_claim_needs_is_shown_as_not_applicable(run):
    summary = run("conditions.clean.measure=[votes]").run.summary
    assert [(gap.measure, gap.model) for gap in summary.not_applicable] == [
        ("votes", "a"),
        ("votes", "b"),
    ]


def test_names_stay_text_in_folders_and_in_the_csv(toy, run):
    result = run("name=../../实验 1", "claims=null", "models={'=1+1': pixels, NA: pixels}")
    assert result.folder == toy.out / "%2E.%2F..%2F实验 1" / "quick"
    assert set(result.metrics.model) == {"=1+1", "NA", "a", "b"}
    assert "\n'=1+1,plain" in (result.folder / "metrics.csv").read_text()
    assert len(folder_name("猫" * 300).encode()) < 255


def test_a_store_written_by_format_1_still_opens_whole(tmp_path):
    shutil.copytree(Path(__file__).parent / "format-1", tmp_path, dirs_exist_ok=True)
    (tmp_path / "results" / "store").rename(tmp_path / "results" / ".store")
    result = bench.load(tmp_path / "results" / "toy" / "quick")
    images, labels = bars(60, 1)
    named = result.model("a")(torch.tensor(images)[:, None] / 255).argmax(1)
    assert (named.numpy() == labels).mean() == pytest.approx(result.metrics.value[0])
    assert (len(result.metrics), list(result.verdicts.id)) == (12, ["noise"])
    store = Store(tmp_path / "results" / ".store", pytest.fail)
    files = list(store.root.rglob("*.safetensors"))
    records = [(file.parts[-3], store.get(file.parts[-3], file.stem)) for file in files]
    assert {kind for kind, _ in records} == {"trained", "measured", "checkpoint"}
    assert (
        len([Reading.from_record(record) for kind, record in records if kind == "measured"]) == 18
    )


def test_a_regime_is_described_with_only_the_levels_that_mean_something(run):
    steps = "{use: overlap, shift: 1}, {use: rotate, level: 180}, {use: blank}"
    (regime,) = run(f"regimes.plain.augment=[{steps}]", "train.epochs=1").run.summary.regimes
    steps = [(step.use, step.options, step.level) for step in regime.augmentation]
    assert steps == [("overlap", {"shift": "1"}, None), ("rotate", {}, 180), ("blank", {}, 0.5)]
