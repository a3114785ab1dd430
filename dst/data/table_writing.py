"""Dialogues as a table, if they would read back the same."""

import csv
import io
import reprlib
from collections.abc import Iterable, Iterator
from typing import TextIO

from dst.data.files import File
from dst.data.table import guard, is_slot_name, parse_table
from dst.dialogue import Dialogue, Turn
from dst.errors import DstError


def write_table(text: TextIO, dialogues: Iterable[Dialogue], delimiter: str) -> None:
    given = list(dialogues)
    turns = [(dialogue.id, turn) for dialogue in given for turn in dialogue.turns]
    slots = sorted({slot for _, turn in turns for slot in turn.state or ()})
    rows = ([name, turn.system, turn.user, *((turn.state or {}).get(s, "") for s in slots)] for name, turn in turns)
    draft = io.StringIO()
    writer = csv.writer(draft, delimiter=delimiter)
    writer.writerow(map(guard, ["dialogue_id", "system", "user", *slots]))
    writer.writerows(map(guard, row) for row in rows)
    if loss := next(_losses(given, slots, draft.getvalue()), None):
        raise DstError(f"A table cannot hold this data: {loss}. Write .jsonl instead.")
    # The byte-order mark tells Excel that the file is UTF-8.
    text.write("\ufeff")
    text.write(draft.getvalue())


def _losses(given: list[Dialogue], slots: list[str], table: str) -> Iterator[str]:
    """The reader itself is the judge. The checks before it only name a cause more plainly than it would."""
    yield from (f"the column {slot!r} would not be read as that slot" for slot in slots if not is_slot_name(slot))
    for dialogue in given:
        for number, turn in enumerate(dialogue.turns, 1):
            if not turn.user.strip():
                yield f"turn {number} of {dialogue.id!r} has no words of the user"
    try:
        parsed = parse_table(File("the table"), io.StringIO(table, newline=None).readlines())
    except DstError as error:
        yield f"reading it would fail ({error})"
        return
    read = {dialogue.id: dialogue.turns for _, dialogue in parsed}
    for dialogue in given:
        turns = read.get(dialogue.id, ())
        if len(turns) != len(dialogue.turns):
            yield f"the dialogue {dialogue.id!r} would not read back under that id with the same turns"
        for number, (turn, back) in enumerate(zip(dialogue.turns, turns, strict=False), 1):
            yield from (f"in turn {number} of {dialogue.id!r}, {change}" for change in _changes(turn, back))


def _changes(turn: Turn, back: Turn) -> Iterator[str]:
    if turn.alternatives:
        yield "the alternative values would be lost"
    if (turn.state is None) != (back.state is None):
        yield "no label and an empty state could not be told apart"
    for slot, value in (turn.state or {}).items():
        if (found := (back.state or {}).get(slot)) != value:
            yield f"{slot!r}: {reprlib.repr(value)} would read back as {reprlib.repr(found) if found else 'unset'}"
    for words, cell in ((turn.system, back.system), (turn.user, back.user)):
        if words.strip().splitlines() != cell.splitlines():
            yield f"the words {reprlib.repr(words)} would read back as {reprlib.repr(cell)}"
