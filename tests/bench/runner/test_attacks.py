import pytest

from bench.errors import BadInput

pytestmark = pytest.mark.slow

MASKED = """
from torch import nn

class Masked(nn.Module):
    # It scores as a linear model, and its gradient to the images points the wrong way.

    def __init__(self, image_shape, classes, *, masked: bool = True):
        super().__init__()
        self.masked, self.linear = masked, nn.Linear(64, classes)

    def forward(self, images):
        images = 2 * images.detach() - images if self.masked else images
        return self.linear(images.flatten(1))
"""
OWN = """
import torch

def own(images, level, generator, *, model, targets):
    images.requires_grad_()
    torch.nn.functional.cross_entropy(model(images), targets).backward()
    return (images + level.abs().view(-1, 1, 1, 1) * images.grad.sign()).clamp(0, 1)

def optional(images, level, generator, *, model):
    return images * {"dark": 0}[model]

def wrong(images, level, generator, *, model):
    return images[:1]
"""
LINEAR = ["models.a={use: masked.py:Masked, name: null}", "models.b=null"]
LINEAR += ["models.b={use: masked.py:Masked, masked: false}"]


@pytest.fixture(autouse=True)
def files(toy):
    toy.write("masked.py", MASKED)
    toy.write("own.py", OWN)


def accuracy(result, condition):
    return result.metrics.query("condition == @condition").groupby(["model", "level"]).value.mean()


def test_masked_gradients_make_the_answer_invalid(run):
    conditions = "{hit: {use: pgd, levels: [0.3, 0.6]}, one: {use: fgsm, levels: [0.3]}}"
    result = run(*LINEAR, f"conditions={conditions}", "claims.noise.under=hit", "rank={under: hit}")
    assert accuracy(result, "hit")["b", 0.6] == 0
    (answer,) = result.run.answers
    assert answer.answer == "invalid"
    assert [(cause.kind, cause.side.model) for cause in answer.causes] == [("masked", "a")]
    assert [rank.model for rank in result.run.summary.rankings[0].ranks] == ["b"]


def test_a_model_with_no_gradient_is_named_under_any_attack(toy, run):
    toy.write(
        "masked.py", MASKED.replace("2 * images.detach() - images", "(255 * images).round() / 255")
    )
    result = run(*LINEAR, "conditions.hit={use: fgsm, level: 0.3}", "claims.noise.under=hit")
    found = [(sign.model, sign.kind) for sign in result.run.summary.masking if sign.found]
    assert found == [("a", "no-gradient")]
    assert list(result.answers.answer) == ["invalid"]


def test_an_honest_gradient_passes_every_check_and_a_transfer_is_weaker(run):
    direct, sent = "{use: pgd, levels: [0.25, 0.6]}", "{use: pgd, levels: [0.25], transfer: true}"
    result = run(f"conditions={{hit: {direct}, sent: {sent}}}")
    signs = {(sign.kind, sign.found) for sign in result.run.summary.masking}
    assert signs == {("no-gradient", False), ("large-epsilon", False), ("weaker-attack", False)}
    assert accuracy(result, "hit")["a", 0.25] < accuracy(result, "sent")["a", 0.25] < 1


def test_a_plugin_that_names_the_model_sees_each_trained_one(run):
    both = "{own: {use: own.py:own, level: 0.3}, ours: {use: fgsm, level: 0.3}}"
    result = run(*LINEAR[1:], f"conditions={both}")
    assert accuracy(result, "own").to_dict() == pytest.approx(accuracy(result, "ours").to_dict())
    assert accuracy(result, "own").max() < 0.8


def test_a_model_option_that_the_suite_sets_stays_an_option(run):
    result = run("conditions.dark={use: own.py:optional, model: dark}")
    assert accuracy(result, "dark").tolist() == pytest.approx([1 / 3, 1 / 3])


def test_in_a_regime_it_attacks_the_model_as_it_trains(run):
    result = run("regimes.attacked.augment=[{use: fgsm, level: 0.2}]", "regimes.plain.augment=[]")
    losses = {"plain": 0, "attacked": 0}
    for trial in result.run.summary.trials:
        losses[trial.regime] += trial.training.history[-1].loss
    assert losses["attacked"] > losses["plain"]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("conditions.x={use: pgd}", "needs this key: attack strength"),
        ("conditions.x={use: pgd, level: 8}", "pgd goes up to 1, not 8"),
        ("conditions.x={use: pgd, level: 0.1, steps: 0}", "steps: should be greater"),
        ("conditions.x={use: vote-attack, level: 0.1}", "works for no model. It needs votes"),
        ("conditions.x={use: own.py:wrong}", "must return images of"),
        ("conditions.noisy.transfer=true", "only an attack can be transferred"),
        ("regimes.plain.augment=[own.py:wrong]", "must return images of"),
    ],
)
def test_a_bad_attack_is_refused_before_training(toy, run, setting, message):
    with pytest.raises(BadInput, match=message):
        run(setting)
    assert not toy.steps()
