"""Many callers at once. The client speaks bare HTTP, because it shares its cores with the server."""

import asyncio
import json
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from urllib.parse import urlsplit

import httptools
import numpy as np
import psutil
import uvloop

from benchmarks.serving.conversations import Conversations, replay

OVERLOAD = 5
MOST_CONNECTIONS = 900
TIMEOUT_S = 60


class Client:
    def __init__(self, url: str) -> None:
        self.where = urlsplit(url)
        self.idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []

    async def post(self, body: bytes) -> int:
        where = self.where
        reader, writer = self.idle.pop() if self.idle else await asyncio.open_connection(where.hostname, where.port)
        writer.write(b"POST /v1/track HTTP/1.1\r\nHost: dst\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body))
        answer = _Answer()
        parser = httptools.HttpResponseParser(answer)
        async with asyncio.timeout(TIMEOUT_S):
            while not answer.complete:
                if not (data := await reader.read(1 << 16)):
                    raise ConnectionError("The server closed the connection.")
                parser.feed_data(data)
        self.idle.append((reader, writer))
        return parser.get_status_code()

    async def flood(self, bodies: Iterator[bytes], callers: int, seconds: float = 3600) -> Counter[int]:
        """Each caller sends its next request when it has its answer. Counts the statuses."""
        statuses: Counter[int] = Counter()
        deadline = time.perf_counter() + seconds

        async def call() -> None:
            while time.perf_counter() < deadline and (body := next(bodies, None)):
                status = await self.post(body)
                statuses[status] += 1

        await asyncio.gather(*(call() for _ in range(callers)))
        return statuses


class _Answer:
    complete = False

    def on_message_complete(self) -> None:
        self.complete = True


def _bodies(conversations: Conversations, abreast: int = 100) -> Iterator[bytes]:
    """The turns of many live conversations, in rotation, so that one's requests do not overtake each other."""
    short = conversations.short()
    lanes = [(each for turns in short for each in replay(turns)) for _ in range(abreast)]
    while True:
        yield from (json.dumps(next(lane)).encode() for lane in lanes)


def overload(url: str, conversations: Conversations, seconds: float) -> None:
    """Find the capacity, then send five times that on a fixed schedule, whatever the server answers."""

    async def main() -> None:
        client, source = Client(url), _bodies(conversations)
        await client.flood(source, 16, 2 * seconds)  # Until the conversations are at all depths.
        started = time.perf_counter()
        capacity = (await client.flood(source, 16, 4 * seconds))[200] / (time.perf_counter() - started)
        rate, duration = OVERLOAD * capacity, 10 * seconds
        bodies, times = list(islice(source, int(rate * duration))), defaultdict(list)
        sending: set[asyncio.Task[None]] = set()

        async def send(body: bytes, due: float) -> None:
            # Counted from when it was due, so that a late client does not flatter the server.
            status = await client.post(body)
            times[status, 1 + (due - started > duration / 2)].append(time.perf_counter() - due)

        started = time.perf_counter()
        async with asyncio.TaskGroup() as group:
            for number, body in enumerate(bodies):
                if (early := (due := started + number / rate) - time.perf_counter()) > 0:
                    await asyncio.sleep(max(early, 0.001))
                if len(sending) < MOST_CONNECTIONS:
                    sending.add(task := group.create_task(send(body, due)))
                    task.add_done_callback(sending.discard)
        unsent = len(bodies) - sum(map(len, times.values()))
        print(f"  Capacity {capacity:.0f} requests/s. {rate:.0f} a second for {duration:.0f} s ({unsent} not sent):")
        for (status, half), taken in sorted(times.items()):
            p50, p99, most = 1000 * np.percentile(taken, [50, 99, 100])
            print(
                f"    {status}, half {half}: {len(taken):6} requests, median {p50:.0f}, p99 {p99:.0f}, most {most:.0f}"
            )

    uvloop.run(main())


def memory(url: str, conversations: Conversations, requests: int, readings: int = 10) -> None:
    """Every request holds a turn that is new, so the caches fill and then turn over."""

    def resident() -> str:
        sizes = [(each.name(), each.memory_info().rss) for each in psutil.Process().children(recursive=True)]
        replicas = sum(size for name, size in sizes if name.startswith("ray::ServeRep"))
        return f"replica {replicas >> 20} MiB, all of Ray {sum(size for _, size in sizes) >> 20} MiB"

    async def main() -> None:
        client, source, statuses = Client(url), _bodies(conversations), Counter[int]()
        print(f"  Resident memory at the start: {resident()}")
        for _ in range(readings):
            statuses += await client.flood(islice(source, requests // readings), 8)
            print(f"    after {statuses.total():6} requests ({statuses[200]} answered): {resident()}", flush=True)

    uvloop.run(main())
