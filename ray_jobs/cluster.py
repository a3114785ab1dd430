"""Which Ray a command runs on: the cluster that is named, or a private one on loopback."""

import logging
import os
import secrets
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest import mock

import psutil

from dst.errors import DstError

LOOPBACK = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "GLOO_SOCKET_IFNAME": "lo",
    "NCCL_SOCKET_IFNAME": "lo",
}
"""Without the first, Ray listens on the machine's public address."""
MARK = "DST_PRIVATE_RAY"
"""In the environment of each process of a private Ray, so that none is overlooked at the end."""
TOKEN = secrets.token_hex(32)
"""Keeps the machine's other users out of a private Ray. One serves for all, since Ray reads it once in a process."""


def is_named() -> bool:
    """Whether there is a cluster to join. `ray job submit` names one too."""
    return bool(os.environ.get("RAY_ADDRESS"))


def cores() -> int:
    """The cores that this process may use, within a container's quota."""
    from ray._private.utils import get_num_cpus

    return max(1, min(int(get_num_cpus(override_docker_cpu_warning=True)), len(psutil.Process().cpu_affinity())))


def this_node() -> dict[str, str]:
    """A label selector that keeps a task or an actor on the caller's machine."""
    import ray

    return {"ray.io/node-id": ray.get_runtime_context().get_node_id()}


@contextmanager
def ray_cluster(
    *,
    env: Mapping[str, str] | None = None,
    cpus: int | None = None,
    metrics_port: int | None = None,
    worker_logs: bool = True,
) -> Iterator[None]:
    """Be connected to Ray for the length of the block. Inside another such block, this does nothing.

    `env` is set here, and in every process of a private Ray. `cpus` and `metrics_port` also concern a private Ray only.
    """
    import ray

    if ray.is_initialized():
        yield
        return
    connection = _joined(worker_logs) if is_named() else _private(cpus, metrics_port, worker_logs)
    with _variables(env or {}), connection:
        yield


@contextmanager
def _variables(values: Mapping[str, str]) -> Iterator[None]:
    """Unlike `mock.patch.dict`, this never empties the environment under other threads."""
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values.keys() - before.keys():
            os.environ.pop(name, None)
        os.environ.update(before)


@contextmanager
def _joined(worker_logs: bool) -> Iterator[None]:
    import ray

    try:
        ray.init(logging_level=logging.WARNING, log_to_driver=worker_logs)
    except (ConnectionError, ValueError) as error:
        address = os.environ["RAY_ADDRESS"]
        raise DstError(f"Cannot join Ray at {address}: {error} Correct RAY_ADDRESS, or unset it to run here.") from None
    try:
        yield
    finally:
        ray.shutdown()


def private_environment(home: Path) -> dict[str, str]:
    """Variables that keep Ray's processes on loopback, with the empty folder `home` as their home."""
    # Unless this file exists, Ray asks the clouds' metadata addresses where it is running.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    for name in (".aws", ".cache", ".local"):
        if (Path.home() / name).exists():
            (home / name).symlink_to(Path.home() / name)
    return LOOPBACK | {"HOME": str(home), MARK: str(home), "RAY_AUTH_TOKEN": os.environ.get("RAY_AUTH_TOKEN", TOKEN)}


@contextmanager
def _private(cpus: int | None, metrics_port: int | None, worker_logs: bool) -> Iterator[None]:
    import ray
    from ray._private import ray_constants

    # Ray's sockets live here, and a socket's path has at most 107 bytes.
    parent = None if len(tempfile.gettempdir()) < 25 else "/tmp"
    with (
        tempfile.TemporaryDirectory(prefix="dst-", dir=parent, ignore_cleanup_errors=True) as home,
        mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),  # Read when Ray was first imported.
    ):
        try:
            with _variables(private_environment(Path(home))):
                ray.init(
                    "local",
                    num_cpus=cpus or cores(),
                    include_dashboard=False,
                    logging_level=logging.ERROR,
                    log_to_driver=worker_logs,
                    _temp_dir=home,
                    _metrics_export_port=metrics_port,
                )
            yield
        finally:
            processes = private_processes(Path(home))
            ray.shutdown()
            end({*processes, *private_processes(Path(home))})  # Workers outlive the shutdown by some seconds.


def private_processes(home: Path) -> set[psutil.Process]:
    """The processes of the Ray that was given `home`."""
    found = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get(MARK) == str(home):
                found |= {process, *process.children(recursive=True)}  # Ray's agents overwrite their environment.
    return found


def end(processes: set[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    psutil.wait_procs(processes, timeout=1)
