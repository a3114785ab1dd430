"""A dialogue state tracker: `dst.load(MODEL).track(messages)` says what the user wants so far."""

from os import PathLike, fspath
from typing import TYPE_CHECKING

from dst.errors import DstError

if TYPE_CHECKING:
    from dst.model import Model

__all__ = ["DstError", "load"]


def load(path: str | PathLike[str], device: str = "auto", threads: int | None = None) -> "Model":
    """Open a model folder, local or `s3://`, on `cpu`, `cuda`, or the best device there is."""
    from dst.model import Model

    return Model.load(fspath(path), device, threads)
