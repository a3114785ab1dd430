"""One replica's Prometheus metrics."""

from collections.abc import Callable, Iterator

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Metric
from prometheus_client.core import CounterMetricFamily
from prometheus_client.registry import Collector

from dst.model import Model

LATENCY_BUCKETS_S = (0.001, 0.002, 0.003, 0.005, 0.0075, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)
BATCH_BUCKETS = (1, 2, 4, 8, 16, 32, 64)


class Metrics(Collector):
    def __init__(self, model: Model, replica: str, waiting: Callable[[], int]) -> None:
        self._registry = registry = CollectorRegistry()
        self._labels = {"model": model.id, "replica": replica}
        self._cache = getattr(model.predictor, "cache", None)
        self.requests = Counter("dst_requests", "Requests answered.", ["path", "status"], registry=registry)
        self.latency = Histogram(
            "dst_request_seconds", "Time to a good answer.", ["path"], registry=registry, buckets=LATENCY_BUCKETS_S
        )
        self.batch_size = Histogram(
            "dst_batch_size", "Conversations in a call to the model.", registry=registry, buckets=BATCH_BUCKETS
        )
        Gauge("dst_queue_length", "Requests waiting for the model.", registry=registry).set_function(waiting)

    def collect(self) -> Iterator[Metric]:
        """Every sample names its replica, so that scrapes that reach different replicas do not mix."""
        families = list(self._registry.collect())
        if self._cache is not None:
            families.append(CounterMetricFamily("dst_cache_hits", "Turns found in the cache.", self._cache.hits))
            families.append(CounterMetricFamily("dst_cache_misses", "Turns encoded anew.", self._cache.misses))
        for family in families:
            family.samples = [
                sample._replace(labels=sample.labels | self._labels)
                for sample in family.samples
                if not sample.name.endswith("_created")
            ]
            yield family
