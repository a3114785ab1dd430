"""What a server is told: its model, its share of the machine, how it scales and what it refuses."""

import os
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from dst import storage
from dst.documents import parse_document
from dst.errors import DstError, explain

KEY_VARIABLE = "DST_API_KEY"
UPLOAD_TIMEOUT_S = 30


def api_key() -> str | None:
    """The key comes from the environment, since Ray's dashboard shows an application's arguments."""
    return os.environ.get(KEY_VARIABLE, "").strip() or None


class Limits(BaseModel):
    """Bounds on the cost of one request. Those on `messages` and `characters` count over a whole batch."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    body_bytes: int = Field(2 << 20, ge=1)
    """The size of the request's body."""
    batch: int = Field(64, ge=1)
    """Conversations in a batch."""
    messages: int = Field(2_000, ge=1)
    """Messages of any role."""
    characters: int = Field(200_000, ge=1)
    """Characters that the user and the assistant said."""
    message_characters: int = Field(10_000, ge=1)
    """Characters in one message of the user or the assistant."""
    value_characters: int = Field(1_000, ge=1)
    """Characters in one value of `state`."""


class ServeSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    model: str
    """A model folder, local or `s3://`."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """`auto` takes a GPU if the replica has one."""
    threads: int = Field(1, ge=1)
    """The cores that each replica reserves and uses."""
    gpus: float | None = Field(None, ge=0, le=1)
    """The share of a GPU that each replica reserves. Left out, it is 1 on `cuda` and otherwise 0."""
    no_auth: bool = False
    """Serve even though DST_API_KEY is unset."""

    min_replicas: int = Field(1, ge=1)
    """The fewest replicas."""
    max_replicas: int = Field(4, ge=1)
    """The most replicas."""
    target_ongoing_requests: float = Field(4, gt=0)
    """Replicas are added when each has more requests than this in hand, on average."""
    upscale_delay_s: float = Field(5, ge=0)
    """How long the load must stay high before a replica is added."""
    downscale_delay_s: float = Field(300, ge=0)
    """How long the load must stay low before a replica is removed."""

    max_batch: int = Field(32, ge=1)
    """The most conversations from separate requests that share a call to the model."""
    max_queue: int = Field(64, ge=1)
    """The most requests that wait at a replica."""
    max_wait_s: float = Field(5, gt=0)
    """The longest that a request waits for the model."""
    limits: Limits = Limits()

    @model_validator(mode="after")
    def _can_scale(self) -> Self:
        if self.min_replicas > self.max_replicas:
            raise ValueError(f"min_replicas is {self.min_replicas}, so max_replicas must be at least that")
        if self.target_ongoing_requests >= self.max_queue and self.min_replicas < self.max_replicas:
            raise ValueError("target_ongoing_requests must be below max_queue, or no replica is ever added")
        return self


def read_options(path: str) -> dict[str, Any]:
    """The settings in a YAML file: any but `model`, which the command names."""
    options = parse_document(storage.read_bytes(path), path) or {}
    if not isinstance(options, dict) or "model" in options:
        raise DstError(f"{path} should hold settings other than `model`, as in `max_replicas: 2`.")
    try:
        settings = ServeSettings.model_validate({"model": "", "max_replicas": options.get("min_replicas", 1)} | options)
    except ValidationError as error:
        raise explain(error, path) from None
    return settings.model_dump(include=set(options))
