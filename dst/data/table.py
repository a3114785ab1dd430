"""CSV and TSV: a row for each turn, and a column for each slot."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

from dst.data.files import File
from dst.data.turns import ID_NAMES, SYSTEM_NAMES
from dst.dialogue import Dialogue, Turn
from dst.errors import DstError

_ROLES = {
    "id": ID_NAMES,
    "turn": ("turn", "turn_id", "turn_idx", "turn_index", "turn_number"),
    "system": (*SYSTEM_NAMES, "system_utterance", "system_text", "system_message"),
    "user": ("user", "user_utterance", "user_text", "user_message", "customer"),
}
_REMARKS = re.compile(
    r"(note|remark|comment)s?|timestamp|(created|updated|sent)(at|on)?|annotator|label+er|(user|agent|message|row)id"
)
_HEADER_WITHIN = 20
_LONGEST_CELL = 2**31 - 1
_UNSET = frozenset({"null", "Null", "NULL", "\\N", "NaN", "<NA>", "N/A", "n/a", "#N/A"})
_WHOLE = re.compile(r"-?\d+\.0")
# A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*[=+\-@]")

_Row = tuple[int, list[str]]
"""A row's line in the file, and its cells."""


@dataclass(frozen=True)
class _Columns:
    roles: dict[str, int]
    slots: dict[str, int]


def read_table(file: File, words_only: bool = False) -> list[tuple[int, Dialogue]]:
    with file.text() as text:
        lines = text.readlines()
    return parse_table(file, lines, words_only)


def parse_table(file: File, lines: list[str], words_only: bool = False) -> list[tuple[int, Dialogue]]:
    """Each dialogue, with the line of its first row. A dialogue's rows need not be next to each other."""
    header, rows = _read_rows(file, lines)
    columns = _columns(file, header, rows, words_only)
    _clean_values(rows, columns)
    groups: dict[str, list[_Row]] = {}
    for line, cells in rows:
        if not (name := cells[columns.roles["id"]]):
            raise DstError(f"{file.path}, line {line}: the row has no dialogue id. Fill it in on every row.")
        groups.setdefault(name, []).append((line, cells))
    dialogues = [(group[0][0], Dialogue(name, tuple(_turns(file, group, columns)))) for name, group in groups.items()]
    _require_system_first(file, header, columns, dialogues)
    _require_whole_states(file, dialogues)
    return dialogues


def is_slot_name(name: str) -> bool:
    """Whether a column with this heading is read as the slot of just this name."""
    return name == _column_name(name) and not (_role(name) or _REMARKS.fullmatch(_key(name)) or name.startswith("#"))


def guard(cell: str) -> str:
    cell = cell.strip()
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _unguard(cell: str) -> str:
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _column_name(heading: str) -> str:
    return " ".join(heading.lower().split())


def _key(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading.lower())


def _role(heading: str) -> str | None:
    if heading.startswith("#"):
        return None
    return next((role for role, names in _ROLES.items() if _key(heading) in map(_key, names)), None)


def _read_rows(file: File, lines: list[str]) -> tuple[_Row, list[_Row]]:
    """The header, and the rows under it that are neither blank nor the header again."""
    start, delimiter = _find_header(file, lines)
    csv.field_size_limit(_LONGEST_CELL)
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    rows: list[_Row] = []
    line = start + 1
    try:
        for row in reader:
            cells = [*map(_unguard, row)]
            if any(cells) and not (rows and cells == rows[0][1]):
                if rows and len(cells) != len(rows[0][1]):
                    raise DstError(
                        f"{file.path}, line {line}: the header has {len(rows[0][1])} cells, and this row {len(cells)}. "
                        f"Give each column a cell, and put text that holds {delimiter!r} in double quotes."
                    )
                rows.append((line, cells))
            line = start + reader.line_num + 1
    except csv.Error as error:
        fix = 'Close each quoted cell, and write a quote inside one as "".'
        raise DstError(f"{file.path}, line {line}: not valid CSV ({error}). {fix}") from None
    return rows[0], rows[1:]


def _find_header(file: File, lines: list[str]) -> tuple[int, str]:
    """The first line that names the needed columns, and the delimiter under which it does. A title may come above."""
    for number, line in enumerate(islice(lines, _HEADER_WITHIN)):
        for delimiter in ",;\t|":
            if {"id", "user"} <= {_role(heading.strip()) for heading in line.split(delimiter)}:
                return number, delimiter
    raise DstError(
        f"{file.path}, line 1: found no header in {''.join(lines[:1]).strip()[:80]!r}. "
        "Name the columns dialogue_id, system and user, and then one for each slot."
    )


