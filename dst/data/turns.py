"""Checked turns from the loose values that files hold. Messages here leave the file and line to the caller."""

import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from dst.dialogue import Dialogue, State, Turn
from dst.errors import DstError

ID_NAMES = ("dialogue_id", "dialog_id", "conversation_id", "session_id", "chat_id", "dialogue", "conversation", "id")
SYSTEM_NAMES = ("system", "assistant", "agent", "bot")

Forms = Mapping[str, Sequence[str]]
"""For each slot, the forms of its value that are right, the gold one first."""


def text(value: object, what: str) -> str:
    """A string as it is, a number or boolean as JSON writes it, and null as no text."""
    if isinstance(value, str):
        if not value.isascii():
            try:
                value.encode()
            except UnicodeEncodeError as error:
                raise DstError(f"{what} holds {value[error.start]!r}, half of a character. Remove it.") from None
        return value
    if value is None:
        return ""
    if isinstance(value, int | float):
        return str(value).lower().removesuffix(".0")
    raise DstError(f"{what} is {reprlib.repr(value)}. Give one string, number or boolean.")


@lru_cache(maxsize=1 << 14)
def _trimmed(value: str) -> str:
    """Cached so that the turns which repeat a slot or a value share one string."""
    return text(value, "The state").strip()


def read_state(given: Any) -> State | None:
    """Slots whose value is null or blank are unset. A state that is null is no label at all."""
    if given is None:
        return None
    if not isinstance(given, dict):
        raise DstError(f'The state is {reprlib.repr(given)}. Give an object, such as {{"hotel-area": "north"}}.')
    state = {}
    for slot, value in given.items():
        if value := _trimmed(value if type(value) is str else text(value, f"The value of {slot!r}")):
            name = _trimmed(slot)
            if not name or name in state:
                raise DstError(f"The slot name {slot!r} is blank or given twice. Name each slot once.")
            state[name] = value
    return state


def state_of(pairs: Iterable[Sequence[Any]]) -> State:
    """The state that (slot, value) pairs give. A pair may repeat, but a slot may not have two values."""
    given: dict[str, Any] = {}
    for slot, value in pairs:
        if given.setdefault(slot, value) != value:
            raise DstError(f"The slot {slot!r} has two values, {given[slot]!r} and {value!r}. Keep one.")
    return read_state(given) or {}


def make_turn(system: object, user: object, state: State | None, others: Forms | None = None) -> Turn:
    if user is None:
        raise DstError("The user's text is null. Give the user's words.")
    alternatives = {slot: tuple(forms) for slot, forms in others.items() if forms} if others else {}
    return Turn(text(system, "The system's text"), text(user, "The user's text"), state, alternatives)


def make_dialogue(name: object, items: Any, read_turn: Callable[[Any], Turn]) -> Dialogue:
    """A dialogue with a turn for each item; a fault says which turn it is in."""
    if not isinstance(items, list) or not items:
        raise DstError(f"The dialogue's turns are {reprlib.repr(items)}. Give a list with at least one user turn.")
    turns: list[Turn] = []
    try:
        for item in items:
            turns.append(read_turn(item))
    except DstError as error:
        raise DstError(f"turn {len(turns) + 1}: {error}") from None
    if not (name := text(name, "The id")):
        raise DstError("The dialogue's id is empty. Give it one.")
    return Dialogue(name, tuple(turns))


def id_of(record: Mapping[str, Any], default: str) -> object:
    return next((record[key] for key in ("id", *ID_NAMES) if record.get(key) is not None), default)
