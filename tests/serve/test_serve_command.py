"""`dst serve` as a user runs it, on real Ray Serve."""

import ipaddress
import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
import pytest

from dst import DstError
from serve.local import serving
from serve.settings import KEY_VARIABLE, read_options
from tests.fixtures.s3 import wait_until
from tests.serve.chats import HOTEL, renamed_copy


def is_loopback(host):
    address = ipaddress.ip_address(host)
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def test_it_serves_on_loopback_alone_swaps_and_leaves_nothing(toy_model, model, tmp_path):
    link, config, errors = tmp_path / "current", tmp_path / "serve.yaml", tmp_path / "errors"
    link.symlink_to(toy_model)
    config.write_text("limits: {batch: 3}")
    command = [sys.executable, "-m", "dst", "serve", link, "--port", "0", "--threads", "1", "--config", config]
    env = os.environ | {KEY_VARIABLE: "sesame\n"}
    with errors.open("w") as stderr:
        server = psutil.Popen(command, env=env, stdout=subprocess.PIPE, stderr=stderr, text=True, process_group=0)
    try:
        url = re.search(r"http://\S+", next((line for line in server.stdout if "Serving at" in line), ""))
        assert url, errors.read_text()
        client = httpx.Client(base_url=url[0], headers={"Authorization": "Bearer sesame"}, timeout=120, trust_env=False)
        assert client.post("/v1/track", json={"messages": HOTEL}).json() == model.track(HOTEL)
        assert client.get("/v1/model").json()["limits"]["batch"] == 3
        assert client.get("/v1/model", headers={"Authorization": ""}).status_code == 401
        assert client.post("/v1/track", content=b" " * (3 << 20)).status_code == 413
        assert "Track" in client.get("/").text

        processes = [server, *server.children(recursive=True)]
        sockets, files = set(), {errors}
        for process in processes:
            with suppress(psutil.Error):  # Ray's idle workers come and go.
                sockets |= {each.laddr for each in process.net_connections()}
                files |= {Path(each.path) for each in process.open_files()}
        assert client.base_url.port in {port for _, port in sockets}
        assert [(host, port) for host, port in sockets if not is_loopback(host)] == []
        logs = [file for file in files if file.suffix in (".log", ".out", ".err") or file == errors]
        assert any("replica" in file.name for file in logs)
        assert not any(b"hotel in the north" in file.read_bytes() for file in logs if file.exists())

        link.unlink()
        server.send_signal(signal.SIGUSR1)
        wait_until(lambda: "not swapped" in errors.read_text())
        link.symlink_to(renamed_copy(toy_model, tmp_path, "second"))
        server.send_signal(signal.SIGUSR1)
        wait_until(lambda: client.get("/v1/model").json()["model"].startswith("second@"))
        assert any("again" in line for line in server.stdout)
        processes += server.children(recursive=True)
    finally:
        os.killpg(server.pid, signal.SIGINT)  # As Ctrl-C does.
        status = server.wait(120)
    assert status == 0 and "Traceback" not in errors.read_text()
    wait_until(lambda: not any(each.is_running() and each.status() != "zombie" for each in processes), 60)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"host": "0.0.0.0"}, "Set DST_API_KEY, or pass --no-auth"),
        ({"model": "nowhere"}, "nowhere does not exist"),
        ({"min_replicas": 3, "max_replicas": 2}, "max_replicas must be at least"),
        ({"device": "tpu"}, "device"),
    ],
)
def test_a_mistake_is_named_before_ray_starts(toy_model, monkeypatch, options, message):
    monkeypatch.setenv(KEY_VARIABLE, " ")
    monkeypatch.setattr("serve.local.ray_cluster", None)
    with pytest.raises(DstError, match=message), serving(**{"model": toy_model} | options):
        pass


def test_a_taken_port_is_refused(toy_model):
    taken = socket.create_server(("127.0.0.1", 0), reuse_port=True)
    with taken, pytest.raises(DstError, match="another port"), serving(toy_model, port=taken.getsockname()[1]):
        pass


@pytest.mark.parametrize(
    "text", ["max_replica: 2", "model: other", "- 1", "a: [", "limits: {batch: 0}", "1: 2", "threads: 1\nthreads: 2"]
)
def test_a_bad_settings_file_is_named(tmp_path, text):
    (file := tmp_path / "serve.yaml").write_text(text)
    with pytest.raises(DstError, match=r"serve\.yaml"):
        read_options(str(file))
