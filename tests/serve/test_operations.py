"""Scaling, swapping, a crash and overload, under load on one real cluster."""

import http.client
import json
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import httpx
import psutil
import pytest

from serve.haproxy import free_ports
from serve.local import APPLICATION, serving, swap
from tests.fixtures.models import toy_dialogues
from tests.fixtures.s3 import wait_until
from tests.serve.chats import log, messages_of, renamed_copy

pytestmark = pytest.mark.slow

OPTIONS = {
    "max_replicas": 2,
    "threads": 1,
    "target_ongoing_requests": 2,
    "upscale_delay_s": 0,
    "downscale_delay_s": 2,
    "max_queue": 8,
    "max_wait_s": 300,
}
MOST_REQUESTS = 20_000


class Server:
    def __init__(self, url, metrics_port, model):
        self.address, self.metrics_port = url.removeprefix("http://"), metrics_port
        requests = [{"messages": messages_of(each.turns)} for each in toy_dialogues(32, seed=3)]
        self.requests = [(request, model.track(**request)) for request in requests]

    def connect(self):
        return closing(http.client.HTTPConnection(self.address, timeout=300))

    @contextmanager
    def load(self, clients, batch, pause=0.0):
        """Send for the length of the block. Counts right answers by their model's name, and anything else as itself."""
        seen, stop, lock = Counter(), threading.Event(), threading.Lock()

        def send(first):
            with self.connect() as connection:
                for number in range(first, MOST_REQUESTS, clients):
                    requests, answers = zip(*(self.requests * 2)[number % 32 :][:batch], strict=True)
                    outcome = judge(connection, requests, answers)
                    with lock:
                        seen[outcome] += 1
                    if stop.wait(pause):
                        return

        with ThreadPoolExecutor(clients) as pool:
            senders = [pool.submit(send, first) for first in range(clients)]
            try:
                wait_until(lambda: seen)
                yield seen
            finally:
                stop.set()
        for sender in senders:
            sender.result()


def post(connection, path, body):
    connection.request("POST", path, json.dumps(body).encode())
    response = connection.getresponse()
    return response, response.read()


def judge(connection, requests, answers):
    try:
        response, body = post(connection, "/v1/track/batch", {"requests": requests})
    except ConnectionError:
        connection.close()
        return "disconnected"
    if response.status != 200:
        return response.status
    results = json.loads(body)["results"]
    right = [result | {"model": ""} for result in results] == [answer | {"model": ""} for answer in answers]
    return results[0]["model"].partition("@")[0] if right else "wrong"


def replicas():
    """The process ids of the replicas, if none is starting or stopping."""
    from ray.serve.context import _get_global_client

    time.sleep(0.2)
    [deployment] = _get_global_client().get_serve_details()["applications"][APPLICATION]["deployments"].values()
    settled = all(each["state"] == "RUNNING" for each in deployment["replicas"])
    return [each["pid"] for each in deployment["replicas"]] if settled else []


@pytest.fixture(scope="module")
def cluster(toy_model, model):
    [metrics_port] = free_ports(1)
    with serving(toy_model, metrics_port=metrics_port, **OPTIONS) as url:
        yield Server(url, metrics_port, model)


def test_replicas_go_from_1_to_2_and_back_with_no_failure(cluster):
    with cluster.load(1, batch=1, pause=0.05) as trickle:
        assert len(wait_until(replicas)) == 1
        with cluster.load(6, batch=32) as flood:
            wait_until(lambda: len(replicas()) == 2)
            wait_until(lambda: len(replicas_answering(cluster)) == 2)
        wait_until(lambda: len(replicas()) == 1)
    assert trickle.keys() == flood.keys() == {"toy"}


def replicas_answering(cluster):
    with httpx.Client(base_url=f"http://{cluster.address}", timeout=300, trust_env=False) as client:
        return {client.get("/metrics").text.rpartition("replica=")[2].split('"')[1] for _ in range(4)}


def test_rays_exporter_has_the_metrics(cluster):
    def exported():
        time.sleep(1)
        return httpx.get(f"http://127.0.0.1:{cluster.metrics_port}/metrics", timeout=300, trust_env=False).text

    with cluster.load(1, batch=1, pause=0.5):
        names = ("requests_total", "request_seconds_bucket", "queue_length", "batch_size_sum", "cache_hits_total")
        wait_until(lambda: (text := exported()) and all(f"ray_dst_{name}{{" in text for name in names))


def test_a_killed_replica_is_replaced_and_no_answer_is_wrong(cluster):
    [victim] = wait_until(lambda: len(running := replicas()) == 1 and running)
    with cluster.load(2, batch=1, pause=0.05) as seen:
        psutil.Process(victim).kill()
        wait_until(lambda: (running := replicas()) and victim not in running)
        before = seen["toy"]
        wait_until(lambda: seen["toy"] > before + 10)
    # A client's one request in hand may be lost, if it was being answered at that moment.
    assert "wrong" not in seen and seen.total() - seen["toy"] <= 2


def test_overload_is_refused_and_the_rest_is_answered(cluster, model):
    clients = 48
    messages = log(*["a taxi at 12:00", "which area ?"] * 200, "a hotel in the north")
    together = threading.Barrier(clients)

    def send(number):
        # A first message of its own keeps the request from the cache of states.
        request = {"messages": [{"role": "assistant", "content": str(number)}, *messages]}
        with cluster.connect() as connection:
            together.wait(300)
            return request, *post(connection, "/v1/track", request)

    with ThreadPoolExecutor(clients) as pool:
        outcomes = list(pool.map(send, range(clients)))
    assert {response.status for _, response, _ in outcomes} == {200, 429}
    for request, response, body in outcomes:
        if response.status == 200:
            assert json.loads(body) == model.track(**request)
        else:
            assert response.getheader("Retry-After") == "1" and json.loads(body)["error"]["message"]


def test_a_model_is_swapped_with_no_failure(cluster, toy_model, tmp_path):
    with cluster.load(3, batch=1, pause=0.02) as seen:
        swap(renamed_copy(toy_model, tmp_path, "second"), **OPTIONS)
        wait_until(replicas)
        wait_until(lambda: seen["second"] > 10)
    assert seen.keys() == {"toy", "second"}
