"""A group of Ray Train workers: its size, its restarts, and the way back for what they report."""

import pickle
import tempfile
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from dst.errors import DstError
from dst.training.config import Resources
from dst.training.run_folder import Hopeless
from ray_jobs.cluster import cores, is_named, ray_cluster, this_node

Report = Callable[[Any], None]

ENVIRONMENT = {
    # Each step frees and asks again for the same large blocks. Left alone, glibc gives them back to the kernel.
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": str(2**32),
    # oneDNN keeps kernels and buffers for each shape that it sees. Batches rarely repeat one, and 1,024 take gigabytes.
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "64",
    "LRU_CACHE_CAPACITY": "64",
    "TOKENIZERS_PARALLELISM": "false",
}


@dataclass(frozen=True)
class Group:
    workers: int
    gpus: int
    """For each worker, as is `threads`."""
    threads: int

    def __str__(self) -> str:
        return f"{self.workers} worker(s), each with {self.threads} core(s)" + (" and a GPU" if self.gpus else "")


def size_group(asked: Resources, nodes: list[dict[str, float]], one_per_core: bool = False) -> Group:
    """Fill in what was not asked for from the resources of the cluster's nodes."""
    gpus, cpus = int(sum(node.get("GPU", 0) for node in nodes)), [int(node.get("CPU", 0)) for node in nodes]
    each = min(gpus, 1) if asked.gpus_per_worker is None else asked.gpus_per_worker
    workers = asked.workers or max(gpus if each else sum(cpus) * one_per_core, 1)
    fitting = [threads for threads in range(1, max(cpus) + 1) if sum(node // threads for node in cpus) >= workers]
    beside_gpu = min((int(node.get("CPU", 0) // node["GPU"]) for node in nodes if node.get("GPU")), default=1)
    return Group(workers, each, asked.threads or max(1, beside_gpu if each else max(fitting, default=1)))


@contextmanager
def cluster_for(asked: Resources, one_per_core: bool = False) -> Iterator[Group]:
    """Be connected to a Ray that can hold the workers, or that may grow to."""
    import ray
    import torch

    variables = {
        "RAY_TRAIN_HEALTH_CHECK_INTERVAL_S": "0.5",
        "RAY_TRAIN_WORKER_GROUP_START_TIMEOUT_S": "600",  # An autoscaler needs minutes to bring a GPU machine.
    }
    here = None
    if not (is_named() or ray.is_initialized()):
        gpus = torch.cuda.device_count()
        here = size_group(asked, [{"CPU": cores(), "GPU": gpus}], one_per_core)
        if here.workers * here.gpus > gpus:
            raise DstError(f"PyTorch finds {gpus} GPU(s), too few for {here}. Lower `workers` or `gpus_per_worker`.")
        variables |= {"RAY_TRAIN_ENABLE_PREEMPTION_WATCHER": "0", "RAY_worker_niceness": "0"}
    with ray_cluster(env=variables, cpus=here.workers * here.threads if here else None, worker_logs=False):
        yield here or size_group(asked, [node["Resources"] for node in ray.nodes() if node["Alive"]], one_per_core)


def launch(work: Callable[[Report], None], group: Group, max_restarts: int, report: Report) -> None:
    """Run `work` on every worker, and pass what they report to `report` here."""
    from ray import train
    from ray.train.v2.api.config import FailureConfig, RunConfig, ScalingConfig
    from ray.train.v2.torch.torch_trainer import TorchTrainer
    from ray.util.queue import Queue

    from ray_jobs.rendezvous import Rendezvous

    events = Queue(actor_options={"num_cpus": 0, "label_selector": this_node()})

    actor: Any = events.actor

    def on_worker() -> Any:
        try:
            work(lambda event: actor.put.remote(pickle.dumps(event)))  # The queue need not import their types.
        except Hopeless as error:
            return error  # Were it raised, Ray Train would start the workers again.
        except DstError:
            raise
        except Exception:
            raise RuntimeError(traceback.format_exc()) from None  # Ray Train would cut the middle out of it.
        finally:
            events.size()  # This returns once the events before it have arrived.
        return None

    scaling = ScalingConfig(
        num_workers=group.workers, use_gpu=bool(group.gpus), resources_per_worker={"CPU": group.threads}
    )
    variables = {"OMP_NUM_THREADS": str(group.threads), "DS_ACCELERATOR": "cuda" if group.gpus else "cpu"}
    # Ray Train's own folder holds only its bookkeeping. A new one each time keeps it from resuming by name.
    with tempfile.TemporaryDirectory(prefix="dst-") as bookkeeping:
        settings = RunConfig(
            storage_path=bookkeeping,
            failure_config=FailureConfig(max_failures=max_restarts),
            worker_runtime_env={"env_vars": ENVIRONMENT | variables},
        )
        trainer = TorchTrainer(on_worker, torch_config=Rendezvous(), scaling_config=scaling, run_config=settings)
        result = _in_background(trainer.fit)
        over = False
        while not over:
            over = bool(wait([result], timeout=0.5).done)
            for event in events.get_nowait_batch(events.size()):
                report(pickle.loads(event))
    events.shutdown()
    try:
        error = result.result().return_value
    except train.WorkerGroupError as failure:
        causes = list(failure.worker_failures.values())
        told = {str(cause) for cause in [each for each in causes if isinstance(each, DstError)] or causes}
        error = DstError(
            "\n".join([f"The workers failed {max_restarts + 1} time(s). The same command resumes.", *told])
        )
    if error:
        raise error


def _in_background(action: Callable[[], Any]) -> Future[Any]:
    """In the main thread `fit` would answer Ctrl-C by exiting with status 0."""
    future: Future[Any] = Future()

    def act() -> None:
        try:
            future.set_result(action())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=act, daemon=True).start()
    return future