def _columns(file: File, header: _Row, rows: list[_Row], words_only: bool) -> _Columns:
    line, headings = header
    place = f"{file.path}, line {line}"
    names = {index: _column_name(name) for index, name in enumerate(headings) if not name.startswith("#")}
    for index in [index for index, name in names.items() if not name]:
        # A first column of bare numbers is the index that pandas and R write.
        if any(cells[index] and (index or not cells[index].isdigit()) for _, cells in rows):
            raise DstError(f"{place}: column {index + 1} has values but no name. Name it, with # first to skip it.")
        del names[index]
    if twice := [name for name, count in Counter(names.values()).items() if count > 1]:
        raise DstError(f"{place}: there are two columns {twice[0]!r}. Keep one.")
    roles = {}
    for role, accepted in _ROLES.items():
        # Beside `user`, a column `customer` is a slot; but a second id or turn number is no slot.
        found = [index for word in accepted for index, name in names.items() if _key(name) == _key(word)]
        if len(found) > 1 and role in ("id", "turn"):
            first, second = (headings[index] for index in found[:2])
            raise DstError(f"{place}: both {first!r} and {second!r} could be the {role}. Put # before one's name.")
        if found:
            roles[role] = found[0]
    if "system" not in roles:
        raise DstError(f"{place}: no column is named system. Give that name to the system's words, or to an empty one.")
    slots = {name: index for index, name in names.items() if not words_only and index not in roles.values()}
    for name, index in slots.items():
        if _REMARKS.fullmatch(_key(name)) or (name == "state" and any(cells[index][:1] == "{" for _, cells in rows)):
            raise DstError(
                f"{place}: the column {name!r} does not look like one slot. Give each slot a column, and put # before "
                f"the name of any other. If it is a slot, name it with its domain, such as order-{name}."
            )
    return _Columns(roles, slots)


def _clean_values(rows: list[_Row], columns: _Columns) -> None:
    """Undo what exports do: words for an empty cell, and `4.0` all down a column of whole numbers that has gaps."""
    for index in columns.slots.values():
        whole = all(_WHOLE.fullmatch(cells[index]) for _, cells in rows if cells[index] and cells[index] not in _UNSET)
        for _, cells in rows:
            cells[index] = "" if cells[index] in _UNSET else cells[index].removesuffix(".0" if whole else "")


def _turns(file: File, rows: list[_Row], columns: _Columns) -> Iterator[Turn]:
    if "turn" in columns.roles:
        rows = _in_order(file, rows, columns.roles["turn"])
    before: dict[str, str] = {}
    for number, (line, cells) in enumerate(rows):
        system = cells[columns.roles["system"]]
        state = {slot: cells[index] for slot, index in columns.slots.items() if cells[index]}
        if user := cells[columns.roles["user"]]:
            yield Turn("" if system in _UNSET else system, user, state if columns.slots else None)
            before = state
        elif not (0 < number == len(rows) - 1 and state in ({}, before)):
            raise DstError(
                f"{file.path}, line {line}: the row has no words of the user. "
                "Put what the system said and the user's reply on one row."
            )


def _in_order(file: File, rows: list[_Row], column: int) -> list[_Row]:
    numbered: dict[int, _Row] = {}
    for line, cells in rows:
        digits = cells[column].removesuffix(".0")
        if not digits.isdecimal() or len(digits) > 18 or int(digits) in numbered:
            raise DstError(
                f"{file.path}, line {line}: the turn {cells[column]!r} is no whole number, or its dialogue has it "
                "already. Number each dialogue's turns 1, 2, 3."
            )
        numbered[int(digits)] = line, cells
    return [numbered[number] for number in sorted(numbered)]


def _require_system_first(file: File, header: _Row, columns: _Columns, dialogues: list[tuple[int, Dialogue]]) -> None:
    """A log of prompts and replies has the same headings, but each reply would be read before what it answers."""
    line, headings = header
    system, user = columns.roles["system"], columns.roles["user"]
    filled = sum(bool(dialogue.turns[0].system) for _, dialogue in dialogues)
    if system > user and filled and 2 * filled >= len(dialogues):
        raise DstError(
            f"{file.path}, line {line}: the column {headings[system]!r} follows {headings[user]!r} and is filled on "
            "dialogues' first rows, so it may hold replies. A row holds what the system said before the user. If these "
            "are replies, move each down to its dialogue's next row; if not, put the column before the user's."
        )


def _require_whole_states(file: File, dialogues: list[tuple[int, Dialogue]]) -> None:
    """A table that holds only each turn's news would teach a tracker to forget everything at once."""
    steps = [
        (line, slot, slot in (after.state or ()))
        for line, dialogue in dialogues
        for before, after in pairwise(dialogue.turns)
        for slot in before.state or ()
    ]
    cleared = [(line, slot) for line, slot, kept in steps if not kept]
    if len(cleared) >= 3 and len(cleared) > 0.8 * len(steps):
        line, slot = cleared[0]
        raise DstError(
            f"{file.path}, line {line}: in this dialogue {slot!r} is set and then empty, as are {len(cleared)} of the "
            f"table's {len(steps)} values. A row holds the whole state: repeat a value on every row while it stands."
        )
