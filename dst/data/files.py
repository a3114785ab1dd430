"""The files behind a path, whether it is one file, a folder or a zip, local or on S3."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, Self, TextIO

from dst import storage
from dst.errors import DstError

LINES = (".jsonl", ".ndjson")
TABLES = (".csv", ".tsv")
SUFFIXES = (*LINES, ".json", *TABLES)


def suffix_of(path: str) -> str:
    """`.jsonl` for both `a.jsonl` and `a.JSONL.gz`."""
    return PurePosixPath(path.lower().removesuffix(".gz")).suffix


@dataclass(frozen=True)
class File:
    path: str
    """As messages show it; a member of a zip follows the zip's own path."""
    archive: zipfile.ZipFile | None = None
    archive_path: str = ""

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name.removesuffix(".gz")

    @property
    def _member(self) -> str:
        return self.path.removeprefix(f"{self.archive_path}/")

    def beside(self, name: str, up: int = 0) -> Self | None:
        """The file `name` in this file's folder, or in the one `up` levels above, if there is one."""
        remote = storage.is_s3(self.path)
        folders = (self.path if self.archive or remote else str(Path(self.path).absolute())).split("/")[: -1 - up]
        if remote and len(folders) < len(["s3:", "", "bucket"]):
            return None
        other = type(self)("/".join([*folders, name]), self.archive, self.archive_path)
        exists = other._member in self.archive.namelist() if self.archive else storage.is_file(other.path)
        return other if exists else None

    @contextmanager
    def text(self) -> Iterator[TextIO]:
        try:
            with ExitStack() as stack:
                stream: Any
                if self.archive:
                    stream = stack.enter_context(self.archive.open(self._member))
                else:
                    stream = stack.enter_context(stack.enter_context(storage.local_copy(self.path)).open("rb"))
                if self.path.lower().endswith(".gz"):
                    stream = stack.enter_context(gzip.open(stream))
                yield stack.enter_context(io.TextIOWrapper(stream, "utf-8-sig"))
        except UnicodeDecodeError as error:
            near = error.object[max(error.start - 20, 0) : error.end + 20]
            raise DstError(f"{self.path} is not UTF-8 text, near {near!r}. Save it as UTF-8.") from None
        except (OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
            raise DstError(f"Cannot read {self.path}: {error}. Check that it is whole and named rightly.") from None


@contextmanager
def listing(path: str) -> Iterator[list[File]]:
    """The file at `path`, or the files in the folder there. A zip stands for its members."""
    with ExitStack() as stack:
        names = [path] if storage.is_file(path) else [storage.join(path, n) for n in storage.files(path) if _shown(n)]
        if not names:
            raise DstError(f"{path} does not exist, or is an empty folder. Check the path.")
        yield [
            file for name in names for file in (_members(name, stack) if suffix_of(name) == ".zip" else [File(name)])
        ]


def _members(path: str, stack: ExitStack) -> list[File]:
    try:
        archive = stack.enter_context(zipfile.ZipFile(stack.enter_context(storage.local_copy(path))))
    except (zipfile.BadZipFile, OSError) as error:
        raise DstError(f"Cannot read {path}: {error}. Check that it is whole and named rightly.") from None
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise DstError(f"{path} needs a password. Unpack it, and give the folder.")
    return [File(f"{path}/{name}", archive, path) for name in sorted(archive.namelist()) if _shown(name)]


def _shown(name: str) -> bool:
    return not any(part.startswith((".", "__MACOSX", "~$")) for part in name.split("/") if part != ".")
