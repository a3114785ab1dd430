"""Files and folders, on a local path or `s3://`."""

import os
import shutil
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from dst.errors import DstError

DRAFT = ".dst-"
"""Starts the name of a local file that is still being written."""
PATIENCE_SECONDS = 600
T = TypeVar("T")


class StorageError(DstError):
    """A path cannot be used."""


class Unavailable(StorageError):
    """The server does not answer, which may pass."""


def is_s3(path: str) -> bool:
    return path.startswith("s3://")


def join(path: str, *names: str) -> str:
    return "/".join([path.rstrip("/"), *names])


def absolute(path: str) -> str:
    return path.rstrip("/") if is_s3(path) else str(Path(path).resolve())


def _client() -> Any:
    return _client_for(frozenset(item for item in os.environ.items() if item[0].startswith("AWS_")))


@cache
def _client_for(variables: frozenset[tuple[str, str]]) -> Any:
    import boto3
    from botocore.config import Config

    # boto3's own limits take minutes to report a wrong endpoint.
    config = Config(connect_timeout=3, read_timeout=10, retries={"mode": "standard", "total_max_attempts": 3})
    return boto3.Session().client("s3", config=config)


def _split(path: str) -> tuple[str, str]:
    bucket, _, key = path.removeprefix("s3://").partition("/")
    return bucket, key.rstrip("/")


@contextmanager
def _reaching(path: str) -> Iterator[None]:
    """Report what went wrong with `path` in the user's terms."""
    try:
        yield
    except DstError:
        raise
    except FileNotFoundError:
        raise StorageError(f"{path} does not exist. Check the path.") from None
    except Exception as error:
        # boto3's transfers raise errors of several packages, and a plain ValueError for a malformed endpoint.
        if is_s3(path):
            kind = Unavailable if _may_pass(error) else StorageError
            raise kind(f"Cannot use {path}: {error}. Check the bucket, AWS_ENDPOINT_URL and the credentials.") from None
        if isinstance(error, OSError):
            raise StorageError(f"Cannot use {path}: {error}. Check the path.") from None
        raise


def _may_pass(error: BaseException | None) -> bool:
    from boto3.exceptions import RetriesExceededError
    from botocore.exceptions import ClientError, ConnectionError, HTTPClientError

    if isinstance(error, ClientError):
        return error.response["ResponseMetadata"].get("HTTPStatusCode", 0) >= 500
    if isinstance(error, ConnectionError | HTTPClientError | RetriesExceededError):
        return True
    return error is not None and _may_pass(error.__context__)


def patiently(action: Callable[[], T]) -> T:
    """Do `action`, waiting out an outage. For when the server has answered before, so that its address is right."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return action()
        except Unavailable:
            if time.monotonic() > deadline:
                raise
        time.sleep(1)


def files(folder: str) -> list[str]:
    """The files at any depth under `folder`, relative to it; none when it does not exist."""
    with _reaching(folder):
        if not is_s3(folder):
            return sorted(file.relative_to(folder).as_posix() for file in Path(folder).rglob("*") if file.is_file())
        bucket, key = _split(folder)
        prefix = f"{key}/" if key else ""
        pages = _client().get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=prefix)
        keys = [item["Key"] for page in pages for item in page.get("Contents", [])]
        return sorted(name.removeprefix(prefix) for name in keys if not name.endswith("/"))


def is_file(path: str) -> bool:
    with _reaching(path):
        if not is_s3(path):
            return Path(path).is_file()
        bucket, key = _split(path)
        listed = _client().list_objects_v2(Bucket=bucket, Prefix=key, MaxKeys=1)
        return any(item["Key"] == key for item in listed.get("Contents", []))


@contextmanager
def local_copy(path: str) -> Iterator[Path]:
    """The file or folder on this machine: itself, or a download that lasts as long as the block."""
    if not is_s3(path):
        with _reaching(path):
            Path(path).stat()
        yield Path(path)
        return
    with tempfile.TemporaryDirectory(prefix="dst-") as scratch:
        bucket, key = _split(path)
        copy = Path(scratch, Path(key).name or bucket)
        with _reaching(path):
            _download(path, copy)
        yield copy


def _download(path: str, copy: Path) -> None:
    bucket, key = _split(path)
    names = [""] if is_file(path) else files(path)
    if not names:
        raise FileNotFoundError(path)
    for name in names:
        if not (copy / name).resolve().is_relative_to(copy.parent.resolve()):
            raise DstError(f"{path} holds the key {name!r}, which leads outside it. Remove that object.")
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        _client().download_file(bucket, f"{key}/{name}".strip("/"), str(copy / name))


def read_bytes(path: str) -> bytes:
    with local_copy(path) as file, _reaching(path):
        return file.read_bytes()


@contextmanager
def drafting(path: str) -> Iterator[Path]:
    """Where to write a file that appears at `path`, whole, only if the block ends without an error."""
    folder = Path(tempfile.gettempdir()) if is_s3(path) else Path(path).parent
    draft = folder / f"{DRAFT}{uuid.uuid4().hex}"
    with _reaching(path):
        folder.mkdir(parents=True, exist_ok=True)
        draft.touch()
    try:
        yield draft
        with _reaching(path):
            if is_s3(path):
                _client().upload_file(str(draft), *_split(path))
            else:
                with draft.open("rb") as file:
                    os.fsync(file.fileno())  # Or a power cut could leave the name without the content.
                draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def writing(path: str) -> Iterator[BinaryIO]:
    """An open file, on the terms of `drafting`."""
    with drafting(path) as draft, draft.open("wb") as file:
        yield file


def write_bytes(path: str, data: bytes) -> None:
    with writing(path) as file:
        file.write(data)


def copy_in(file: Path, path: str) -> None:
    with file.open("rb") as source, writing(path) as target:
        shutil.copyfileobj(source, target)


def remove(path: str) -> None:
    """Remove a file, if it is there."""
    with _reaching(path):
        if is_s3(path):
            bucket, key = _split(path)
            _client().delete_object(Bucket=bucket, Key=key)
        else:
            Path(path).unlink(missing_ok=True)


def publish(folder: Path, path: str, last: str) -> None:
    """Copy a folder to a new place, all at once. S3 cannot rename, so there the file `last` marks it as whole."""
    draft = path if is_s3(path) else str(Path(path).with_name(f"{DRAFT}{Path(path).name}"))
    for name in files(draft):
        remove(join(draft, name))
    for name in sorted(files(str(folder)), key=lambda name: name == last):
        copy_in(folder / name, join(draft, name))
    if draft != path:
        with _reaching(path):
            Path(draft).rename(path)


def read_versioned(path: str) -> tuple[bytes, str] | None:
    """An S3 object and its version, if it exists."""
    bucket, key = _split(path)
    with _reaching(path):
        try:
            found = _client().get_object(Bucket=bucket, Key=key)
        except _client().exceptions.NoSuchKey:
            return None
        return found["Body"].read(), found["ETag"]


def write_if(path: str, data: bytes, version: str | None) -> bool:
    """Write an S3 object if it still has `version`, or for None if it does not exist."""
    bucket, key = _split(path)
    condition = {"IfMatch": version} if version else {"IfNoneMatch": "*"}
    with _reaching(path):
        try:
            _client().put_object(Bucket=bucket, Key=key, Body=data, **condition)
        except _client().exceptions.ClientError as error:
            if error.response["Error"]["Code"] in ("PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey"):
                return False
            raise
    return True
