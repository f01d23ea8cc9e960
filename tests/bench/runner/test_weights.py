import pytest
import torch
from safetensors.torch import save_file

from bench.analysis import compare
from bench.errors import BadInput
from bench.report import method
from bench.report.index import Index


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


def test_one_file_is_one_seed_and_is_not_trained(toy, run, states):
    result = run("models.b.weights=seed0.pt", "seeds=3")
    assert toy.trained() == ["a"] * 3
    assert noisy(result, "b") == noisy(states[0], "b")[:2]
    (answer,) = result.run.answers
    assert "(this one network)" in answer.sentence
    assert (answer.seeds, "about that one network" in " ".join(answer.caveats)) == (3, True)
    assert (
        "trained elsewhere, with the weights in seed0.pt" in method.paragraphs(Index(result.run))[0]
    )

    table = result.examples(condition="noisy").groupby(["model", "seed", "example"]).value.mean()
    ours, theirs = (table[model].unstack().to_numpy() for model in "ab")
    exact = compare(ours, theirs.repeat(2, axis=0))
    assert exact.seed_variances[1] == 0
    assert result.verdicts.low.item() == pytest.approx(exact.low)


def test_it_belongs_to_no_further_regime_and_takes_no_recipe(run, states):
    result = run("models.b.weights=seed0.pt", "regimes.other={}")
    assert set(result.metrics.query("model == 'b'").regime) == {"plain"}
    with pytest.raises(BadInput, match="a model with `weights` is not trained"):
        run("models.b.weights=seed0.pt", "models.b.train.epochs=2")


def test_a_replaced_file_is_measured_again(toy, run, states):
    before = noisy(run("models.b.weights=seed0.pt"), "b")
    torch.save(states[1][1], toy.folder / "seed0.pt")
    after = noisy(run("models.b.weights=seed0.pt"), "b")
    assert before != after == noisy(run("models.b.weights=one.safetensors"), "b")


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
        (
            lambda s: {f"module.{k}": v for k, v in s.items()},
            "lacks layers.1.weight.*no module.layers",
        ),
        (lambda s: s | {"layers.4.bias": torch.zeros(9)}, r"layers.4.bias is \[9\], not \[3\]"),
        (lambda s: s | {"layers.4.bias": torch.full((3,), torch.nan)}, "hold NaN: layers.4.bias"),
        (lambda s: {"epoch": 3, "model": s}, "no tensors: epoch, model"),
        (lambda s: s | {"layers.4.bias": Trap()}, "holds more than tensors"),
        (lambda s: [*s.values()], "holds a list"),
    ],
)
def test_a_file_that_does_not_fit_is_refused_before_training(toy, run, states, content, message):
    torch.save(content(dict(states[1][0])), toy.folder / "bad.pt")
    with pytest.raises(BadInput, match=message):
        run("models.b.weights=bad.pt")
    assert not toy.steps()


def test_missing_and_copied_files_are_refused(toy, run, states):
    with pytest.raises(BadInput, match=r"absent\.pt does not exist"):
        run("models.b.weights=absent.pt")
    with pytest.raises(BadInput, match=r"seed1\.pt is no file"):
        run("models.b.weights='seed{seed}.pt'")
    toy.write("seed1.pt", "").write_bytes((toy.folder / "seed0.pt").read_bytes())
    with pytest.raises(BadInput, match="one network is not two seeds"):
        run("models.b.weights='seed{seed}.pt'")
