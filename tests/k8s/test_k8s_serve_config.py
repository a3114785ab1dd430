"""The RayService's Serve configuration and variables, on a local Ray in the operator's place."""

import shutil
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from dst import model_folder, storage
from ray_jobs.cluster import ray_cluster
from serve.haproxy import local_environment
from serve.local import PATIENT
from serve.settings import KEY_VARIABLE
from tests.fixtures.s3 import free_port, wait_until
from tests.k8s.manifests import cluster, edited, plain_variables, serve_config

CHAT = {"messages": [{"role": "user", "content": "a hotel in the north"}]}


def upload(model, name, path, scratch):
    """Store a copy of the model that calls itself `name`, and return the id in its answers."""
    folder = shutil.copytree(model, scratch / name)
    manifest = model_folder.verify(folder, name).model_copy(update={"name": name})
    model_folder.write_manifest(folder, manifest)
    for file in storage.files(str(folder)):
        storage.copy_in(folder / file, storage.join(path, file))
    return manifest.id


@contextmanager
def local_service():
    """A client of a Serve with a worker's variables, and the cores of its pods at rest and one more."""
    from ray import serve

    [group], port = cluster("k8s")["workerGroupSpecs"], free_port()
    cpus = (group["minReplicas"] + 1) * int(group["rayStartParams"]["num-cpus"])
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        variables = local_environment(Path(folder), "127.0.0.1", port, cores=1) | plain_variables(group["template"])
        with ray_cluster(env=PATIENT | variables | {KEY_VARIABLE: "secret"}, cpus=cpus):
            serve.start(http_options={"host": "127.0.0.1", "port": port})
            options = {"headers": {"Authorization": "Bearer secret"}, "trust_env": False, "timeout": 120}
            try:
                with httpx.Client(base_url=f"http://127.0.0.1:{port}", **options) as client:
                    yield client
            finally:
                serve.shutdown()


def apply(model, scratch):
    """Change the one value and deploy, as the dashboard does for the operator. Returns the status once it settles."""
    from ray import serve
    from ray.serve.context import _get_global_client
    from ray.serve.schema import ServeDeploySchema

    config = serve_config(edited(Path(tempfile.mkdtemp(dir=scratch)), model=model) / "k8s")
    _get_global_client().deploy_apps(ServeDeploySchema.model_validate(config))

    def settled():
        application = serve.status().applications["dst"]
        return application.status not in ("NOT_STARTED", "DEPLOYING") and application

    return wait_until(settled, seconds=600)


@contextmanager
def under_load(client):
    """Yields the growing list of the answers to one request after another."""
    answers, done = [], threading.Event()

    def ask():
        while not done.wait(0.05):
            answers.append(client.post("/v1/track", json=CHAT))

    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(ask)
        try:
            yield answers
        finally:
            done.set()
            asking.result()


@pytest.mark.slow
def test_the_service_answers_and_a_model_rolls_out_and_back(toy_model, s3, tmp_path):
    first, second = (upload(toy_model, name, f"{s3}/{name}", tmp_path) for name in ("first", "second"))

    with local_service() as client:

        def serves(model):
            return all(
                client.post("/v1/track", json=CHAT).raise_for_status().json()["model"] == model for _ in range(8)
            )

        assert apply(f"{s3}/first", tmp_path).status == "RUNNING"
        wait_until(lambda: "success" in client.get("/-/healthz").text)  # The operator's readiness probe.
        wait_until(lambda: client.get("/readyz").is_success)
        assert client.post("/v1/track", json=CHAT, headers={"Authorization": "Bearer wrong"}).status_code == 401
        with under_load(client) as answers:
            assert apply(f"{s3}/second", tmp_path).status == "RUNNING"
            wait_until(lambda: serves(second))

            failed = apply(f"{s3}/missing", tmp_path)
            assert failed.status == "DEPLOY_FAILED"
            assert f"{s3}/missing" in failed.deployments["Tracker"].message
            assert failed.deployments["Tracker"].replica_states["RUNNING"] == 2
            assert serves(second)

            assert apply(f"{s3}/first", tmp_path).status == "RUNNING"
            wait_until(lambda: serves(first))

    assert {answer.status_code for answer in answers} == {200}
    assert {answer.json()["model"] for answer in answers} == {first, second}
    assert all(answer.json()["state"] == {"hotel-area": "north"} for answer in answers)
