"""What an inspection finds, on networks that are built so that the answer is known."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.nn import functional as F

from bench.report.figures import export
from bench.report.figures.inspection import inspection_chart
from bench.store.inspection import Inspection
from bench.store.samples import from_png
from bench.tools.plugins.check import find
from bench.trial.inspection.image import inspect_image
from bench.trial.model import TrialError, drawer, predict_traced
from bench_models import CapsNet, Output, Routed, RoutedLayer, Votes
from tests.bench.report.synthetic import NASTY

LEFT_INK = torch.cat([torch.ones(1, 16, 8), torch.zeros(1, 16, 8)], dim=2)


def layer(children, signs, couplings, grid=(1, 1), history=()):
    """Capsules of one dimension. Child i's vote for parent j is its value times signs[i][j]."""
    votes = Votes(children, torch.tensor(signs)[:, None, :, None])
    couplings = torch.tensor(couplings).expand(len(children), -1, -1)
    poses = (votes.dense() * couplings[..., None]).sum(1)
    steps = tuple(torch.tensor(step).expand_as(couplings) for step in history)
    return RoutedLayer.of(votes, Routed(poses, poses.norm(dim=-1), couplings, steps), grid)


def halves(images):
    """Two places: the left one is 1 where it is all ink, and both are 0.25 where there is none."""
    return 0.25 + 0.75 * F.adaptive_avg_pool2d(images, (1, 2)).view(-1, 2, 1)


def shallow(images):
    last = [[0.8, 0.2], [0.4, 0.6]]
    history = [[[0.5, 0.5]] * 2] * 4 + [last]
    return Output.of_capsules(
        [layer(halves(images), [[1.0, -1], [-1, 4]], last, (1, 2), history)], {}
    )


def deep(images):
    """The left place feeds class 0 through hidden capsule 1, and the right class 1 through 0."""
    hidden = layer(halves(images), [[1.0, 1]] * 2, [[0.0, 1], [1, 0]], (1, 2))
    top = layer(hidden.routed.poses, [[1.0, 1]] * 2, [[0.0, 1], [0.9, 0.1]])
    return Output.of_capsules([hidden, top], {})


def inspected(model, image, classes, truth=None):
    return inspect_image(lambda x: predict_traced(model, x, classes), drawer(model), image, truth)


def test_a_place_counts_by_its_vote_along_the_class_times_its_coupling():
    seen = inspect_image(shallow, None, LEFT_INK, [1])
    assert seen.scores == {0: 0.7, 1: 0.4}  # 0.8 - 0.1, and -0.2 + 0.6
    assert seen.evidence.kind == "votes"
    np.testing.assert_allclose(
        seen.evidence.maps, np.array([[0.8, -0.1], [-0.2, 0.6]]) / 0.8, 0, 0.006
    )


def test_couplings_keep_their_true_size_beside_the_magnified_map():
    first, middle, last = inspect_image(shallow, None, LEFT_INK, None).couplings.iterations
    assert (first.number, middle.number, last.number) == (1, 3, 5)
    assert (first.excess, first.means) == ([0, 0], [0.5, 0.5])
    assert (last.favourites, last.largest) == ([0, 1], [0.8, 0.6])
    assert last.means == pytest.approx([0.72, 0.28])  # the children weigh 1 and 0.25
    assert last.excess == pytest.approx([1, 0.25 * 0.1 / 0.3], abs=0.006)


def test_a_parse_follows_the_strongest_couplings_and_votes_go_back_to_their_places():
    seen = inspect_image(deep, None, LEFT_INK, None)
    hidden, top = seen.parse.layers
    assert [(node.parent, node.coupling) for node in hidden.nodes] == [(1, 1), (0, 0.9)]
    assert [node.sources for node in hidden.nodes] == [[0, 0.25], [1, 0]]
    assert (hidden.strongest, top.strongest) == pytest.approx((1, 0.92))
    np.testing.assert_allclose(seen.evidence.maps, [[1, 0], [0.1 / 0.9, 0.25 / 0.9]], 0, 0.006)


def test_where_a_score_is_no_length_a_place_counts_by_its_weight():
    def ask(images):
        (top,) = shallow(images).routed_layers
        routed = replace(top.routed, activations=top.routed.activations.sigmoid())
        return Output.of_capsules([replace(top, routed=routed)], {})

    evidence = inspect_image(ask, None, LEFT_INK, None).evidence
    assert evidence.kind == "weights"
    np.testing.assert_allclose(evidence.maps, np.array([[0.8, 0.1], [0.2, 0.15]]) / 0.8, 0, 0.006)


def test_places_lie_at_the_centres_of_their_receptive_fields():
    torch.manual_seed(0)
    places = inspected(
        CapsNet((1, 32, 44), 3, size="tiny"), torch.rand(1, 32, 44), 3
    ).evidence.places
    # A capsule sees 13 pixels, and the next one starts 6 further on.
    assert 32 * np.array(places.y) == pytest.approx(6.5 + 6 * np.arange(4), abs=1)
    assert 44 * np.array(places.x) == pytest.approx(6.5 + 6 * np.arange(6), abs=1)


