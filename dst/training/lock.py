"""One run at a time in a folder. A run that is killed leaves nothing to clear by hand."""

import fcntl
import os
import socket
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dst import storage
from dst.errors import DstError

BEAT_SECONDS = 2.0
SILENCE_SECONDS = 15.0
"""On S3 a holder keeps rewriting its lock. One seen unchanged for this long is taken over: no clocks need agree."""


@contextmanager
def locked(path: str) -> Iterator[str]:
    """Hold the lock file `path`, and yield the holder's name."""
    name = f"process {os.getpid()} on {socket.gethostname()} ({uuid.uuid4().hex[:8]})"
    with (_lease if storage.is_s3(path) else _file_lock)(path, name):
        yield name


def holder(path: str) -> str | None:
    return _name(storage.read_bytes(path)) if storage.is_file(path) else None


def _name(content: bytes) -> str:
    return content.decode().partition("\n")[0]


def _in_use(path: str) -> DstError:
    folder, who = path.rpartition("/")[0], holder(path) or "another process"
    return DstError(f"Another run is writing to {folder}: {who}. Wait for it, end it, or choose another --out.")


@contextmanager
def _file_lock(path: str, name: str) -> Iterator[None]:
    try:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        file = Path(path).open("a")  # noqa: SIM115
    except OSError as error:
        raise DstError(f"Cannot write {path}: {error.strerror}. Choose another --out.") from None
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise _in_use(path) from None
        file.truncate(0)
        print(name, file=file, flush=True)
        try:
            yield
        finally:
            file.truncate(0)  # Removing it would let two runs lock two different files of one name.


@contextmanager
def _lease(path: str, name: str) -> Iterator[None]:
    def write(version: str | None) -> bool:
        return storage.write_if(path, f"{name}\n{uuid.uuid4()}".encode(), version)

    def renew() -> None:
        while not released.wait(BEAT_SECONDS):
            with suppress(storage.StorageError):
                current = storage.read_versioned(path)
                if current and _name(current[0]) == name:
                    write(current[1])

    seen, deadline = storage.read_versioned(path), time.monotonic() + SILENCE_SECONDS
    while seen and time.monotonic() < deadline:
        time.sleep(BEAT_SECONDS / 2)
        if (current := storage.read_versioned(path)) not in (seen, None):
            raise _in_use(path)
        seen = current
    if not write(seen[1] if seen else None) and holder(path) != name:
        raise _in_use(path)
    released = threading.Event()
    heart = threading.Thread(target=renew, daemon=True)
    heart.start()
    try:
        yield
    finally:
        released.set()
        heart.join()
        with suppress(storage.StorageError):
            if holder(path) == name:
                storage.remove(path)
