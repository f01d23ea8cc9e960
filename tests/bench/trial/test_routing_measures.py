"""The measures of routing, each on a hand-built network whose value is known."""

from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest
import torch
from scipy.stats import entropy
from torch import nn

from bench.analysis.pseudo import ratio
from bench.data.dataset import About
from bench.data.perturbations.contract import Perturbed
from bench.data.prepare.assemble import LoadOptions, assemble
from bench.data.synthetic.constellations import OBJECTS, constellations
from bench.data.views import View
from bench.tools.plugins.check import find
from bench.trial.evaluation import Evaluation
from bench.trial.measure import all_measures
from bench_models import (
    CapsNet,
    ClassMean,
    MatrixCapsules,
    Output,
    Routed,
    RoutedLayer,
    Static,
    Uniform,
)

CPU = torch.device("cpu")


@cache
def dots(count=8):
    """Images of 4×8 pixels in which class k has a dot in column k. Classes take turns."""

    def read(split):
        labels = np.arange(count if split == "test" else 40) % 4
        images = np.zeros((len(labels), 4, 8), np.uint8)
        images[np.arange(len(labels)), 0 if split == "test" else 1, labels] = 255
        return images, labels, About(tuple("abcd"))

    return assemble("dots", read, LoadOptions(keep_test_copies=True))


class Built(nn.Module):
    """Each of `layers` maps images to the children's activations, couplings and parents'."""

    def __init__(self, *layers):
        super().__init__()
        self.layers = layers

    def forward(self, images):
        made = []
        for layer in self.layers:
            children, couplings, parents = (
                part.expand(len(images), *part.shape[1:]) for part in layer(images[:, 0].sum(1))
            )
            made.append(
                RoutedLayer(children[..., None], Routed(parents[..., None], parents, couplings))
            )
        return Output(torch.full((len(images), 4), 0.5), routed_layers=tuple(made))


def read(measure, model, view=None, data=None):
    return all_measures()[measure].read(
        Evaluation(model.eval(), data or dots(), view or View(), CPU)
    )


def means(*arguments):
    return {name: np.nanmean(values) for name, values in read(*arguments).values.items()}


def fixed(children, couplings, parents):
    return lambda columns: tuple(torch.tensor([part]) for part in (children, couplings, parents))


def test_each_layers_entropy_is_weighted_by_its_childrens_activations():
    sharp, even, half = [1.0, 0, 0, 0], [0.25] * 4, [0.5, 0.5, 0, 0]
    first = fixed([0.6, 0.2, 0.0], [sharp, even, even], [1.0] * 4)
    found = means("couplings", Built(first, fixed([1.0] * 4, [half] * 4, [1.0] * 4)))
    assert found["layer_entropy/1"] == pytest.approx(0.25)
    assert found["layer_entropy/2"] == pytest.approx(0.5)
    assert found["coupling_dependence/1"] == found["coupling_dependence/2"] == 0


@pytest.mark.parametrize(
    ("choices", "expected"),
    [([0, 1, 2, 3], 1), ([0, 0, 1, 1], 0.5), ([0, 0, 0, 1], entropy([3, 1], base=4))],
)
def test_dependence_is_the_information_in_the_choice_of_a_parent(choices, expected):
    """A child that picks one of four parents has 2 bits of unevenness. A blank one has no say."""

    def layer(columns):
        chosen = (columns[:, :4] @ torch.eye(4)[choices])[:, None]
        couplings = torch.cat([chosen, torch.eye(4)[:1].expand(len(columns), 1, 4)], dim=1)
        return torch.tensor([[1.0, 0]]), couplings, torch.ones(1, 4)

    found = means("couplings", Built(layer), View(), dots(260))  # more than one chunk
    assert found["coupling_dependence/1"] == pytest.approx(expected)


def test_the_interval_of_a_ratio_covers_its_true_value():
    random, covered = np.random.default_rng(0), 0
    for _ in range(400):
        whole = random.exponential(size=200)
        values = ratio(whole * random.uniform(size=200), whole)
        covered += abs(values.mean() - 0.5) < 1.96 * values.std(ddof=1) / np.sqrt(200)
    assert 0.91 < covered / 400 < 0.98


def test_a_capsule_is_dead_only_if_no_image_activates_it():
    def layer(columns):  # four parents wake for one class each, one always, and three never
        parents = torch.cat(
            [columns[:, :4], torch.tensor([[0.5, 0, 0.005, 0]]).expand(len(columns), 4)], 1
        )
        return torch.ones(1, 2), torch.full((1, 2, 8), 1 / 8), parents

    assert means("couplings", Built(layer))["dead_capsules/1"] == 3 / 8


