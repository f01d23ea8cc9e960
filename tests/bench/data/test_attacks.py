import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from bench.data.perturbations.contract import Perturbation
from bench.errors import NotApplicable
from bench.tools.plugins.check import find
from bench_models import CapsNet

SHAPE = (1, 5, 4)


def attacked(name, model, images, targets, epsilon, *sets):
    level = epsilon * (1 - 2.0 * (torch.arange(len(images)) % 2))  # of either sign, as in a test
    attack = Perturbation(find(name, sets=sets).bind(), model=model)
    with torch.no_grad():
        return attack(images, targets, level, torch.Generator(), training=False).images


@pytest.mark.parametrize("name", ["fgsm", "pgd"])
@given(seed=st.integers(0, 999), epsilon=st.floats(0, 1), sureness=st.sampled_from([1, 1000]))
def test_on_a_two_class_linear_model_it_reaches_the_exact_worst_case(name, seed, epsilon, sureness):
    """Even where the softmax is so sure that cross-entropy has no gradient left."""
    torch.manual_seed(seed)
    model = nn.Sequential(nn.Flatten(), nn.Linear(20, 2))
    model[1].weight.data *= sureness
    images, labels = torch.rand(6, *SHAPE), torch.arange(6) % 2
    weight = model[1].weight.detach()
    towards = (weight[1 - labels] - weight[labels]).sign().view(6, *SHAPE)
    found = attacked(name, model, images, torch.eye(2)[labels], epsilon)
    assert torch.allclose(found, (images + epsilon * towards).clamp(0, 1), atol=1e-4)


@pytest.fixture(scope="module")
def capsules():
    torch.manual_seed(0)
    model, images = CapsNet((1, 20, 20), 3, size="tiny"), torch.rand(12, 1, 20, 20)
    return model, images, torch.eye(3)[model(images).scores.argmax(1)]


@pytest.mark.parametrize("name", ["fgsm", "pgd", "vote-attack"])
def test_it_keeps_to_epsilon_hurts_and_leaves_the_model_as_it_was(capsules, name):
    model, images, targets = capsules
    found = attacked(name, model, images, targets, 0.1)
    assert 0.09 < (found - images).abs().max() <= 0.1 + 1e-6
    assert (model(found).scores.argmax(1) != targets.argmax(1)).float().mean() > 0.5
    assert model.training
    assert all(weight.requires_grad and weight.grad is None for weight in model.parameters())


def test_the_attack_on_votes_needs_no_gradient_through_routing(capsules):
    model, images, targets = capsules

    def sealed(module, inputs, routed):
        return type(routed)(routed.poses.detach(), routed.activations.detach())

    with model.capsules[-1].routing.register_forward_hook(sealed):
        right = {
            name: (model(attacked(*args)).scores.argmax(1) == targets.argmax(1)).sum()
            for name, args in {
                "scores": ("pgd", model, images, targets, 0.05),
                "votes": ("vote-attack", model, images, targets, 0.05),
                "both": ("pgd", model, images, targets, 0.05, "through=both"),
            }.items()
        }
    assert right["scores"] > 6 > max(right["votes"], right["both"])


def test_a_model_with_no_votes_is_spared_that_attack_alone():
    model, images = nn.Sequential(nn.Flatten(), nn.Linear(20, 2)), torch.rand(2, *SHAPE)
    with pytest.raises(NotApplicable, match="votes"):
        attacked("vote-attack", model, images, torch.eye(2), 0.1)
    both = attacked("pgd", model, images, torch.eye(2), 0.1, "through=both")
    assert torch.equal(both, attacked("pgd", model, images, torch.eye(2), 0.1))
