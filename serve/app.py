"""The Ray Serve application: one deployment, so that a request makes one hop."""

import asyncio
import gc
from typing import Any

import ray
from ray import serve
from ray.serve import Application
from ray.util.metrics import Gauge
from starlette.types import ASGIApp

import dst
from dst.errors import DstError
from serve.api import Api
from serve.errors import RETRY_AFTER_S
from serve.metrics import Metrics
from serve.settings import KEY_VARIABLE, ServeSettings, api_key

EXPORT_PERIOD_S = 5
SPARE_REQUESTS = 512
"""Ray's own bound lies this far above the API's queue, so that the API is the one that refuses, in its own words."""


@serve.ingress()
class Tracker:
    def __init__(self, settings: ServeSettings) -> None:
        if not (api_key() or settings.no_auth):
            raise DstError(f"{KEY_VARIABLE} is unset on this node. Set it, or pass `no_auth: true` to serve anyone.")
        _keep_grpc_on_node_address()
        model = dst.load(settings.model, settings.device, settings.threads)
        self._api = Api(model, settings, api_key(), serve.get_replica_context().replica_id.unique_id)

    async def __serve_build_asgi_app__(self) -> ASGIApp:
        self._exporting = asyncio.create_task(_export(self._api.metrics))
        gc.freeze()  # A full collection over the loaded libraries would stall some request for 100 ms.
        return self._api.app


def build(settings: ServeSettings) -> Application:
    """The application builder: `serve run serve.app:build model=MODEL`, or a RayService's `import_path`."""
    gpus = float(settings.device == "cuda") if settings.gpus is None else settings.gpus
    scaling = {"min_replicas", "max_replicas", "target_ongoing_requests", "upscale_delay_s", "downscale_delay_s"}
    deployment = serve.deployment(
        Tracker,
        ray_actor_options={"num_cpus": settings.threads, "num_gpus": gpus},
        autoscaling_config=settings.model_dump(include=scaling) | {"look_back_period_s": 5, "metrics_interval_s": 1},
        max_ongoing_requests=settings.max_queue + settings.max_batch + SPARE_REQUESTS,
        max_queued_requests=SPARE_REQUESTS,
        backpressure_config={"status_code": 429, "retry_after_s": RETRY_AFTER_S},
        max_surge_percent=25,  # A new model is warm before an old replica stops.
        health_check_period_s=2,
        graceful_shutdown_wait_loop_s=0.2,
        max_constructor_retry_count=3,
        logging_config={"enable_access_log": False, "log_level": "WARNING"},
    )
    return deployment.bind(settings)


def _keep_grpc_on_node_address() -> None:
    """Ray opens a replica's gRPC port, which unpickles what it is sent, on every interface. No setting moves it."""
    from ray._common.network_utils import build_address
    from ray.serve._private import replica

    add_port, address = replica.add_port_to_grpc_server, build_address(ray.util.get_node_ip_address(), 0)

    def add_port_on_node(server: Any, _: str) -> int:
        return add_port(server, address)

    replica.add_port_to_grpc_server = add_port_on_node


async def _export(metrics: Metrics) -> None:
    """Copy the metrics to Ray's exporter, where one scrape of a node finds all of its replicas."""
    gauges: dict[str, Gauge] = {}
    while True:
        for family in metrics.collect():
            for sample in family.samples:
                if sample.name not in gauges:
                    gauges[sample.name] = Gauge(sample.name, family.documentation, tuple(sample.labels))
                gauges[sample.name].set(sample.value, sample.labels)
        await asyncio.sleep(EXPORT_PERIOD_S)
