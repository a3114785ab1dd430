"""Dialogues to a file, in the layout that its name gives."""

import gzip
import io
import json
from collections.abc import Iterable
from pathlib import Path

from dst import storage
from dst.data import native
from dst.data.files import LINES, SUFFIXES, TABLES, suffix_of
from dst.data.table_writing import write_table
from dst.dialogue import Dialogue
from dst.errors import DstError


def write_dialogues(path: str, dialogues: Iterable[Dialogue]) -> None:
    """The file appears whole or not at all. JSON is written as the dialogues arrive."""
    suffix = suffix_of(path)
    if suffix not in SUFFIXES:
        raise DstError(f"The name {path} gives no layout. End it in one of {', '.join(SUFFIXES)}, with or without .gz.")
    records = (json.dumps(native.to_json(dialogue), ensure_ascii=False) for dialogue in dialogues)
    with storage.writing(path) as file:
        # No name and no time in the gzip header, so that the same dialogues give the same bytes.
        stream = gzip.GzipFile("", "wb", 6, file, mtime=0) if path.lower().endswith(".gz") else file
        with io.TextIOWrapper(stream, "utf-8", newline="") as text:
            if suffix in TABLES:
                write_table(text, dialogues, "\t" if suffix == ".tsv" else ",")
            elif suffix in LINES:
                text.writelines(f"{record}\n" for record in records)
            else:
                text.write("[")
                text.writelines(f"{',' if number else ''}\n{record}" for number, record in enumerate(records))
                text.write("\n]\n")


def refuse_overwrite(source: str, out: str) -> None:
    """Stop `out` from replacing the data at `source`, or a file of it, whose labels would be lost."""
    if storage.is_s3(source) or storage.is_s3(out):
        inside = f"{out}/".startswith(f"{source.rstrip('/')}/")
    else:
        inside = any(each.resolve().is_relative_to(Path(source).resolve()) for each in (Path(out), Path(out).parent))
    if inside:
        raise DstError(f"{out} is the input {source}, or inside it. Write to another place.")
