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
from contextlib import ExitStack, chdir, contextmanager, suppress
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir, mkdtemp

import psutil

from bench.cores import usable_cores
from bench.errors import BadInput
from bench.refs.syntax import OWN
from bench.signals import interruptible
from bench.trial.devices import usable_gpus

_LONGEST_FOLDER = 43  # bytes; Ray puts sockets in it, whose paths are limited
_HOME = "USERPROFILE" if sys.platform == "win32" else "HOME"  # what `~` stands for
_TOKEN = secrets.token_hex(32)  # Ray reads it once a process


@contextmanager
def environment(values: Mapping[str, str]) -> Iterator[None]:
    """Set environment variables, and restore them afterwards."""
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
    """Confine Ray to this machine. Enter this before Ray is imported.

    It gives a private folder, which must be HOME while Ray starts.
    """
    constants = sys.modules.get("ray._private.ray_constants")
    if constants and constants.ENABLE_RAY_CLUSTER:
        raise BadInput(
            "Ray was imported before bench could confine it to this machine. Import it later, "
            "call ray.init() yourself first, or pass inline=True."
        )
    folder = _private_folder()
    (folder / "ray_bootstrap_config.yaml").write_text("{}")  # in HOME, it stops metadata queries
    settings = {
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # loopback only, on Linux too
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "disabled",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": _TOKEN,
        "RAY_DISABLE_FAILURE_SIGNAL_HANDLER": "1",  # it would abort on SIGTERM
        "PYTHONUSERBASE": site.getuserbase(),
    }
    try:
        with environment(settings):
            yield folder
    finally:
        _end_processes(folder)  # the agents that Ray leaves if it is stopped as it starts
        shutil.rmtree(folder, ignore_errors=True)


def _private_folder() -> Path:
    """Make a temporary folder whose path is short enough for Ray's sockets."""
    places = gettempdir(), os.environ.get("XDG_RUNTIME_DIR"), "/tmp", "/var/tmp", str(Path.home())
    for place in filter(None, places):
        length = len(os.fsencode(place)) + len("/bench-12345678")
        if length <= _LONGEST_FOLDER or sys.platform == "win32":  # which has no such sockets
            with suppress(OSError):
                return Path(mkdtemp(prefix="bench-", dir=place))
    raise BadInput("Ray needs a folder with a short path: set TMPDIR to one, or pass --inline.")


def _end_processes(folder: Path, package: str = "") -> None:
    """Kill our Ray's processes, or those that run a script of one of its packages.

    Only ours name this folder.
    """
    for process in psutil.process_iter(["cmdline"]):
        words = process.info["cmdline"] or ()
        ours = any(str(folder / "session_") in word for word in words)
        if ours and (not package or any(package in Path(word).parts for word in words[1:3])):
            with suppress(psutil.Error):
                process.kill()


def callers_ray() -> bool:
    """Tell whether the calling program has already started Ray, or joined a cluster."""
    return "ray" in sys.modules and bool(sys.modules["ray"].is_initialized())


@contextmanager
def connected(address: str | None, *, gpus: bool) -> Iterator[None]:
    """Stay connected to the caller's Ray, to the cluster at `address`, or to a new private Ray."""
    if callers_ray():
        yield  # the caller's own Ray, which is theirs to stop
        return
    with ExitStack() as stack:
        folder = None if address else stack.enter_context(private_settings())
        import ray

        # The driver's directory leads the workers' path, where a user's file could shadow ours.
        empty = folder / "empty" if folder else Path(stack.enter_context(TemporaryDirectory()))
        empty.mkdir(exist_ok=True)
        stack.callback(ray.shutdown)
        if folder:  # a private Ray has nothing to scale, and would wait a second for this process
            stack.callback(_end_processes, folder, "autoscaler")
        try:
            with chdir(empty):
                if folder:
                    _start(folder, gpus)
                else:
                    _join(str(address))
        except SystemExit:  # from the handler that Ray installs for SIGTERM
            raise KeyboardInterrupt from None
        stack.enter_context(interruptible())  # Ray has just installed a handler that aborts
        yield


def _start(folder: Path, gpus: bool) -> None:
    import ray

    variables = {_HOME: str(Path.home())}
    with environment({_HOME: str(folder)}):
        ray.init(
            address="local",
            num_cpus=usable_cores(),
            num_gpus=usable_gpus() if gpus else 0,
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
