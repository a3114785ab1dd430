"""The values in JSON and JSON Lines files, one at a time."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from dst.data.files import File
from dst.errors import DstError

_SPACE = re.compile(r"\s*")
# A list, or an object whose first value is an object too, as in one that maps ids to dialogues.
_COLLECTION = re.compile(r'\s*(?:(\[)|\{(?=\s*"[^"]*"\s*:\s*\{))\s*')


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"an object has the key {key!r} twice. Keep one")
    return record


# A number keeps its digits as written (19.30 is not 19.3), and NaN is how pandas writes an unset value.
_DECODER = json.JSONDecoder(
    object_pairs_hook=_unique,
    parse_int=str,
    parse_float=lambda digits: digits.removesuffix(".0"),
    parse_constant=lambda name: None if name == "NaN" else name,
)


def document(file: File) -> Any:
    with file.text() as stream:
        text = stream.read()
    with _explained(file):
        return _DECODER.decode(text)


def lines(file: File) -> Iterator[tuple[int, Any]]:
    """Each line's number and value."""
    with file.text() as stream:
        for number, line in enumerate(stream, 1):
            if line.strip():
                with _explained(file, number):
                    value = _DECODER.decode(line.rstrip())
                yield number, value


def members(file: File) -> Iterator[tuple[str | None, Any]]:
    """The items of a list, the keys and values of a map of objects, or else the one value.

    Parsed all at once, MultiWOZ's `data.json` takes several times the time and memory.
    """
    with file.text() as stream:
        text = stream.read()
    with _explained(file):
        if not (opening := _COLLECTION.match(text)):
            yield None, _DECODER.decode(text)
            return
        position, key, closing = opening.end(), None, "]" if opening[1] else "}"
        while not text.startswith(closing, position):
            if closing == "}":
                key, position = _value_before(":", text, position)
            value, position = _value_before(",", text, position, closing)
            yield key, value
        if (end := _past_space(text, position + 1)) < len(text):
            raise json.JSONDecodeError("Extra data", text, end)


def _value_before(separator: str, text: str, position: int, closing: str | None = None) -> tuple[Any, int]:
    """The value at `position`, and where the next one, or `closing`, begins."""
    value, position = _DECODER.raw_decode(text, position)
    position = _past_space(text, position)
    if closing and text.startswith(closing, position):
        return value, position
    if not text.startswith(separator, position):
        raise json.JSONDecodeError(f"Expecting {separator!r} delimiter", text, position)
    return value, _past_space(text, position + 1)


def _past_space(text: str, position: int) -> int:
    return space.end() if (space := _SPACE.match(text, position)) else position


@contextmanager
def _explained(file: File, line: int | None = None) -> Iterator[None]:
    """Name the place of a fault in a whole file, or in its one `line`."""
    try:
        yield
    except json.JSONDecodeError as error:
        fix = "Each line must be one whole dialogue; name a file that is one JSON document .json."
        if not line:
            fix = "Correct it; name a file that has a dialogue on each line .jsonl."
        place = f"{file.path}, line {line or error.lineno}, column {error.colno}"
        near = error.doc[max(error.pos - 15, 0) : error.pos + 15]
        raise DstError(f"{place}: not valid JSON near {near!r} ({error.msg.removesuffix(' at')}). {fix}") from None
    except (ValueError, RecursionError) as error:
        raise DstError(f"{file.path}{f', line {line}' if line else ''}: {error}.") from None
