"""Files and folders, on a local path or `s3://`."""

import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

from dst.errors import DstError


def is_s3(path: str) -> bool:
    return path.startswith("s3://")


def join(path: str, *names: str) -> str:
    return "/".join([path.rstrip("/"), *names])


@cache
def _client() -> Any:
    import boto3

    return boto3.client("s3")


def _split(path: str) -> tuple[str, str]:
    bucket, _, key = path.removeprefix("s3://").partition("/")
    return bucket, key.rstrip("/")


@contextmanager
def _reaching(path: str) -> Iterator[None]:
    """Report what went wrong with `path` in the user's terms."""
    faults: tuple[type[Exception], ...] = (OSError,)
    if is_s3(path):
        from boto3.exceptions import Boto3Error
        from botocore.exceptions import BotoCoreError, ClientError

        faults += (Boto3Error, BotoCoreError, ClientError)
    try:
        yield
    except FileNotFoundError:
        raise DstError(f"{path} does not exist. Check the path.") from None
    except faults as error:
        fix = "Check the bucket, AWS_ENDPOINT_URL and the credentials." if is_s3(path) else "Check the path."
        raise DstError(f"Cannot use {path}: {error}. {fix}") from None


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
    with tempfile.TemporaryDirectory(prefix="dst-") as scratch, _reaching(path):
        bucket, key = _split(path)
        copy = Path(scratch, Path(key).name or bucket)
        names = [""] if is_file(path) else files(path)
        if not names:
            raise FileNotFoundError(path)
        for name in names:
            if not (copy / name).resolve().is_relative_to(copy.resolve()):
                raise DstError(f"{path} holds the key {name!r}, which leads outside it. Remove that object.")
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            _client().download_file(bucket, f"{key}/{name}".strip("/"), str(copy / name))
        yield copy


def read_bytes(path: str) -> bytes:
    with local_copy(path) as file, _reaching(path):
        return file.read_bytes()


@contextmanager
def writing(path: str) -> Iterator[BinaryIO]:
    """A file that appears at `path`, whole, only if the block ends without an error."""
    folder = Path(tempfile.gettempdir()) if is_s3(path) else Path(path).parent
    draft = folder / f".dst-{uuid.uuid4().hex}"
    with _reaching(path):
        folder.mkdir(parents=True, exist_ok=True)
        file = draft.open("wb")
    try:
        with file:
            yield file
        with _reaching(path):
            if is_s3(path):
                _client().upload_file(str(draft), *_split(path))
            else:
                draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_bytes(path: str, data: bytes) -> None:
    with writing(path) as file:
        file.write(data)


def copy_in(file: Path, path: str) -> None:
    with file.open("rb") as source, writing(path) as target:
        shutil.copyfileobj(source, target)
