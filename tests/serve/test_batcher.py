import asyncio
import threading

import pytest

from serve import batcher as batching
from serve.batcher import Batcher
from serve.errors import Overloaded
from serve.settings import ServeSettings


class HeldModel:
    """Echoes its chats, and stays busy with the first call until it is let go."""

    def __init__(self):
        self.calls, self.go = [], threading.Event()

    def __call__(self, chats):
        self.calls.append("".join(chats))
        assert self.go.wait(60)
        if "!" in chats:
            raise ValueError
        if "?" in chats:
            raise BaseException
        return list(chats)


def run(requests, meanwhile=None, **settings):
    """Submit each string's letters as one request while the model is held. Returns the outcomes and the calls."""

    async def main():
        model = HeldModel()
        batcher = Batcher(model, ServeSettings(model="", max_replicas=1, **{"max_wait_s": 600} | settings))
        tasks = [asyncio.create_task(batcher.submit(request)) for request in requests]
        await asyncio.sleep(0)
        assert batcher.waiting < len(requests), "the first request must not wait for company"
        if meanwhile:
            await meanwhile(tasks)
        model.go.set()
        outcomes = await asyncio.gather(*tasks, return_exceptions=True)
        assert batcher.waiting == 0
        return ["".join(map(str, each)) if isinstance(each, list) else type(each) for each in outcomes], model.calls

    return asyncio.run(main())


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    monkeypatch.setattr(batching, "BATCH_S", 1e6)


def test_requests_that_arrive_meanwhile_share_the_next_calls():
    requests = ["a", "b", "cd", "e", "fghij"]
    assert run(requests, max_batch=3) == (requests, ["a", "bcd", "e", "fghij"])


def test_a_slow_model_takes_one_request_at_a_time(monkeypatch):
    monkeypatch.setattr(batching, "BATCH_S", 1e-9)
    assert run("abc")[1] == ["a", "b", "c"]


def test_a_full_queue_refuses():
    assert run("abcd", max_queue=2) == (["a", "b", "c", Overloaded], ["a", "bc"])


def test_a_request_that_would_wait_too_long_is_refused_at_once():
    async def refused(tasks):
        assert tasks[2].done()

    assert run(["a", "b" * 2000, "c"], refused, max_wait_s=1e-3)[0][2] is Overloaded


def test_a_request_that_waited_too_long_never_runs():
    async def outwait(tasks):
        await asyncio.wait([tasks[1]])

    assert run("ab", outwait, max_wait_s=0.01) == (["a", Overloaded], ["a"])


def test_work_is_dropped_when_its_client_leaves():
    async def leave(tasks):
        for task in tasks[:2]:
            task.cancel()
        await asyncio.wait(tasks[:2])

    assert run("abc", leave) == ([asyncio.CancelledError, asyncio.CancelledError, "c"], ["a", "c"])


@pytest.mark.parametrize("failing", "!?")
def test_a_failure_spares_its_batch_mates(failing):
    outcomes, calls = run(f"ab{failing}c")
    assert (outcomes, calls[1]) == (["a", "b", "", "c"], f"b{failing}c")
