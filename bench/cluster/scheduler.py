"""Keep a Ray cluster busy with the pending trials, and store what they send back."""

from bench.cluster.connect import connected
from bench.runner.ledger import Ledger


def run_on_ray(ledger: Ledger, device: str, address: str | None) -> None:
    with connected(address, gpus=device != "cpu"):
        from bench.cluster.dispatch import Dispatcher  # imports Ray, which had to wait till now

        Dispatcher(ledger, device).run()
