"""A chat log as applications hold it, read into turns; and a prediction, put back in that log's terms."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Annotated, Any, Literal, NotRequired

from pydantic import BeforeValidator, TypeAdapter, ValidationError
from pydantic_core import PydanticCustomError
from typing_extensions import TypedDict

from dst.dialogue import DONTCARE, State, fold
from dst.errors import FieldError
from dst.prediction import Evidence, Exchange, Prediction
from dst.schema import Schema, Slot

_TEXT_PARTS = frozenset({"text", "input_text", "output_text"})
_SPEAKERS = ("user", "assistant")
_CONTENT_SLIPS = frozenset({"Content", "contents", "text", "message", "parts", "utterance", "value"})
_SURROGATE = re.compile("[\ud800-\udfff]")


class Part(TypedDict):
    """One part of a message. Parts that are not text, such as images, are passed over."""

    type: str
    text: NotRequired[str]


def _is_unread(part: object) -> bool:
    return isinstance(part, dict) and isinstance(part.get("type"), str) and part["type"] not in _TEXT_PARTS


def _as_parts(content: object) -> object:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    if isinstance(content, list | tuple):
        return [{"type": part["type"]} if _is_unread(part) else part for part in content]
    if content is None:
        return None
    raise PydanticCustomError("content_type", "Input should be a string or a list of parts")


Content = Annotated[list[Part] | None, BeforeValidator(_as_parts, json_schema_input_type=str | list[Part] | None)]


class Message(TypedDict):
    """One message of a chat log. Only the user's and the assistant's words are read; other content may be anything."""

    role: Literal["user", "assistant", "system", "developer", "tool", "function"]
    content: NotRequired[Content]
    tool_calls: NotRequired[Any]
    function_call: NotRequired[Any]


def _without_unread(message: object) -> object:
    """What is passed over is not checked. The assistant needs no `content`, unless its words seem to be elsewhere."""
    if not isinstance(message, dict):
        return message
    if message.get("role") not in _SPEAKERS:
        return message | {"content": None}
    if message["role"] == "assistant" and not any(map(message.get, _CONTENT_SLIPS)):
        return {"content": None} | message
    return message


class _Log(TypedDict):
    messages: list[Annotated[Message, BeforeValidator(_without_unread)]]
    state: dict[str, Any] | None


_LOG = TypeAdapter(_Log)

_Utterance = list[tuple[int, str]]
"""The messages that were joined into one side of a turn: each one's index in the log, and its text."""


@dataclass(frozen=True, slots=True)
class Chat:
    turns: list[Exchange]
    state: State | None
    """The state before the last turn, or None to track from the first."""
    sources: list[tuple[_Utterance, _Utterance]]

    @property
    def characters(self) -> int:
        return sum(len(system) + len(user) for system, user in self.turns)

    def answer(self, prediction: Prediction) -> dict[str, Any]:
        """The last turn's prediction as JSON, with evidence that points into the original messages."""
        changes = [
            {
                "slot": change.slot,
                "value": change.value,
                "previous": change.previous,
                "confidence": round(change.confidence, 4),
                "evidence": change.evidence and self._locate(change.evidence),
            }
            for change in prediction.changes
        ]
        return {"state": dict(prediction.state), "changes": changes}

    def _locate(self, evidence: Evidence) -> dict[str, int] | None:
        """Words that run on into a joined message are cut at the end of the first."""
        start, end = evidence.start, evidence.end
        for index, text in self.sources[evidence.turn][evidence.speaker == "user"]:
            if start < len(text):
                return {"message": index, "start": max(start, 0), "end": min(end, len(text))}
            start, end = start - len(text) - 1, end - len(text) - 1
        return None


def read_chat(messages: object, state: object, schema: Schema) -> Chat:
    """Check a request and pair its messages into turns. Raises FieldError."""
    try:
        log = _LOG.validate_python({"messages": messages, "state": state})
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
        raise FieldError(".".join(map(str, problem["loc"])), problem["msg"]) from None
    sources = _pair(log["messages"])
    turns = [(_join(system), _join(user)) for system, user in sources]
    return Chat(turns, None if log["state"] is None else _read_state(log["state"], schema), sources)


def _pair(messages: list[Message]) -> list[tuple[_Utterance, _Utterance]]:
    turns: list[tuple[_Utterance, _Utterance]] = []
    speaker = None
    for index, message in enumerate(messages):
        role = message["role"]
        if role not in _SPEAKERS or (text := _words(message, index)) is None:
            continue
        if not turns or (speaker, role) == ("user", "assistant"):
            turns.append(([], []))
        if text:
            turns[-1][role == "user"].append((index, text))
        speaker = role
    if speaker != "user":
        raise FieldError("messages", "The conversation must end with a message whose role is `user`")
    return turns


def _words(message: Message, index: int) -> str | None:
    """What a message says, or None if it only calls a tool or carries a tool's result."""
    parts, from_user = message.get("content"), message["role"] == "user"
    if parts is None:
        if from_user or "content" not in message:
            raise FieldError(f"messages.{index}.content", "Field required: give a string or a list of parts")
        return None
    texts = []
    for number, part in enumerate(parts):
        if part["type"] in _TEXT_PARTS:
            if "text" not in part:
                raise FieldError(f"messages.{index}.content.{number}.text", "Field required")
            texts.append(part["text"])
    if not texts and (not from_user or any(part["type"] == "tool_result" for part in parts)):
        return None
    words = " ".join(texts)
    calls = message.get("tool_calls") or message.get("function_call") or any(p["type"] == "tool_use" for p in parts)
    return None if calls and not from_user and not words.strip() else _whole_characters(words)


def _join(utterance: _Utterance) -> str:
    return " ".join([text for _, text in utterance])


def _whole_characters(text: str) -> str:
    """Half an emoji, left by a cut in UTF-16, cannot be tokenized. One character replaces it, so offsets hold."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _read_state(given: dict[str, Any], schema: Schema) -> State:
    state = {}
    for name, value in given.items():
        if name not in schema.slots:
            name = _whole_characters(name[:100])
            close = get_close_matches(name, schema.slots, 1)
            fix = f"Did you mean {close[0]!r}?" if close else f"Its slots are: {', '.join(schema.slots)}"
            raise FieldError(f"state.{name}", f"The model has no slot {name!r}. {fix}")
        if value is not None and (isinstance(value, bool) or not isinstance(value, str | int)):
            raise FieldError(f"state.{name}", "Input should be a string, a whole number or null")
        if value is not None and (text := _whole_characters(str(value)).strip()):
            state[name] = _spell(text, name, schema.slots[name])
    return state


def _spell(text: str, name: str, slot: Slot) -> str:
    """The schema's spelling of an alias or a closed slot's value. Any other value stays as the caller wrote it."""
    folded = fold(text)
    if folded == DONTCARE:
        return DONTCARE
    for value, aliases in slot.aliases.items():
        if folded in map(fold, aliases):
            return value
    if not slot.closed:
        return text
    for value in slot.values:
        if folded == fold(value):
            return value
    allowed = ", ".join([*slot.values[:20], *["..."] * (len(slot.values) > 20), DONTCARE])
    raise FieldError(f"state.{name}", f"The slot is closed and has no value {text[:100]!r}. Use one of: {allowed}")
