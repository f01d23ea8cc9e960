"""Several Ray nodes on loopback, under the same settings as a private Ray."""

import time
from contextlib import contextmanager

from bench.cluster.connect import environment, private_settings

QUICK_TO_NOTICE = {
    "health_check_initial_delay_ms": 0,
    "health_check_period_ms": 1000,
    "health_check_timeout_ms": 5000,
    "health_check_failure_threshold": 3,
}


@contextmanager
def raylets(*nodes):
    """Start the nodes, the first as the head. Drivers started meanwhile inherit the token."""
    with (
        private_settings() as folder,
        environment({"HOME": str(folder), "RAY_TMPDIR": str(folder)}),
    ):
        (folder / "ray").mkdir()  # where the head notes its address
        from ray.cluster_utils import Cluster

        small = {"object_store_memory": 100 * 2**20}
        head = {"temp_dir": str(folder), "include_dashboard": False}
        head |= nodes[0] | small | {"_system_config": QUICK_TO_NOTICE}
        cluster = Cluster(initialize_head=True, head_node_args=head)
        try:
            for node in nodes[1:]:
                cluster.add_node(**node, **small)
            yield cluster
        finally:
            cluster.shutdown()


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
