"""Start a private Ray on loopback, or join the user's cluster.

With its defaults Ray would attach to any cluster already running, listen on the machine's outside
address, and query cloud metadata addresses.
"""

import logging
import os
import secrets
import shutil
import site
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, chdir, contextmanager
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir, mkdtemp

from bench.errors import BadInput
from bench.refs.syntax import OWN
from bench.signals import interruptible

_LONGEST_FOLDER = 43  # bytes; Ray puts sockets in it, whose paths are limited
_TOKEN = secrets.token_hex(32)  # Ray reads it once a process


@contextmanager
def environment(values: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in values}
    os.environ.update(values)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


@contextmanager
def private_settings() -> Iterator[Path]:
    """What must hold before Ray is imported. Gives the folder to use as HOME while it starts."""
    constants = sys.modules.get("ray._private.ray_constants")
    if constants and constants.ENABLE_RAY_CLUSTER:
        raise BadInput(
            "Ray was imported before bench could confine it to this machine. Import it later, "
            "call ray.init() yourself first, or pass inline=True."
        )
    roomy = len(os.fsencode(gettempdir())) + len("/bench-12345678") <= _LONGEST_FOLDER
    folder = Path(mkdtemp(prefix="bench-", dir=None if roomy else "/tmp"))
    (folder / "ray_bootstrap_config.yaml").write_text("{}")  # in HOME, it stops metadata queries
    settings = {
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # loopback only, on Linux too
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "disabled",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": _TOKEN,
        "PYTHONUSERBASE": site.getuserbase(),
    }
    try:
        with environment(settings):
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def connected(address: str | None, *, gpus: bool) -> Iterator[None]:
    if "ray" in sys.modules and sys.modules["ray"].is_initialized():
        yield  # the caller's own Ray, which is theirs to stop
        return
    with ExitStack() as stack:
        folder = None if address else stack.enter_context(private_settings())
        import ray

        # The driver's directory leads the workers' path, where a user's file could shadow ours.
        empty = folder / "empty" if folder else Path(stack.enter_context(TemporaryDirectory()))
        empty.mkdir(exist_ok=True)
        stack.callback(ray.shutdown)
        with chdir(empty):
            if folder:
                _start(folder, gpus)
            else:
                _join(str(address))
        stack.enter_context(interruptible())  # Ray has just installed a handler that aborts
        yield


def _start(folder: Path, gpus: bool) -> None:
    import ray
    import torch

    variables = {"HOME": str(Path.home())}
    with environment({"HOME": str(folder)}):
        ray.init(
            address="local",
            num_gpus=torch.cuda.device_count() if gpus and torch.cuda.is_available() else 0,
            include_dashboard=False,
            logging_level=logging.ERROR,
            log_to_driver=False,
            runtime_env={"env_vars": variables},
            _temp_dir=str(folder),
        )


def _join(address: str) -> None:
    import ray

    packages = [str(Path(str(import_module(name).__file__)).parent) for name in OWN]
    try:
        ray.init(
            address=address,
            logging_level=logging.ERROR,
            log_to_driver=False,
            runtime_env={"py_modules": packages},
        )
    except (ConnectionError, ValueError, RuntimeError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise BadInput(
            f"--address {address}: can't join that cluster ({cause}). Run bench on one of its "
            "nodes, with the head's host:port or `auto`, and with its token if it has one."
        ) from None