def test_covering_finds_the_ink_that_a_saturated_softmax_needs():
    image = torch.zeros(1, 16, 16)
    image[0, 1, 14] = 1  # only the last patch of the first row covers it

    def ask(images):
        logit = 50 + 10 * images[:, 0, 1, 14]
        return Output.of(torch.stack([logit, 0 * logit], dim=1))

    seen = inspect_image(ask, None, image, None)
    assert (seen.evidence.kind, seen.couplings, seen.nudges) == ("covering", None, None)
    assert seen.evidence.maps == [[sign * (n == 6) for n in range(49)] for sign in (1, -1)]


def test_nudges_show_the_dimensions_that_change_the_drawing_most():
    def ask(images):
        scores = torch.tensor([0.1, 0.9]).expand(len(images), 2)
        return Output(scores, poses=torch.zeros(len(images), 2, 40))

    def draw(poses, classes):
        shade = 0.5 + 2 * poses[range(len(poses)), classes, 20:36].sum(1)
        return shade.view(-1, 1, 1, 1).expand(-1, 1, 16, 16)

    nudges = inspect_image(ask, draw, LEFT_INK, None).nudges
    assert (nudges.dimensions, nudges.size) == (list(range(20, 36)), 40)
    sheet = from_png(nudges.sheet)
    assert sheet.shape == (16 * 16, 5 * 16)
    np.testing.assert_allclose(sheet[::16, ::16], [[0, 64, 128, 191, 255]] * 16, atol=9)


def test_the_images_own_class_is_compared_however_low_its_score():
    def ask(images):
        return Output(torch.linspace(0.9, 0.1, 30).expand(len(images), 30))

    assert inspect_image(ask, None, LEFT_INK, [29]).compared == [0, 1, 29]
    scrambled = inspect_image(ask, None, LEFT_INK, [], original=20)
    assert (scrambled.compared, [*scrambled.scores]) == ([0, 1, 20], [*range(9), 20])


def test_scores_that_are_nan_are_not_drawn_as_zeros():
    with pytest.raises(TrialError, match="NaN"):
        inspect_image(lambda x: Output(torch.full((len(x), 2), torch.nan)), None, LEFT_INK, None)


def test_a_plug_in_without_couplings_is_covered_like_a_cnn():
    def ask(images):
        (top,) = shallow(images).routed_layers
        bare = Routed(top.routed.poses, top.routed.activations)
        return Output.of_capsules([replace(top, routed=bare)], {})

    seen = inspect_image(ask, None, LEFT_INK, None)
    assert (seen.evidence.kind, seen.routed_layers, seen.couplings) == ("covering", 1, None)


@pytest.mark.parametrize(
    ("name", "options", "evidence", "iterations", "layers", "draws"),
    [
        ("capsnet", [], "votes", 3, 0, True),
        ("capsnet", ["hidden=[20, 4]", "routing=uniform"], "votes", 1, 3, True),
        ("capsnet", ["routing=graph", "decoder=false"], "votes", 1, 0, False),
        ("capsnet", ["routing=em", "hidden=[4]"], "weights", 3, 2, True),
        ("matrix-capsules", [], "weights", 3, 3, False),
        ("capsnet-equivariant", [], "votes", 3, 0, False),
        ("efficient-capsnet", [], "covering", 1, 0, True),
        ("cnn", [], "covering", 0, 0, False),
        ("cnn", ["decoder=true"], "covering", 0, 0, True),
    ],
)
def test_each_kind_of_model_gets_what_applies(name, options, evidence, iterations, layers, draws):
    torch.manual_seed(0)
    model = find(name, sets=["size=tiny", *options]).bind()((3, 24, 28), 2).eval()
    seen = inspected(model, torch.rand(3, 24, 28), 2)
    assert (seen.evidence.kind, bool(seen.nudges)) == (evidence, draws)
    assert len(seen.couplings.iterations if seen.couplings else ()) == iterations
    assert len(seen.parse.layers if seen.parse else ()) == layers
    assert Inspection.model_validate_json(seen.model_dump_json()) == seen


def test_the_picture_says_what_a_model_lacks():
    seen = inspect_image(lambda x: Output(torch.full((len(x), 2), 0.3)), None, LEFT_INK, None)
    chart = inspection_chart(seen, ["a", "b"], "Title")
    assert len(chart.panels) == 2
    assert "routes no capsules" in chart.footnote
    assert "no decoder" in chart.footnote


@pytest.mark.slow
def test_every_panel_is_drawn_and_class_names_stay_text():
    seen = inspect_image(
        deep, lambda poses, classes: torch.rand(len(poses), 1, 16, 16), LEFT_INK, [0]
    )
    drawn = export.draw(inspection_chart(seen, [NASTY[-1], "$\\x$"], "Title"), ["html"])
    assert len(drawn.windows) == 5
    assert "&lt;/script&gt;" in drawn.svg
    assert "</script>" not in drawn.svg
