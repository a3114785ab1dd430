"""Chat logs: `messages` as the server takes them, with a `state` on the user's."""

from typing import Any

from dst.data.turns import id_of, make_dialogue, make_turn, read_state
from dst.dialogue import Dialogue, Turn, fold
from dst.errors import DstError

# The server wants a log to end with the user, and a stored one may not. This adds a turn that is dropped again.
_CLOSING = [{"role": "assistant", "content": ""}, {"role": "user", "content": ""}]


def from_json(record: dict[str, Any], default_id: str) -> Dialogue:
    """The server's own reader pairs the messages, so that a tracker is trained on the turns that it will be served."""
    from dst.chat import read_chat
    from dst.schema import Schema

    messages = [message | {"role": fold(message["role"])} for message in record["messages"]]
    chat = read_chat([*messages, *_CLOSING], None, Schema(slots={}))
    said = [[index for index, _ in user] for _, user in chat.sources[:-1]]
    labelled = {index for index, message in enumerate(messages) if message.get("state") is not None}
    if stray := labelled.difference(*said):
        raise DstError(f"messages.{min(stray)} has a `state`, but no words of the user. Move it to the user's message.")

    def read_turn(number: int) -> Turn:
        state = messages[said[number][-1]].get("state") if said[number] else None
        return make_turn(*chat.turns[number], read_state(state))

    return make_dialogue(id_of(record, default_id), list(range(len(said))), read_turn)
