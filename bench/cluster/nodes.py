"""Find out what the nodes of a Ray cluster have."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import ray
from ray.exceptions import RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from bench.cluster.allocation import Node

T = TypeVar("T")

# CUDA reads its list of GPUs once, so a reused worker must see them all and be told which to use.
SEEING_ALL_GPUS = {"env_vars": {"RAY_EXPERIMENTAL_NOSET_CUDA_VISIBLE_DEVICES": "1"}}
PATIENCE = 120.0  # seconds for the nodes to answer


def alive_nodes() -> list[Node]:
    alive = (node["Resources"] for node in ray.nodes() if node["Alive"])
    return [Node(resources.get("CPU", 0), resources.get("GPU", 0)) for resources in alive]


def ask_nodes(resource: str, question: Callable[..., T], *arguments: object) -> dict[str, T]:
    """Call a function on each node that has the resource, and return the answers by node.

    The calls hold no resources, so a busy cluster answers too. A node that can't answer is left
    out: the first trial that it gets will report the cause.
    """
    options: dict[str, Any] = {"num_cpus": 0, "max_retries": 0, "runtime_env": SEEING_ALL_GPUS}
    task: Any = ray.remote(**options)(question)
    names = {}
    for node in ray.nodes():
        if node["Alive"] and node["Resources"].get(resource):
            there = NodeAffinitySchedulingStrategy(node["NodeID"], soft=False)
            call = task.options(scheduling_strategy=there).remote(*arguments)
            names[call] = f"{node['NodeManagerHostname']} ({node['NodeID'][:8]})"
    answers = {}
    for call in ray.wait(list(names), num_returns=len(names), timeout=PATIENCE)[0]:
        with suppress(RayError):
            answers[names[call]] = ray.get(call)
    return answers
