"""Which of a corpus's files hold dialogues, and which split each belongs to."""

import re
from pathlib import PurePosixPath

from dst.data.files import SUFFIXES, File, suffix_of
from dst.errors import DstError

SPLITS = ("train", "dev", "test")

_WORDS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "development", "val", "valid", "validate", "validation"), "dev"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_LISTS = {"dev": "valListFile", "test": "testListFile"}
_COMPANION = re.compile(r"(schema|ontology.*|slot_descriptions|(dialog|dialogue|system)_acts|.*_db|.*ListFile)\.json")


def named_split(path: str) -> str | None:
    """The split that the file's name gives, or else the nearest folder's. A name with two splits gives none."""
    for part in reversed(PurePosixPath(path.lower()).parts):
        if splits := {_WORDS[word] for word in re.findall("[a-z]+", part) if word in _WORDS}:
            return splits.pop() if len(splits) == 1 else None
    return None


def listed_splits(file: File) -> dict[str, str]:
    """MultiWOZ's split lists beside a `data.json`, as id to split. The dialogues that they leave out are `train`."""
    if file.name != "data.json":
        return {}
    lists = {split: file.beside(f"{name}.txt") or file.beside(f"{name}.json") for split, name in _LISTS.items()}
    splits: dict[str, str] = {}
    for split, found in lists.items():
        if found:
            with found.text() as text:
                splits |= dict.fromkeys(re.findall(r"[\w-]+", text.read().replace(".json", "")), split)
        elif any(lists.values()):
            raise DstError(
                f"{file.path} has one split list beside it, but not {_LISTS[split]}.txt. Put that there too."
            )
    return splits


def dialogue_files(path: str, files: list[File]) -> dict[File, str | None]:
    """Those of the `files` at `path` that hold dialogues, each with the split that its name gives."""
    kinds = ", ".join(SUFFIXES)
    if [file.path for file in files] == [path]:
        if suffix_of(path) not in SUFFIXES:
            raise DstError(f"{path} is not a kind of file that holds dialogues. Save it as one of: {kinds}.")
        return {files[0]: None}
    files = [file for file in files if suffix_of(file.path) in SUFFIXES and not _COMPANION.fullmatch(file.name)]
    if not files:
        raise DstError(f"{path} holds no file of dialogues. Give a folder or zip with some of: {kinds}.")
    if corpora := [file for file in files if _is_whole_corpus(file)]:
        if len(corpora) > 1:
            raise DstError(f"{path} holds several corpora: {corpora[0].path} and {corpora[1].path}. Give one of them.")
        return {corpora[0]: None}
    splits = {file: named_split(file.path.removeprefix(path.rstrip("/"))) for file in files}
    named = {file: split for file, split in splits.items() if split}
    # One name alone may be chance: beside hotel.csv and taxi.csv, train.csv is about trains.
    if len(set(named.values())) == 1 and len(named) < len(files):
        file, other = next(iter(named)), next(file for file in files if file not in named)
        raise DstError(
            f"{file.path} is named as the split {named[file]}, but {other.path} is named as none. "
            "Give one file, or put the files in folders named train, dev and test."
        )
    return {**named} or splits


def _is_whole_corpus(file: File) -> bool:
    return bool(listed_splits(file) or (file.name == "dialogues.json" and file.beside("ontology.json")))
