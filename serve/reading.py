"""From a request's bytes to chats, within the limits. Each limit is checked before the work that it bounds."""

import asyncio
import json
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from dst.chat import Chat, read_chat
from dst.errors import FieldError
from dst.schema import Schema
from serve.settings import UPLOAD_TIMEOUT_S, Limits


async def read_json(request: Request, limits: Limits) -> Any:
    def check(size: int) -> None:
        if size > limits.body_bytes:
            raise HTTPException(413, f"The body is over {limits.body_bytes} bytes. Leave out images and tool results.")

    check(int(request.headers.get("content-length", 0)))
    body = bytearray()
    try:
        async with asyncio.timeout(UPLOAD_TIMEOUT_S):
            async for chunk in request.stream():
                body += chunk
                check(len(body))
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, f"The body did not arrive within {UPLOAD_TIMEOUT_S} seconds.") from None
    try:
        return json.loads(body)
    except (ValueError, RecursionError) as error:
        raise HTTPException(400, f"The body is not JSON in UTF-8: {error}") from None


def read_track(body: Any, schema: Schema, limits: Limits) -> Chat:
    _check_keys(body, "messages", "state")
    _within(limits.messages, _count_messages(body), "messages", "messages", "Send the latest ones with `state`")
    chat = read_chat(body["messages"], body.get("state"), schema)
    _within(limits.characters, chat.characters, "characters", "messages", "Send the latest messages with `state`")
    if chat.characters > limits.message_characters:
        for index, text in (message for turn in chat.sources for utterance in turn for message in utterance):
            _within(limits.message_characters, len(text), "characters", f"messages.{index}.content", "Shorten it")
    for slot, value in (chat.state or {}).items():
        _within(limits.value_characters, len(value), "characters", f"state.{slot}", "Shorten it")
    return chat


def read_batch(body: Any, schema: Schema, limits: Limits) -> list[Chat | FieldError]:
    """A chat for each good request and an error for each bad one. Only a fault of the batch itself is raised."""
    _check_keys(body, "requests")
    if not isinstance(requests := body["requests"], list):
        raise FieldError("requests", "Input should be a valid list")
    _within(limits.batch, len(requests), "conversations", "requests", "Split the batch")
    # A conversation that is too long by itself is refused alone, unread.
    messages = sum(count for count in map(_count_messages, requests) if count <= limits.messages)
    _within(limits.messages, messages, "messages", "requests", "Split the batch")
    items: list[Chat | FieldError] = []
    for index, request in enumerate(requests):
        try:
            items.append(read_track(request, schema, limits))
        except FieldError as error:
            field = f"requests.{index}.{error.field}" if isinstance(request, dict) else f"requests.{index}"
            items.append(FieldError(field, error.problem))
    characters = sum(item.characters for item in items if isinstance(item, Chat))
    _within(limits.characters, characters, "characters", "requests", "Split the batch")
    return items


def _check_keys(body: Any, required: str, *optional: str) -> None:
    if not isinstance(body, dict):
        raise FieldError("body", f"Input should be an object with the key `{required}`")
    for key in body:
        if key != required and key not in optional:
            raise FieldError(key[:100], f"Unknown key. The keys are: {', '.join([required, *optional])}")
    if required not in body:
        raise FieldError(required, "Field required")


def _count_messages(request: Any) -> int:
    messages = request.get("messages") if isinstance(request, dict) else None
    return len(messages) if isinstance(messages, list) else 0


def _within(limit: int, count: int, unit: str, field: str, fix: str) -> None:
    if count > limit:
        raise FieldError(field, f"There are {count} {unit}, and the limit is {limit}. {fix}.")
