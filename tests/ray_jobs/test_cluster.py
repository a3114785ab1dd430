import os

import psutil
import ray

from ray_jobs.cluster import ray_cluster
from tests.fixtures.runs import addresses, is_alive


def test_a_private_ray_is_on_loopback_and_leaves_nothing():
    before, environment = set(psutil.Process().children(recursive=True)), os.environ["HOME"]
    with ray_cluster(env={"DST_GREETING": "hello"}, cpus=1):
        with ray_cluster():
            assert ray.get(ray.remote(lambda: os.environ["DST_GREETING"]).remote()) == "hello"
        assert ray.cluster_resources()["CPU"] == 1
        processes = set(psutil.Process().children(recursive=True)) - before
        assert addresses(processes) == {"127.0.0.1"}
    assert not any(map(is_alive, processes))
    assert (os.environ["HOME"], os.environ.get("DST_GREETING")) == (environment, None)
