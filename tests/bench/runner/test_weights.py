from argparse import Namespace

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import save_file
from torch import nn

from bench.analysis import compare
from bench.errors import BadInput
from bench.report import method
from bench.report.index import Index
from bench.trial.state import with_weights
from bench.trial.weights import WeightsFile, renamed_for
from tests.bench.toy import bars


@pytest.fixture
def states(toy, run):
    result = run(out=toy.folder / "elsewhere")
    toy.steps()
    found = [result.model("b", seed=seed).state_dict() for seed in (0, 1)]
    torch.save(found[0], toy.folder / "seed0.pt")
    save_file(found[1], toy.folder / "one.safetensors")
    return result, found


def noisy(result, model):
    return result.metrics.query("model == @model and condition == 'noisy'").value.tolist()


@pytest.mark.slow
def test_one_file_is_one_seed_and_is_not_trained(toy, run, states):
    result = run("models.b.weights=seed0.pt", "seeds=3")
    assert toy.trained() == ["a"] * 3
    assert noisy(result, "b") == noisy(states[0], "b")[:2]
    (answer,) = result.run.answers
    assert "(this one network)" in answer.sentence
    assert (answer.seeds, "about this one network" in " ".join(answer.caveats)) == (3, True)
    assert (
        "trained elsewhere, with the weights in seed0.pt" in method.paragraphs(Index(result.run))[0]
    )

    table = result.examples(condition="noisy").groupby(["model", "seed", "example"]).value.mean()
    ours, theirs = (table[model].unstack().to_numpy() for model in "ab")
    exact = compare(ours, theirs.repeat(2, axis=0))
    assert exact.seed_variances[1] == 0
    assert result.verdicts.low.item() == pytest.approx(exact.low)


@pytest.mark.slow
def test_it_belongs_to_no_further_regime_and_takes_no_recipe(run, states):
    result = run("models.b.weights=seed0.pt", "regimes.other={}")
    assert set(result.metrics.query("model == 'b'").regime) == {"plain"}
    with pytest.raises(BadInput, match="a model with `weights` is not trained"):
        run("models.b.weights=seed0.pt", "models.b.train.epochs=2")


@pytest.mark.slow
def test_a_replaced_file_is_measured_again(toy, run, states):
    before = noisy(run("models.b.weights=seed0.pt"), "b")
    torch.save(states[1][1], toy.folder / "seed0.pt")
    after = noisy(run("models.b.weights=seed0.pt"), "b")
    assert before != after == noisy(run("models.b.weights=one.safetensors"), "b")


@pytest.mark.slow
def test_a_file_for_each_seed_gives_the_answer_of_their_training(toy, run, states):
    torch.save(states[1][1], toy.folder / "seed1.pt")
    result = run("models.b.weights='seed{seed}.pt'")
    assert result.answers.sentence.item() == states[0].answers.sentence.item()


class Trap:
    def __reduce__(self):
        return exec, ("raise SystemExit('the pickle ran')",)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda s: {f"x{k}": v for k, v in s.items()}, "lacks 0.weight.*no x0.weight"),
        (lambda s: s | {"2.bias": torch.zeros(9)}, r"2.bias is \[9\], not \[3\].*`classes`"),
        (lambda s: s | {"2.bias": torch.full((3,), torch.nan)}, "hold NaN: 2.bias"),
        (lambda s: {"epoch": 3, "first": s, "second": s}, "not tensors: epoch, first"),
        (lambda s: s | {"2.bias": Trap()}, "holds more than tensors"),
        (lambda s: [*s.values()], "holds a list"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(tmp_path, content, message):
    with pytest.raises(BadInput, match=message):
        loaded(content(network().state_dict()), tmp_path)


def network():
    return nn.Sequential(nn.Linear(4, 5), nn.BatchNorm1d(5), nn.Linear(5, 3))


def loaded(content, folder):
    torch.save(content, folder / "w.pt")
    model = network()
    return with_weights(
        model, renamed_for(model, WeightsFile.at(folder / "w.pt").arrays(), 3), (1, 8, 8)
    )


@pytest.mark.parametrize("prefix", ["", "module.", "_orig_mod.", "module._orig_mod.", "model."])
@pytest.mark.parametrize("entry", [None, "state_dict", "model", "any_name"])
def test_a_wrapped_checkpoint_gives_the_network_that_was_saved(tmp_path, prefix, entry):
    saved, images = network().eval(), torch.rand(2, 4)
    state = {prefix + k: v for k, v in saved.state_dict().items() if "batches" not in k}
    beside = {"epoch": 3, "best": np.float64(0.9), "args": Namespace(lr=0.1), "optimizer": {}}
    content = beside | {entry: state} if entry else state
    assert torch.equal(loaded(content, tmp_path)(images), saved(images))


BARS = """
from torch import nn
def net(image_shape, classes): return nn.Sequential(nn.Flatten(), nn.Linear(64, classes))
"""
NORMALIZE = "regimes: {plain: {augment: [{use: normalize, mean: 0.5, std: 0.25}]}}"


def bar_finder():
    """Weights that name the bright row, but only from pixels with the mean 0.5 taken off."""
    rows = torch.zeros(3, 8, 8)
    rows[[0, 1, 2], [1, 3, 5]] = torch.tensor([[1.0], [10], [100]])
    return {"1.weight": rows.flatten(1), "1.bias": torch.zeros(3)}


def accuracy(toy, run, dataset, more=NORMALIZE):
    toy.write("net.py", BARS)
    model = "models: {theirs: {use: 'net.py:net', weights: w.pt}}"
    toy.write("toy.yaml", f"dataset: {dataset}\n{model}\n{more}")
    result = run()
    assert not result.failures
    return result.metrics.value.item(), result


@pytest.mark.slow
def test_normalize_applies_to_weights_once_even_if_they_bring_their_own(toy, run):
    torch.save(bar_finder(), toy.folder / "w.pt")
    data = "{use: npz, path: bars.npz}"
    assert accuracy(toy, run, data, "")[0] < 0.7
    right, result = accuracy(toy, run, data)
    torch.save(result.model("theirs").state_dict(), toy.folder / "w.pt")
    assert [right, accuracy(toy, run, data)[0], accuracy(toy, run, data, "")[0]] == [1, 1, 1]


@pytest.mark.slow
@pytest.mark.parametrize("absent", [None, 1, 2])
def test_weights_run_on_a_test_set_alone_that_may_lack_a_class(toy, run, absent):
    torch.save(bar_finder(), toy.folder / "w.pt")
    for number, (image, label) in enumerate(zip(*bars(12, 0), strict=True)):
        if label != absent:
            Image.fromarray(image).save(toy.write(f"d/test/{label}/{number}.png", ""))
    right, result = accuracy(toy, run, "{use: folder, path: d}")
    assert (right, result.run.summary.regimes[0].dataset.classes) == (1, ["0", "1", "2"])


@pytest.mark.slow
def test_missing_and_copied_files_are_refused(toy, run, states):
    with pytest.raises(BadInput, match=r"absent\.pt does not exist"):
        run("models.b.weights=absent.pt")
    with pytest.raises(BadInput, match=r"seed1\.pt is not a file"):
        run("models.b.weights='seed{seed}.pt'")
    toy.write("seed1.pt", "").write_bytes((toy.folder / "seed0.pt").read_bytes())
    with pytest.raises(BadInput, match="one network is not two seeds"):
        run("models.b.weights='seed{seed}.pt'")
