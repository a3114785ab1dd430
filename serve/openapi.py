"""The API's description: the shapes of its bodies, and the OpenAPI document made of them."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field
from pydantic.json_schema import models_json_schema

from dst.chat import Message
from dst.schema import Schema
from serve.settings import Limits

MESSAGES = [
    {"role": "user", "content": "I need a hotel."},
    {"role": "assistant", "content": "Which area?"},
    {"role": "user", "content": "Make it the north."},
]
_REQUEST: Any = {"messages": MESSAGES, "state": {}}
_EVIDENCE = {"message": 2, "start": 12, "end": 17}
_CHANGE = {"slot": "hotel-area", "value": "north", "previous": None, "confidence": 0.99, "evidence": _EVIDENCE}
_ANSWER: Any = {"state": {"hotel-area": "north"}, "changes": [_CHANGE], "model": "multiwoz@3f9a1c"}
_ERROR: Any = {"error": {"field": "messages.0.role", "message": "Field required"}}


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class TrackRequest(_Body):
    model_config = ConfigDict(json_schema_extra={"examples": [_REQUEST]})

    messages: Annotated[list[Message], Field(min_length=1)]
    """The chat log, ending with the user."""
    state: dict[str, str | int | None] | None = None
    """The state before the last user turn. Given, only that turn is tracked; left out, the whole conversation is."""


class Evidence(_Body):
    """The code points `start:end` of a message's text. Text parts count as joined by one space."""

    message: int
    start: int
    end: int


class Change(_Body):
    slot: str
    value: str | None
    """Null when the slot was cleared."""
    previous: str | None
    confidence: Annotated[float, Field(ge=0, le=1)]
    evidence: Evidence | None
    """Null when no words state the value."""


class Answer(_Body):
    model_config = ConfigDict(json_schema_extra={"examples": [_ANSWER]})

    state: dict[str, str]
    """The whole state after the last user turn. An unset slot is absent; `dontcare` is a value."""
    changes: list[Change]
    """What that turn changed."""
    model: str


class Fault(_Body):
    field: str | None
    """The part of the request that is at fault, if one is."""
    message: str


class Error(_Body):
    model_config = ConfigDict(json_schema_extra={"examples": [_ERROR]})

    error: Fault


class BatchRequest(_Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"requests": [_REQUEST]}]})

    requests: list[TrackRequest]


class BatchAnswer(_Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"results": [_ANSWER, _ERROR]}]})

    results: list[Answer | Error]
    """One for each request, in order."""


class ModelInfo(_Body):
    model: str
    tracker: str
    encoder: str
    scores: dict[str, float]
    """Scores on the dev set."""
    slot_schema: Schema = Field(alias="schema")
    limits: Limits


_FAULTS = {
    400: "The body is not JSON.",
    408: "The body did not arrive in time.",
    413: "The body is too large.",
    422: "A field is wrong or past its limit.",
    429: "The server is overloaded. Retry-After says when to try again.",
}
_REFERENCE = "#/components/schemas/{model}"


def _content(body: type[BaseModel]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": {"$ref": _REFERENCE.format(model=body.__name__)}}}}


def document(limits: Limits, keyed: bool) -> dict[str, Any]:
    def operation(
        name: str,
        summary: str,
        faults: dict[int, str],
        answer: type[BaseModel] | None = None,
        request: type[BaseModel] | None = None,
        guarded: bool = True,
    ) -> dict[str, Any]:
        faults = faults | ({401: "The API key is missing or wrong."} if keyed and guarded else {})
        responses = {"200": {"description": "Success.", **(_content(answer) if answer else {})}}
        responses |= {str(status): {"description": text, **_content(Error)} for status, text in faults.items()}
        security: list[dict[str, list[str]]] = [{"key": []}] if keyed and guarded else []
        body = {"requestBody": {"required": True, **_content(request)}} if request else {}
        return {"operationId": name, "summary": summary, "security": security, "responses": responses, **body}

    bodies = (TrackRequest, Answer, BatchRequest, BatchAnswer, ModelInfo, Error)
    schemas = models_json_schema([(body, "validation") for body in bodies], ref_template=_REFERENCE)[1]["$defs"]
    schemas["TrackRequest"]["properties"]["messages"]["maxItems"] = limits.messages
    schemas["BatchRequest"]["properties"]["requests"]["maxItems"] = limits.batch
    paths = {
        "/v1/track": {"post": operation("track", "Track one conversation", _FAULTS, Answer, TrackRequest)},
        "/v1/track/batch": {"post": operation("track_batch", "Track several", _FAULTS, BatchAnswer, BatchRequest)},
        "/v1/model": {"get": operation("model", "The model's schema, scores and limits", {}, ModelInfo)},
        "/metrics": {"get": operation("metrics", "One replica's Prometheus metrics", {})},
        "/healthz": {"get": operation("alive", "Liveness", {}, guarded=False)},
        "/readyz": {"get": operation("ready", "Readiness", {503: "The model is not warm yet."}, guarded=False)},
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "dst", "version": "1", "summary": "Says what the user of a conversation wants so far."},
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
    }
