"""The project's own layout: `{"id", "turns": [{"system", "user", "state"}]}`."""

import re
import reprlib
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from dst.data.turns import SYSTEM_NAMES, id_of, make_dialogue, make_turn, read_state, text
from dst.dialogue import Dialogue, Turn
from dst.errors import DstError

_KEYS = ("system", "user", "state", "alternatives")
_SYSTEM = "|".join(SYSTEM_NAMES)
_SYSTEM_KEY = re.compile(rf"({_SYSTEM})(_?(utterance|text|message))?|(({_SYSTEM})_?)?(response|reply|answer)")


def from_json(record: dict[str, Any], default_id: str = "") -> Dialogue:
    return make_dialogue(id_of(record, default_id), record["turns"], _turn_from_json)


def to_json(dialogue: Dialogue) -> dict[str, Any]:
    return {"id": dialogue.id, "turns": [_turn_to_json(turn) for turn in dialogue.turns]}


def _turn_from_json(record: Any) -> Turn:
    if not isinstance(record, dict):
        raise DstError(f"The turn is {reprlib.repr(record)}. Give an object with `system`, `user` and `state`.")
    _check_keys(tuple(record))
    state, others = read_state(record.get("state")), {}
    for slot, forms in (record.get("alternatives") or {}).items():
        if slot not in (state or {}) or not isinstance(forms, list):
            raise DstError(f"`alternatives` has {slot!r}: {reprlib.repr(forms)}. Give a list, for a slot that is set.")
        others[slot] = [text(form, f"An alternative for {slot!r}") for form in forms]
    return make_turn(record.get("system"), record["user"], state, others)


@lru_cache
def _check_keys(keys: tuple[str, ...]) -> None:
    """Other keys, such as a timestamp, are passed over, unless one looks like a key that is missing."""
    missing = [key for key in _KEYS if key not in keys]
    for key in keys:
        word = "system" if _SYSTEM_KEY.fullmatch(key.lower()) else key.lower()
        if key not in _KEYS and (meant := get_close_matches(word, missing, 1, 0.8)):
            order = " That is what was said before the user, so move a reply to the next turn." * (meant[0] == "system")
            raise DstError(f"The key {key!r} is not read. Rename it `{meant[0]}`.{order}")
    if "user" in missing:
        raise DstError(f"The turn has the keys {list(keys)}, but no `user`. Put the user's words there.")


def _turn_to_json(turn: Turn) -> dict[str, Any]:
    record: dict[str, Any] = {"system": turn.system, "user": turn.user}
    if turn.state is not None:
        record["state"] = turn.state
    if turn.alternatives:
        record["alternatives"] = {slot: list(forms) for slot, forms in turn.alternatives.items()}
    return record
