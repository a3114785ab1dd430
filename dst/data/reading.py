"""From a path to dialogues: choose the files, recognise each record's layout, and keep the split that was asked for."""

import gc
import reprlib
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

from dst.data import chat_log, corpora, json_files, native
from dst.data.files import LINES, TABLES, File, listing, suffix_of
from dst.data.splits import SPLITS, dialogue_files, listed_splits, named_split
from dst.data.table import read_table
from dst.dialogue import Dialogue
from dst.errors import DstError

if TYPE_CHECKING:
    from dst.schema import Schema


def read_dialogues(path: str, split: str | None = None, *, labelled: bool = False) -> list[Dialogue]:
    """The dialogues of `split`, or all when that is None or the data has no splits. `labelled` demands every state."""
    collecting = gc.isenabled()
    gc.disable()  # Dialogues hold no cycles, and the collector would walk the growing list again and again.
    try:
        return list(iter_dialogues(path, split, labelled=labelled))
    finally:
        if collecting:
            gc.enable()


def iter_dialogues(
    path: str, split: str | None = None, *, labelled: bool = False, words_only: bool = False
) -> Iterator[Dialogue]:
    """As `read_dialogues`, holding one line of JSON Lines, or one file of another layout, at a time.

    `words_only` passes over the labels of JSON Lines, chat logs and tables, so that a fault in them stops nothing.
    """
    seen: dict[str, tuple[str, str | None]] = {}
    with listing(path) as files:
        for file, named in _files_for(path, files, split).items():
            for place, own, dialogue in _read_file(file, split, words_only):
                if dialogue.id in seen and seen[dialogue.id][1] != (own or named):
                    # Some corpora number each split from the start.
                    dialogue = Dialogue(f"{own or named}/{dialogue.id}", dialogue.turns)
                if dialogue.id in seen:
                    raise DstError(f"{place}: the id {dialogue.id!r} is taken by {seen[dialogue.id][0]}. Change one.")
                seen[dialogue.id] = place, own or named
                if labelled:
                    _require_labels(place, dialogue)
                yield dialogue
    if not seen:
        splits = splits_of(path)
        raise (
            _no_such_split(path, split, splits)
            if split and splits
            else DstError(f"{path} holds no dialogue. Add some.")
        )


def splits_of(path: str) -> list[str]:
    """The splits that the data at `path` has, if any."""
    found: set[str | None] = set()
    with listing(path) as files:
        for file, named in dialogue_files(path, files).items():
            if named:
                found.add(named)
            elif listed := listed_splits(file):
                found |= {"train", *listed.values()}
            elif suffix_of(file.path) == ".json":
                found |= {_own_split(record, {}) for _, record in _records(file)}
    return [split for split in SPLITS if split in found]


def choose_split(path: str, asked: str | None, default: str | None = None) -> str | None:
    """The split to read for a `--split` option. One that the user asked for must exist: it is never ignored."""
    if not (asked or default):
        return None
    splits = splits_of(path)
    if not splits and asked in (None, named_split(PurePosixPath(path).name)):
        return None
    if (asked or default) not in splits:
        raise _no_such_split(path, asked or default, splits)
    return asked or default


def layout_schema(path: str, split: str | None = None) -> "Schema | None":
    """The schema that comes with the data, in layouts that have one."""
    from dst.data.corpus_schema import schema_beside

    with listing(path) as files:
        return schema_beside(list(_files_for(path, files, split)))


def _no_such_split(path: str, split: str | None, splits: list[str]) -> DstError:
    fix = f"It has: {', '.join(splits)}. Choose one, or give a file." if splits else "It has none: leave out --split."
    return DstError(f"{path} has no split {split!r}. {fix}")


def _files_for(path: str, files: list[File], split: str | None) -> dict[File, str | None]:
    if split not in (None, *SPLITS):
        raise DstError(f"There is no split {split!r}. Choose train, dev or test.")
    return {file: named for file, named in dialogue_files(path, files).items() if not split or named in (None, split)}


def _require_labels(place: str, dialogue: Dialogue) -> None:
    for number, turn in enumerate(dialogue.turns, 1):
        if turn.state is None:
            raise DstError(
                f"{place}: turn {number} of {dialogue.id!r} has no state. Give every user turn its whole `state` "
                "({} when nothing is set), or give a table a column for each slot."
            )


def _read_file(file: File, split: str | None, words_only: bool) -> Iterator[tuple[str, str | None, Dialogue]]:
    """The dialogues not marked for another split, each with its place and the split that it is marked for."""
    if suffix_of(file.path) in TABLES:
        yield from ((f"{file.path}, line {line}", None, dialogue) for line, dialogue in read_table(file, words_only))
        return
    listed, stem = listed_splits(file), PurePosixPath(file.name).stem
    for number, (place, record) in enumerate(_records(file), 1):
        if split and file.name == "data.json" and "log" in record and not listed:
            raise DstError(f"{file.path} has no valListFile.txt and testListFile.txt beside it. Put them there.")
        own = _own_split(record, listed)
        if split and own not in (None, split):
            continue
        try:
            yield place, own, _recognise(record, f"{stem}-{number}", words_only)
        except DstError as error:
            raise DstError(f"{place}: {error}") from None
        except KeyError as error:
            raise DstError(f"{place}: the key {error} is missing, and this layout needs it. Add it.") from None
        except (TypeError, AttributeError, ValueError) as error:
            raise DstError(f"{place}: a field has the wrong type for this layout ({error}). Correct it.") from None


def _records(file: File) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each dialogue's JSON object, with its place."""
    found: Iterator[tuple[str, Any, Any]]
    if suffix_of(file.path) in LINES:
        found = ((f"line {number}", None, record) for number, record in json_files.lines(file))
    else:
        members = enumerate(json_files.members(file), 1)
        found = ((f"dialogue {key or number!r}", key, record) for number, (key, record) in members)
    for place, key, record in found:
        if not isinstance(record, dict):
            raise DstError(f"{file.path}, {place}: found {reprlib.repr(record)}. Give an object for each dialogue.")
        yield f"{file.path}, {place}", record if key is None else {"dialogue_id": key} | record


def _own_split(record: dict[str, Any], listed: dict[str, str]) -> str | None:
    if listed:
        return listed.get(str(record.get("dialogue_id")).removesuffix(".json"), "train")
    if "data_split" in record:
        return named_split(str(record["data_split"])) or str(record["data_split"])
    return None


def _unlabelled(record: dict[str, Any], key: str) -> dict[str, Any]:
    if not isinstance(items := record[key], list):
        return record
    blank = {"state": None, "alternatives": None}
    return record | {key: [item | blank if isinstance(item, dict) else item for item in items]}


def _recognise(record: dict[str, Any], default_id: str, words_only: bool) -> Dialogue:
    match record:
        case {"turns": [{"user_utterance": _}, *_]}:
            return corpora.from_simulated(record)
        case {"turns": [{"speaker": _, "frames": _}, *_]} | {"turns": [{"speaker": _}, *_], "services": _}:
            return corpora.from_schema_guided(record)
        case {"turns": [{"speaker": _, "utterance": _}, *_]}:
            return corpora.from_unified(record)
        case {"turns": _}:
            return native.from_json(_unlabelled(record, "turns") if words_only else record, default_id)
        case {"messages": list()}:
            return chat_log.from_json(_unlabelled(record, "messages") if words_only else record, default_id)
        case {"dialogue": list()}:
            return corpora.from_trade(record)
        case {"log": list()}:
            return corpora.from_raw_multiwoz(record)
    raise DstError(f"no known layout has the keys {reprlib.repr(list(record))}. Give a list of `turns` or `messages`.")
