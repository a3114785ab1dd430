"""The HTTP API over one loaded model, as an ASGI application that knows nothing of Ray."""

import hmac
import json
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from importlib.resources import files
from typing import Any

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from dst.chat import Chat, read_chat
from dst.model import Model
from serve import openapi
from serve.batcher import Batcher
from serve.errors import describe
from serve.metrics import Metrics
from serve.reading import read_batch, read_json, read_track
from serve.settings import ServeSettings

Endpoint = Callable[[Request], Awaitable[Response]]

PAGE = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
}
PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'",
    "X-Content-Type-Options": "nosniff",
}


class Api:
    def __init__(self, model: Model, settings: ServeSettings, key: str | None = None, replica: str = "") -> None:
        self.model, self.limits, self._key = model, settings.limits, key
        self.batcher = Batcher(self._call_model, settings)
        self.metrics = Metrics(model, replica, lambda: self.batcher.waiting)
        self.warm = False
        routes = [
            self._guarded("POST", "/v1/track", self.track),
            self._guarded("POST", "/v1/track/batch", self.track_batch),
            self._guarded("GET", "/v1/model", self.describe_model),
            self._guarded("GET", "/metrics", self.report_metrics),
            Route("/healthz", _constant(_json({"status": "alive"}))),
            Route("/readyz", self.ready),
            Route("/openapi.json", _constant(_json(openapi.document(settings.limits, keyed=bool(key))))),
            *(Route(path, _constant(_page_file(*file))) for path, file in PAGE.items()),
        ]
        self.app = Starlette(routes=routes, lifespan=self._lifespan, exception_handlers={HTTPException: _refuse})
        self.app.router.redirect_slashes = False

    async def track(self, request: Request) -> Response:
        self.batcher.check_room()  # Before the body is read, so that a refusal costs little.
        chat = read_track(await read_json(request, self.limits), self.model.schema, self.limits)
        [outcome] = await self.batcher.submit([chat])
        if isinstance(outcome, Exception):
            raise outcome
        return _json(outcome)

    async def track_batch(self, request: Request) -> Response:
        self.batcher.check_room()
        items = read_batch(await read_json(request, self.limits), self.model.schema, self.limits)
        tracked = iter(await self.batcher.submit([item for item in items if isinstance(item, Chat)]))
        outcomes = [next(tracked) if isinstance(item, Chat) else item for item in items]
        return _json({"results": [describe(each)[1] if isinstance(each, Exception) else each for each in outcomes]})

    async def describe_model(self, request: Request) -> Response:
        about = self.model.manifest.model_dump(include={"tracker", "encoder", "scores"})
        schema = self.model.schema.model_dump(mode="json")
        return _json({"model": self.model.id, **about, "schema": schema, "limits": self.limits.model_dump()})

    async def report_metrics(self, request: Request) -> Response:
        return Response(generate_latest(self.metrics), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    async def ready(self, request: Request) -> Response:
        if not self.warm:
            raise HTTPException(503, "The model is not warm yet.")
        return _json({"status": "ready"})

    def _call_model(self, chats: Sequence[Chat]) -> list[dict[str, Any]]:
        if self.warm:
            self.metrics.batch_size.observe(len(chats))
        return self.model.track_chats(chats)

    @asynccontextmanager
    async def _lifespan(self, app: Starlette) -> AsyncIterator[None]:
        """A model's first calls are slow. Ray sends a replica nothing until they are over."""
        for length in (1, 3):
            [outcome] = await self.batcher.submit([read_chat(openapi.MESSAGES[:length], None, self.model.schema)])
            if isinstance(outcome, Exception):
                raise outcome
        self.warm = True
        yield
        self.batcher.close()

    def _guarded(self, method: str, path: str, endpoint: Endpoint) -> Route:
        """A route that checks the key, answers every fault in the one shape, and is measured."""

        async def guarded(request: Request) -> Response:
            started = time.perf_counter()
            try:
                self._check_key(request)
                response = await endpoint(request)
                self.metrics.latency.labels(path).observe(time.perf_counter() - started)
            except Exception as error:
                response = await _refuse(request, error)
            self.metrics.requests.labels(path, response.status_code).inc()
            return response

        return Route(path, guarded, methods=[method])

    def _check_key(self, request: Request) -> None:
        if self._key:
            scheme, _, key = request.headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(key.strip().encode("latin-1"), self._key.encode()):
                message = "Send the server's API key as `Authorization: Bearer KEY`."
                raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


def _json(content: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    # Escaping all but ASCII lets an error quote a key that is not valid Unicode.
    return Response(json.dumps(content), status, headers, "application/json")


async def _refuse(request: Request, error: Exception) -> Response:
    status, body = describe(error)
    return _json(body, status, error.headers if isinstance(error, HTTPException) else None)


def _page_file(name: str, media_type: str) -> Response:
    return Response((files("serve") / "page" / name).read_bytes(), headers=PAGE_HEADERS, media_type=media_type)


def _constant(response: Response) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        # A copy, since Ray adds each request's id to the headers that it is handed.
        return Response(response.body, headers=response.headers)

    return endpoint
