"""A job on two nodes, and the same run with its worker, driver and S3 server killed. Everything is on S3."""

import os
import re
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import torch
from safetensors.torch import load

import dst
from dst import storage
from dst.training import checkpoints
from ray_jobs.cluster import end, private_environment, private_processes
from tests.fixtures.runs import flags, is_alive, output_of, start, toy_inputs, workers_of
from tests.fixtures.s3 import free_port, wait_until

pytestmark = pytest.mark.slow

SETTINGS = {"workers": 2, "gpus_per_worker": 0, "threads": 1, "zero_stage": 2, "epochs": 12, "patience": 99}
SETTINGS |= {"batch_size": 4, "width": 32, "dropout": 0.1, "learning_rate": 3e-3, "int8": False, "keep_checkpoints": 1}
LAST = "checkpoints/train-000000120.checkpoint"

TWO_NODES = """
import sys
from ray.cluster_utils import Cluster

cluster, ports = Cluster(), iter(map(int, sys.argv[1:]))
head = {"include_dashboard": True, "dashboard_port": next(ports)}
cluster.add_node(num_cpus=1, dashboard_agent_listen_port=next(ports), **head)
cluster.add_node(num_cpus=1, dashboard_agent_listen_port=next(ports))
print("ready", flush=True)
sys.stdin.read()
"""


@pytest.fixture(scope="module")
def bucket(s3_server):
    return s3_server.new_bucket()


@pytest.fixture(scope="module")
def arguments(bucket, tiny_encoder):
    return flags(toy_inputs(bucket, tiny_encoder) | SETTINGS)


@pytest.fixture(scope="module")
def unbroken(bucket, arguments):
    """The output of `ray job submit`, on a cluster whose nodes have one core each: a worker on either."""
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as home:
        variables = os.environ | private_environment(Path(home)) | {"RAY_AUTH_MODE": "token", "RAY_TMPDIR": home}
        variables["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{variables['PATH']}"
        ports = [str(free_port()) for _ in range(3)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "env": variables}
        with subprocess.Popen([sys.executable, "-c", TWO_NODES, *ports], **pipes) as cluster:
            try:
                assert "ready\n" in cluster.stdout
                submit = ["ray", "job", "submit", "--address", f"http://127.0.0.1:{ports[0]}", "--working-dir", "."]
                job = ["python", "-m", "ray_jobs.train", *arguments, "--out", f"{bucket}/unbroken"]
                root = Path(__file__).parents[2]
                return output_of(subprocess.Popen([*submit, "--", *job], cwd=root, stderr=subprocess.STDOUT, **pipes))
            finally:
                end(private_processes(Path(home)))


def test_a_job_on_two_nodes_gives_a_model(bucket, unbroken):
    assert "2 worker(s)" in unbroken
    assert "Epoch 12/12" in unbroken
    assert dst.load(f"{bucket}/unbroken/model").manifest.scores["dev_jga"] > 0


class Relay(socketserver.ThreadingTCPServer):
    """Stands before the S3 server, so that each fault falls at an exact point of the run."""

    daemon_threads = True
    IN_CHECKPOINT = rb"PUT \S+/checkpoints/"
    """Strikes when a part of the checkpoint has been sent."""
    IN_MID_RUN = rb"DELETE \S+/checkpoints/"
    """The newest checkpoint is whole, the one before is being removed, and training has gone on."""

    def __init__(self, port, faults, ready):
        super().__init__(("127.0.0.1", 0), None)
        self.port, self.faults, self.ready = port, faults, ready
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def finish_request(self, client, address):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)) as server:
            threading.Thread(target=self.answer, args=(server, client), daemon=True).start()
            request, sent = b"", 0
            while data := client.recv(2**14):
                if re.match(rb"[A-Z]+ /\S* HTTP/1", data):
                    request, sent = data, 0
                sent += len(data)
                if self.faults and self.reached(self.faults[0][0], request, sent):
                    self.faults.pop(0)[1]()
                    break
                server.sendall(data)
            server.shutdown(socket.SHUT_RDWR)

    def reached(self, point, request, sent):
        return re.match(point, request) and (point == self.IN_MID_RUN or sent > 2**16) and self.ready()

    def answer(self, server, client):
        with suppress(OSError):
            while data := server.recv(2**16):
                client.sendall(data)
        with suppress(OSError):
            client.shutdown(socket.SHUT_RDWR)


def test_a_run_that_suffers_every_fault_ends_with_the_weights_of_an_unbroken_one(
    s3_server, bucket, arguments, unbroken
):
    if not s3_server.minio:
        pytest.skip("MinIO is not installed, and moto forgets its files when it is stopped")
    drivers, orphans, outages = [], [], []

    def recovered():
        """A process that outlived the last fault must not use up the next."""
        return drivers[-1].poll() is None and len(workers_of(drivers[-1])) == 2

    def kill_workers(count):
        end(set(workers_of(drivers[-1])[:count]))

    def kill_driver():
        orphans.extend(psutil.Process(drivers[-1].pid).children(recursive=True))
        drivers[-1].kill()
        drivers[-1].wait()

    def stop_minio():
        s3_server.stop()
        outages.append(threading.Timer(20, s3_server.start))
        outages[-1].start()

    faults = [
        (Relay.IN_MID_RUN, lambda: kill_workers(1)),
        (Relay.IN_CHECKPOINT, lambda: kill_workers(2)),  # Both, so that the one that is writing is among them.
        (Relay.IN_MID_RUN, stop_minio),
        (Relay.IN_MID_RUN, kill_driver),
        (Relay.IN_CHECKPOINT, kill_driver),
        (Relay.IN_CHECKPOINT, stop_minio),
    ]
    with Relay(s3_server.port, faults, recovered) as relay:
        try:
            for status in (-9, -9, 0):
                endpoint = f"http://127.0.0.1:{relay.server_address[1]}"
                drivers.append(
                    start("dst", "train", *arguments, "--out", f"{bucket}/broken", AWS_ENDPOINT_URL=endpoint)
                )
                output = output_of(drivers[-1], status)
                wait_until(lambda: not any(map(is_alive, orphans)))
        finally:
            relay.shutdown()
            for outage in outages:
                outage.join()
    assert faults == []
    assert "Resuming the train stage" in output
    torch.testing.assert_close(tensors_of(f"{bucket}/broken"), tensors_of(f"{bucket}/unbroken"), rtol=0, atol=0)
    assert len(storage.files(f"{bucket}/broken/checkpoints")) == 1


def tensors_of(run):
    model = load(storage.read_bytes(f"{run}/model/weights.safetensors"))
    return checkpoints.read(f"{run}/{LAST}").tensors | {"model": model}
