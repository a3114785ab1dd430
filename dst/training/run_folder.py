"""The folder of a run: whose it is, what it trains, and its model."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dst import model_folder, storage
from dst.errors import DstError
from dst.model_folder import MANIFEST, Manifest
from dst.training import lock


class Hopeless(DstError):
    """Every rank raises this together, and would again after a restart."""


@dataclass(frozen=True)
class RunFolder:
    path: str
    holder: str

    def __truediv__(self, name: str) -> str:
        return storage.join(self.path, name)

    def is_held(self) -> bool:
        return storage.patiently(lambda: lock.holder(self / "lock")) == self.holder

    def check_held(self) -> None:
        """A worker may outlive its driver, or the driver be cut off for long enough to lose the lock."""
        if not self.is_held():
            raise DstError(f"Another run has taken over {self.path}. Let that one finish.")

    def checkpoints(self) -> list[str]:
        """From the oldest to the newest."""
        names = storage.files(self / "checkpoints")
        return [self / f"checkpoints/{name}" for name in names if name.endswith(".checkpoint")]

    def is_finished(self) -> bool:
        return storage.is_file(self / f"model/{MANIFEST}")

    def model(self) -> Manifest:
        with storage.local_copy(self / "model") as folder:
            return model_folder.verify(folder, self / "model")

    def claim(self, identity: dict[str, Any]) -> None:
        """Record what is trained here, unless there is work of some other run to lose."""
        recorded = json.loads(storage.read_bytes(self / "run.json")) if storage.is_file(self / "run.json") else None
        if self.checkpoints() or storage.files(self / "model") or storage.is_file(self / "model"):
            if recorded is None:
                raise DstError(f"{self.path} holds a model or checkpoints of an unknown run. Choose another --out.")
            differences = [
                f"{key} was {recorded.get(key)} and is now {identity.get(key)}"
                for key in recorded | identity
                if recorded.get(key) != identity.get(key)
            ]
            if differences:
                raise DstError(f"{self.path} holds another run: {'; '.join(differences)}. Choose another --out.")
        else:
            storage.write_bytes(self / "run.json", json.dumps(identity, indent=1).encode())

    def publish(self, folder: Path) -> None:
        def attempt() -> None:
            self.check_held()
            if not self.is_finished():
                storage.publish(folder, self / "model", last=MANIFEST)

        storage.patiently(attempt)


def check_out(out: str) -> None:
    """Find out, without writing, whether `out` can be reached and may be a run's folder."""
    if storage.is_file(out):
        raise DstError(f"{out} is a file. Give --out a folder.")
    if storage.is_file(storage.join(out, MANIFEST)):
        raise DstError(f"{out} is a model. To continue from it, give it as --init and choose another --out.")


@contextmanager
def open_run(out: str) -> Iterator[RunFolder]:
    """The folder, locked for the length of the block."""
    path = storage.absolute(out)
    with lock.locked(storage.join(path, "lock")) as holder:
        yield RunFolder(path, holder)
