"""A bounded queue before the model. A lone request runs at once; those that arrive meanwhile run together next."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from dst.chat import Chat
from serve.errors import Overloaded
from serve.settings import ServeSettings

Outcome = dict[str, Any] | Exception

BATCH_S = 0.1
"""Batches are kept to about this long, so that a slow model does not make the first request wait for the last."""


@dataclass(eq=False, slots=True)
class _Job:
    chats: Sequence[Chat]
    outcomes: asyncio.Future[list[Outcome]]


class Batcher:
    def __init__(self, track: Callable[[Sequence[Chat]], list[dict[str, Any]]], settings: ServeSettings) -> None:
        self._track, self._settings = track, settings
        self._thread = ThreadPoolExecutor(1, "model")
        self._queue: deque[_Job] = deque()
        self._busy = False
        self._seconds_per_chat = 1e-6
        """The pace of the last batch."""

    @property
    def waiting(self) -> int:
        return len(self._queue)

    def check_room(self) -> None:
        """Raise Overloaded if another request would wait too long."""
        if len(self._queue) >= self._settings.max_queue:
            raise Overloaded
        if sum(len(job.chats) for job in self._queue) * self._seconds_per_chat > self._settings.max_wait_s:
            raise Overloaded

    async def submit(self, chats: Sequence[Chat]) -> list[Outcome]:
        """An answer or an exception for each chat. A job that is cancelled while it waits never runs."""
        if not chats:
            return []
        self.check_room()
        loop = asyncio.get_running_loop()
        job = _Job(chats, loop.create_future())
        self._queue.append(job)
        self._start_batch()
        deadline = loop.call_later(self._settings.max_wait_s, self._drop, job)
        try:
            return await job.outcomes
        finally:
            deadline.cancel()
            self._drop(job)

    def close(self) -> None:
        self._thread.shutdown(wait=False)

    def _drop(self, job: _Job) -> None:
        if job in self._queue:
            self._queue.remove(job)
            if not job.outcomes.done():
                job.outcomes.set_exception(Overloaded())

    def _start_batch(self) -> None:
        if self._busy or not self._queue:
            return
        room = min(self._settings.max_batch, BATCH_S / self._seconds_per_chat)
        jobs = [self._queue.popleft()]
        chats = list(jobs[0].chats)
        while self._queue and len(chats) + len(self._queue[0].chats) <= room:
            jobs.append(self._queue.popleft())
            chats += jobs[-1].chats
        self._busy = True
        self._thread.submit(self._run_batch, asyncio.get_running_loop(), jobs, chats)

    def _run_batch(self, loop: asyncio.AbstractEventLoop, jobs: list[_Job], chats: list[Chat]) -> None:
        started = time.perf_counter()
        outcomes = self._outcomes(chats)
        self._seconds_per_chat = max((time.perf_counter() - started) / len(chats), 1e-6)
        loop.call_soon_threadsafe(self._finish_batch, jobs, outcomes)

    def _outcomes(self, chats: list[Chat]) -> list[Outcome]:
        try:
            return list(self._track(chats))
        except BaseException as error:  # A panic in a Rust library is no Exception, and must not stop the queue.
            if len(chats) > 1:
                # Trying each alone keeps one chat's failure from its batch mates.
                return [self._outcomes([chat])[0] for chat in chats]
            return [error if isinstance(error, Exception) else RuntimeError().with_traceback(error.__traceback__)]

    def _finish_batch(self, jobs: list[_Job], outcomes: list[Outcome]) -> None:
        self._busy = False
        start = 0
        for job in jobs:
            if not job.outcomes.done():
                job.outcomes.set_result(outcomes[start : start + len(job.chats)])
            start += len(job.chats)
        self._start_batch()