@cache
def drawings():
    options = LoadOptions(canvas=(40, 40))
    return assemble("c", partial(constellations, Path(), count=80), options)


def scenes():
    return View(1, find("overlap", sets=["apart=18", "shift=2"]))


def test_uniform_and_static_routing_do_not_depend_on_the_image_in_any_kind_of_layer():
    torch.manual_seed(0)
    data = drawings().testing_on(4)
    for build, layers in [(partial(CapsNet, hidden=[5]), 2), (MatrixCapsules, 3)]:
        for routing in (Uniform, Static):
            model = build((1, 40, 40), 10, size="tiny", routing=routing)
            for name, weight in model.named_parameters():
                if name.endswith("logits"):
                    weight.data.normal_()
            found = means("couplings", model, View(), data)
            for n in range(1, layers + 1):
                assert found[f"coupling_dependence/{n}"] == 0
                assert (found[f"layer_entropy/{n}"] > 0.999) == (routing is Uniform)


def two_dots(images, level, generator):
    """Class 1 inks columns 0 to 2, and class 3 column 5. Both ink column 4, and 3 is faint in 6."""
    masks = torch.zeros(len(images), 2, *images.shape[1:])
    masks[:, 0, 0, 0, [0, 1, 2, 4]], masks[:, 1, 0, 1, [4, 5]], masks[:, 1, 0, 1, 6] = 1, 1, 0.05
    targets = torch.tensor([0.0, 1, 0, 1]).expand(len(images), 4)
    return Perturbed(masks.sum(1), targets, masks=masks)


def columns_to(parents):
    """A layer with a child for each column of pixels, which goes to the parent that is listed."""
    return lambda columns: (columns, torch.eye(4)[parents][None], torch.ones(1, 4))


@pytest.mark.parametrize(
    ("parents", "expected"),
    [
        ([1, 1, 1, 0, 0, 3, 1, 0], 1),  # the oracle. Columns 3, 4, 6 and 7 don't count
        ([3, 3, 3, 1, 1, 1, 3, 1], 0),
        ([1] * 8, 0.5),  # all go to the larger object
        ([0] * 8, 0.5),  # ties
        ([1, 1, 3, 0, 0, 3, 0, 0], (2 / 3 + 1) / 2),
    ],
)
def test_ownership_counts_the_active_children_that_see_one_object(parents, expected):
    view = View(1, find(f"{__name__}:two_dots"))
    assert means("ownership", Built(columns_to(parents)), view) == {
        "ownership": pytest.approx(expected)
    }


def test_ownership_follows_a_child_through_the_hidden_layers():
    view, first = View(1, find(f"{__name__}:two_dots")), columns_to([0, 0, 0, 0, 0, 2, 0, 0])
    for parents, expected in [([1, 0, 3, 0], 1), ([3, 0, 1, 0], 0)]:
        top = fixed([1.0] * 4, torch.eye(4)[parents].tolist(), [1.0] * 4)
        assert means("ownership", Built(first, top), view) == {"ownership": expected}


def test_ownership_does_not_apply_where_every_child_sees_both_objects():
    def layer(columns):
        return columns.sum(1, keepdim=True), torch.eye(4)[None, :1], torch.ones(1, 4)

    reading = read("ownership", Built(layer), View(1, find(f"{__name__}:two_dots")))
    assert "only one" in reading.not_applicable


@pytest.mark.parametrize("routing", [Uniform, ClassMean])
def test_a_capsnet_that_routes_no_single_child_owns_exactly_half(routing):
    torch.manual_seed(0)
    model = CapsNet((1, 40, 40), 10, size="tiny", routing=routing, hidden=[5])
    values = read("ownership", model, scenes(), drawings()).values["ownership"]
    assert np.isfinite(values).sum() >= 7  # of ten pairs
    assert np.nanmin(values) == np.nanmax(values) == 0.5


def test_scenes_hold_two_whole_objects_apart_and_no_part_names_its_class():
    shown = scenes().chunk(drawings(), 0)
    masks, alone = shown.masks[shown.counted, :, 0], torch.tensor(drawings().test.images) / 255
    pairs = alone.sum(dim=(1, 2, 3)).view(-1, 2).sum(dim=1)[shown.counted[::2]]
    torch.testing.assert_close(masks.sum(dim=(1, 2, 3)), pairs, rtol=0.01, atol=0)
    assert masks.amin(dim=1).sum() < 0.02 * masks.sum()
    shapes = [name.split("-") for name in OBJECTS]
    assert {sum(shape in others for others in shapes) for own in shapes for shape in own} == {6}
