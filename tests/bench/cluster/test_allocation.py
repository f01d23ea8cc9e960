import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.cluster.allocation import Allocation, Node, Request, allocate, refusal
from bench.trial.recipe import Resources

SMALL = Request(Resources())


@given(st.integers(1, 40), st.integers(1, 8))
def test_packed_as_ray_packs_them_small_trials_spread_before_they_double_up(trials, gpus):
    free, loads = [1.0] * gpus, [0] * gpus
    for allocation in allocate([SMALL] * trials, [Node(2, gpus)], gpus=True)[: 4 * gpus]:
        gpu = next(n for n in range(gpus) if free[n] >= allocation.gpus)
        free[gpu], loads[gpu] = round(free[gpu] - allocation.gpus, 4), loads[gpu] + 1
    assert max(loads) - min(loads) <= 1


@pytest.mark.parametrize(
    ("asked", "gpus", "granted"),
    [
        (Request(Resources(), parameters=7_000_000), True, Allocation(1, 1)),
        (Request(Resources(), workers=2), True, Allocation(1, 1, 2)),
        (Request(Resources(cpus=3, gpus=0.5)), True, Allocation(3, 0.5)),
        (Request(Resources(gpus=0)), True, Allocation(1, 0)),
        (Request(Resources(gpus=1)), False, Allocation(1, 0)),
    ],
)
def test_what_a_trial_is_granted(asked, gpus, granted):
    assert allocate([asked] * 20, [Node(16, 2)], gpus=gpus)[0] == granted


def test_a_request_that_no_single_node_can_meet_is_refused_with_what_there_is():
    nodes = [Node(2, 0), Node(2, 1)]
    assert refusal(Allocation(2, 1), nodes) is None
    assert "needs 3 CPUs and 0 GPUs" in refusal(Allocation(1, 0, workers=3), nodes)
    assert "2 CPUs and 0 GPUs; 2 CPUs and 1 GPUs" in refusal(Allocation(1, 1, workers=2), nodes)
    assert "train.workers" in refusal(Allocation(1, 2), [Node(8, 8)])


def test_running_out_of_memory_doubles_the_share_up_to_a_whole_gpu():
    assert [Allocation(1, part).doubled() for part in (0.25, 0.75, 1, 0)] == [
        Allocation(1, 0.5),
        Allocation(1, 1),
        None,
        None,
    ]


def test_several_workers_for_one_trial_are_refused_on_windows(monkeypatch):
    monkeypatch.setattr("sys.platform", "win32")
    assert "train.workers" in refusal(Allocation(1, 1, workers=2), [Node(8, 2)])
    assert refusal(Allocation(1, 1), [Node(8, 2)]) is None
