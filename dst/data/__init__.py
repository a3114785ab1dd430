"""Dialogues in and out."""

import gzip
import json
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from dst import storage
from dst.data import native
from dst.dialogue import Dialogue, Turn
from dst.errors import DstError

if TYPE_CHECKING:
    from dst.schema import Schema


def _dialogue(record: Any) -> Dialogue:
    if "dialogue_idx" in record:
        turns = [
            Turn(
                turn["system_transcript"],
                turn["transcript"],
                dict(pair for item in turn["belief_state"] if item["act"] != "request" for pair in item["slots"]),
            )
            for turn in record["dialogue"]
        ]
        return Dialogue(str(record["dialogue_idx"]), tuple(turns))
    if "dialogue_id" in record:
        turns = [
            Turn(
                turn.get("system_utterance", {}).get("text", ""),
                turn["user_utterance"]["text"],
                {item["slot"]: item["value"] for item in turn["dialogue_state"]},
            )
            for turn in record["turns"]
        ]
        return Dialogue(record["dialogue_id"], tuple(turns))
    return native.from_json(record)


def iter_dialogues(path: str, split: str | None = None, *, labelled: bool = False) -> Iterator[Dialogue]:
    with storage.local_copy(path) as file:
        if file.is_dir():
            words = ("dev", "valid") if split == "dev" else (split or "",)
            found = [each for each in file.iterdir() if any(word in each.name for word in words)]
            if len(found) != 1:
                raise DstError(f"{path} has no one file for the split {split}. Name the file.")
            [file] = found
        with (gzip.open if file.suffix == ".gz" else open)(file, "rt", encoding="utf-8-sig") as text:
            records = (
                (json.loads(line) for line in text if line.strip()) if ".jsonl" in file.suffixes else json.load(text)
            )
            yield from map(_dialogue, records)


def read_dialogues(path: str, split: str | None = None, *, labelled: bool = False) -> list[Dialogue]:
    return list(iter_dialogues(path, split, labelled=labelled))


def layout_schema(path: str, split: str | None = None) -> "Schema | None":
    return None


def write_dialogues(path: str, dialogues: Iterable[Dialogue]) -> None:
    with storage.writing(path) as raw, gzip.GzipFile("", "wb", fileobj=raw) if path.endswith(".gz") else raw as file:
        for dialogue in dialogues:
            file.write(json.dumps(native.to_json(dialogue), ensure_ascii=False).encode() + b"\n")
