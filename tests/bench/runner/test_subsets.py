import numpy as np
import pytest

from bench.errors import BadInput
from bench.store.records import STORE, Store
from bench.store.usage import usage
from tests.bench.toy import bars

pytestmark = pytest.mark.slow

GROUPED = "dataset.group=object"
NEAR, FAR = "{where: {angle: {from: 270, to: 0}}}", "{where: {angle: [90, 180]}}"


def save(toy, name="bars.npz", copies=1, seed=1, **changes):
    """An object has four views, and is all of one class."""
    arrays = {}
    for split, count, own in (("train", 96, 0), ("test", 60, seed)):
        (images, labels), rows = bars(count, own), np.arange(count)
        if split == "test":  # so that no model is right on all
            labels[[0, 3, 4, 12, 13, 14, 21]] = [1, 2, 0, 2, 2, 0, 1]
        found = {"x": images, "y": labels, "angle": 90 * (rows // 3 % 4), "row": rows + 100 * own}
        found["object"] = [f"{split}-{row % 3}-{row // 12}" for row in rows]
        found["light"] = np.where(rows % 2, "Dim", "bright")
        times = copies if split == "test" else 1
        arrays |= {f"{key}_{split}": np.repeat(value, times, 0) for key, value in found.items()}
    arrays |= changes
    np.savez(toy.folder / name, **{k: v for k, v in arrays.items() if v is not None})
    return arrays


@pytest.fixture(autouse=True)
def arrays(toy):
    return save(toy)


def accuracies(result, condition):
    rows = result.metrics.query("metric == 'accuracy' and model == 'a' and seed == 0")
    return rows[rows.condition == condition].set_index("level").value


def test_a_subset_scores_as_its_examples_do_in_the_whole_test_set(toy, run, arrays):
    sets = f"conditions.near={NEAR}", "conditions.angles.by=angle", "conditions.lit.by=light"
    result = run(*sets)
    whole = result.examples("a", "clean", seed=0, metric="accuracy")
    near = result.examples("a", "near", seed=0, metric="accuracy")
    assert len(near) == 30
    assert (whole.set_index("example").loc[near.example].value.to_numpy() == near.value).all()
    by_angle = accuracies(result, "angles")
    assert by_angle.index.tolist() == [0, 90, 180, 270]
    assert by_angle.nunique() > 1
    assert by_angle[[270, 0]].mean() == pytest.approx(accuracies(result, "near").item())
    assert by_angle.mean() == pytest.approx(whole.value.mean())
    assert len(accuracies(result, "lit")) == 2
    assert not usage(Store(toy.out / STORE), [toy.run_folder], [], stopped=False)[None]


def test_a_regime_trains_on_its_subset_and_a_new_condition_trains_nothing(toy, run):
    sets = f"regimes.plain={NEAR}", GROUPED
    info = run(*sets).run.summary.regimes[0].dataset
    assert (info.train, info.validation, info.test, info.test_groups) == (32, 16, 60, 15)
    toy.steps()
    assert len(accuracies(run(*sets, f"conditions.far={FAR}"), "far")) == 1
    assert toy.steps() == []


def test_a_claim_compares_two_subsets(run):
    claim = "claims.drop={model: {model: a, under: near}, beats: {model: a, under: far}}"
    result = run(f"conditions.near={NEAR}", f"conditions.far={FAR}", claim)
    means = result.metrics.query("metric == 'accuracy' and model == 'a'").groupby("condition").value
    verdict = result.verdicts.set_index("claim").loc["drop"]
    assert verdict.estimate == pytest.approx(means.mean()["near"] - means.mean()["far"])
    assert verdict.low < verdict.estimate < verdict.high


def test_ten_copies_of_each_test_image_as_one_group_leave_the_interval(toy, run):
    def ends():
        verdict = run("dataset.group=row", "models.b.train.epochs=0", "seeds=4").verdicts.iloc[0]
        return verdict.low, verdict.high

    toy.write("toy.yaml", toy.suite.read_text().replace("under: noisy", "under: clean"))
    once = ends()
    save(toy, copies=10)
    assert ends() == pytest.approx(once)
    save(toy, copies=10, row_test=np.arange(100, 700))
    assert ends() != pytest.approx(once, abs=1e-3)


def test_too_few_groups_are_not_met_with_more_images_of_them(run, monkeypatch):
    monkeypatch.setattr("bench.scoring.advice.seeds_to_settle", lambda *_: None)
    claim = "claims.drop={model: {model: a, under: near}, beats: {model: a, under: far}}"
    sets = f"conditions.near={NEAR}", f"conditions.far={FAR}", claim, "dataset.test_size=54"
    images, objects = (run(*sets, *more).answers.iloc[-1] for more in ([], [GROUPED]))
    assert (images.remedy, objects.remedy) == ("all-test-images", "too-few-images")
    assert "test_size=null" in images.command
    assert "more test objects" in objects.advice
    assert objects.command == ""


def test_another_test_set_is_a_condition(toy, run, arrays):
    wrong = {"y_test": (arrays["y_test"] + 1) % 3, "x_train": None, "y_train": None}
    save(toy, "other.npz", seed=2, **wrong)
    result = run("conditions.elsewhere.dataset.path=other.npz", "claims.noise.under=elsewhere")
    assert accuracies(result, "clean").item() > 0.8 > 0.2 > accuracies(result, "elsewhere").item()
    assert result.answers.answer.item() != "untested"


def test_a_group_in_both_training_and_test_gets_a_warning(toy, run, arrays):
    assert "Warning" not in str(run(GROUPED).run.summary.regimes[0].dataset.notes)
    save(toy, object_test=arrays["object_train"][:60])
    notes = run(GROUPED).run.summary.regimes[0].dataset.notes
    assert "in both the training and the test split" in str(notes)


@pytest.mark.parametrize(
    ("changes", "setting", "message"),
    [
        ({}, "conditions.c.where.angel=0", "unknown attribute 'angel'.*angle"),
        ({}, "conditions.c.by=angel", "unknown attribute 'angel'"),
        ({}, "dataset.group=thing", "unknown attribute 'thing'"),
        ({}, "regimes.plain.where.angel=0", "unknown attribute 'angel'"),
        ({}, "conditions.c.where.angle=45", "no test image has angle 45.*0, 90, 180"),
        ({}, "regimes.plain.where.angle=45", "no training image has angle 45"),
        ({}, "conditions.c.where.light={from: 1}", "holds names"),
        ({}, "conditions.c.where.angle={start: 1}", "`from` and `to`"),
        ({}, "conditions.c={by: angle, levels: [45]}", "no test image has angle 45"),
        ({"angle_test": np.zeros(59)}, "conditions.c.by=angle", "each of 60 images"),
        ({"angle_test": None}, "conditions.c.by=angle", "angle"),
        ({"angle_test": np.full(60, np.nan)}, "conditions.c.by=angle", "not a finite number"),
        ({"angle_train": np.arange(96) % 3}, "regimes.plain.where.angle=[0, 1]", "2 has no train"),
        ({"object_test": np.zeros(60)}, GROUPED, "An interval needs two"),
        ({"x_test": np.ones((60, 9, 9), "u1")}, "conditions.c.dataset.path=bars.npz", "shape"),
        ({}, "conditions.c.dataset.path=bars.npz", "own test images"),
    ],
)
def test_a_fault_is_named_before_any_training(toy, run, changes, setting, message):
    save(toy, **changes)
    with pytest.raises(BadInput, match=message):
        run(setting)
    assert toy.steps() == []


def test_an_array_that_is_no_attribute_does_no_harm_until_it_is_named(toy, run):
    save(toy, angle_test=np.zeros((60, 2, 2)))
    assert not run().failures
