import pytest

from bench.errors import BadInput
from bench.suite.file import open_suite
from bench.suite.read import read_suite

SUITE = """\
extends: toy
regimes: {noisy: {models: [b], augment: {use: noise, level: 1}}}
conditions: {noisy: {levels: [1, 2, 3]}}
claims:
  noise: {levels: [1, 2], checks: [CHECK]}
"""


@pytest.fixture
def read(toy):
    return lambda text, *sets: read_suite(open_suite(toy.write("s.yaml", text), sets=sets))


@pytest.mark.parametrize(
    ("check", "expected"),
    [
        ("{model: b@noisy, min: 90%}", ("noisy", "noisy", (1, 2), "accuracy", 0.9, None)),
        ("{model: b, levels: 3, max: 0.5}", ("plain", "noisy", (3,), "accuracy", None, 0.5)),
        (
            "{Model: b, under: clean, metric: brier_score, max: 1}",
            ("plain", "clean", (0,), "brier_score", None, 1),
        ),
    ],
)
def test_a_check_takes_the_claims_terms_unless_it_has_its_own(read, check, expected):
    (claim,) = read(SUITE.replace("CHECK", check)).claims
    (found,) = claim.checks
    side = found.side
    assert (
        side.regime,
        side.condition,
        side.levels,
        found.metric,
        found.min,
        found.max,
    ) == expected
    assert side.arm in claim.arms
    assert claim.deciding_arms == [("a", "plain"), ("b", "plain")]


def test_a_check_of_a_difference_may_be_negative_and_plans_both_models(toy, read):
    text = SUITE.replace("CHECK", "{model: a, minus: b@noisy, min: -3%, max: 3%}")
    (claim,) = read(text).claims
    assert [(c.minus.arm, c.minus.levels, c.min) for c in claim.checks] == [
        (("b", "noisy"), (1, 2), -0.03)
    ]
    assert ("b", "noisy") in claim.arms


def test_a_checks_measure_is_planned_and_it_may_have_other_test_images(toy):
    text = SUITE.replace("CHECK", "{model: b@noisy, metric: brier_score, max: 1}")
    file = open_suite(toy.write("s.yaml", text), sets=["regimes.noisy.dataset.test_size=9"])
    plan = toy.plan(file)
    arm, source = plan.arms["b", "noisy"], plan.suite.metrics.source("brier_score")
    assert {name for name, _, measure in arm.tests if measure == source} == {"noisy"}
    assert arm.data.test.digest != plan.arms["b", "plain"].data.test.digest


def test_a_check_that_its_model_cannot_give_is_refused_before_training(toy, run):
    with pytest.raises(BadInput, match=r"vote_spread needs .*'b'"):
        run("claims.noise.checks={model: b, metric: vote_spread, max: 0.5}")
    assert not toy.steps()


@pytest.mark.parametrize(
    ("check", "message"),
    [
        ("{model: b}", "checks.0: a check needs `min`, `max` or both"),
        ("{model: b, min: 0.6, max: 0.4}", "min 0.6 is above max 0.4"),
        ("{model: b, min: 90}", "checks.0.min: accuracy can't be 90. For a percentage, add %"),
        ("{model: b, min: -3%}", "accuracy can't be -0.03"),
        ("{model: a@noisy, min: 0.5}", "regime 'noisy' doesn't train 'a'"),
        ("{model: b, levels: 7, min: 0.5}", "checks.0.levels: .*no level 7"),
        ("b", "expected a map of keys"),
    ],
)
def test_a_faulty_check_is_refused(read, check, message):
    with pytest.raises(BadInput, match=f"s.yaml:5: .*{message}"):
        read(SUITE.replace("CHECK", check))


@pytest.mark.parametrize("change", ["regimes.noisy=null", "conditions.noisy.levels=[1, 2]"])
def test_an_inherited_check_goes_with_what_it_names_but_ones_own_is_refused(toy, read, change):
    text = SUITE.replace("CHECK", "{model: b@noisy, levels: 3, min: 0.5}, {model: a, min: 0.1}")
    toy.write("parent.yaml", text)
    suite = read("extends: parent", change)
    assert ([check.min for check in suite.claims[0].checks], len(suite.notes)) == ([0.1], 1)
    with pytest.raises(BadInput, match=r"claims\.noise\.checks\.0"):
        read(text, change)


ECHO = """\
import bench

@bench.Metric("Echo")
def echo(output, batch, *, value: float = 0.0): ...
"""
MEASURED = """\
extends: toy
conditions:
  small: {use: rotate, levels: 5, measure: {use: "echo.py:echo", value: 0.1}}
  large: {use: rotate, levels: 45, measure: {use: "echo.py:echo", value: 0.5}}
claims: {noise: {under: large, metric: "echo.py:echo"}}
rank: {under: small, metric: "echo.py:echo"}
"""


def test_a_metric_without_options_takes_those_of_the_condition_that_it_is_read_under(toy, read):
    toy.write("echo.py", ECHO)
    suite = read(MEASURED)
    names = suite.claims[0].metric, suite.rank[0][1]
    assert [suite.metrics.plugins[name].options["value"] for name in names] == [0.5, 0.1]
    for unclear in ("claims.noise.beats={model: a, under: small}", "claims.noise.under=noisy"):
        with pytest.raises(BadInput, match="measure echo with different options"):
            read(MEASURED, unclear)
