"""The driver of a training run: it checks the inputs, holds the run's folder, and starts workers with Ray Train."""

import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from dst import storage
from dst.errors import DstError
from dst.model_folder import Manifest
from dst.training.config import RunConfig
from dst.training.job import Job, read_job
from dst.training.run_folder import Hopeless, RunFolder, open_run
from ray_jobs.cluster import cores, is_named, ray_cluster

if TYPE_CHECKING:
    from ray.train import ScalingConfig

    from dst.training.progress import Event

Report = Callable[["Event"], None]

WORKER_ENVIRONMENT = {
    # Each step frees and asks again for the same large blocks. Left alone, glibc gives them back to the kernel.
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": str(2**32),
    "TOKENIZERS_PARALLELISM": "false",
}
DRIVER_ENVIRONMENT = {
    "RAY_TRAIN_HEALTH_CHECK_INTERVAL_S": "0.5",
    "RAY_TRAIN_WORKER_GROUP_START_TIMEOUT_S": "600",  # An autoscaler needs minutes to bring a GPU machine.
    "RAY_worker_niceness": "0",
}


def train(config: RunConfig) -> Manifest:
    """Train, or resume, or find finished, the run in `config.out`."""
    with open_run(config.out) as run:
        job = read_job(config)
        run.claim(job.identity())
        if not run.model():
            _train(job, run)
        manifest = storage.patiently(run.model)
        assert manifest
        return manifest


def _train(job: Job, run: RunFolder) -> None:
    import ray
    import torch

    from dst.training.progress import reporting

    config, private = job.config, not (is_named() or ray.is_initialized())
    if private:
        config = _fit_to_machine(config, torch.cuda.device_count())
    cpus = max(cores(), (config.workers or 1) * (config.threads or 1))
    with reporting(run) as report, ray_cluster(env=DRIVER_ENVIRONMENT, cpus=cpus, worker_logs=False):
        scaling = scale(config, [node["Resources"] for node in ray.nodes() if node["Alive"]])
        each = "a GPU" if scaling.use_gpu else f"{scaling.resources_per_worker['CPU']} core(s)"
        report(
            f"Training {config.tracker} on {len(job.train)} dialogues and {len(job.start.schema.slots)} slots. "
            f"Starting {scaling.num_workers} worker(s) with {each} each."
        )
        shared = ray.put(job)
        launch(lambda tell: _work(ray.get(shared), run, tell), scaling, config.max_restarts, report)


def _work(job: Job, run: RunFolder, report: Report) -> None:
    from ray_jobs.loop import Loop

    Loop(job, run, report)()


def _fit_to_machine(config: RunConfig, gpus: int) -> RunConfig:
    """No GPU will ever be added to a private Ray, so waiting for one would be for ever."""
    each = min(gpus, 1) if config.gpus_per_worker is None else config.gpus_per_worker
    if (needed := each * (config.workers or 1)) > gpus:
        raise DstError(f"The run needs {needed} GPU(s) and PyTorch finds {gpus}. Lower `workers` or `gpus_per_worker`.")
    return config.model_copy(update={"gpus_per_worker": each})


def scale(config: RunConfig, nodes: list[dict[str, float]]) -> "ScalingConfig":
    """Fill in the resources that `config` leaves to the cluster's size."""
    from ray.train import ScalingConfig

    gpus, cpus = int(sum(node.get("GPU", 0) for node in nodes)), [int(node.get("CPU", 0)) for node in nodes]
    use_gpu = bool(gpus if config.gpus_per_worker is None else config.gpus_per_worker)
    workers = config.workers or (max(gpus, 1) if use_gpu else 1)
    fitting = [each for each in range(1, max(cpus) + 1) if sum(node // each for node in cpus) >= workers]
    threads = config.threads or (1 if use_gpu else max(fitting, default=1))
    return ScalingConfig(num_workers=workers, use_gpu=use_gpu, resources_per_worker={"CPU": threads})


def launch(work: Callable[[Report], None], scaling: "ScalingConfig", max_restarts: int, report: Report) -> None:
    """Run `work` on every worker, and pass what they report to `report` here."""
    from ray import train
    from ray.train.torch import TorchTrainer
    from ray.util.queue import Empty, Queue

    events = Queue(actor_options={"num_cpus": 0, "label_selector": _this_node()})

    def on_worker() -> DstError | None:
        try:
            work(events.actor.put.remote)
        except Hopeless as error:
            return error  # Were it raised, Ray Train would start the workers again.
        return None

    threads = str(scaling.resources_per_worker["CPU"])
    variables = {"OMP_NUM_THREADS": threads, "DS_ACCELERATOR": "cuda" if scaling.use_gpu else "cpu"}
    # Ray Train's own folder holds only its bookkeeping. A new one each time keeps it from resuming by name.
    with tempfile.TemporaryDirectory(prefix="dst-") as bookkeeping:
        settings = train.RunConfig(
            storage_path=bookkeeping,
            failure_config=train.FailureConfig(max_failures=max_restarts),
            worker_runtime_env={"env_vars": WORKER_ENVIRONMENT | variables},
        )
        result = _in_background(TorchTrainer(on_worker, scaling_config=scaling, run_config=settings).fit)
        while not (result.done() and events.empty()):
            with suppress(Empty):
                report(events.get(timeout=0.5))
    events.shutdown()
    try:
        error = result.result().return_value
    except train.WorkerGroupError as failure:
        ours = [cause for cause in failure.worker_failures.values() if isinstance(cause, DstError)]
        error = ours[0] if ours else DstError(f"{failure}\nThe same command resumes from the newest checkpoint.")
    if error:
        raise error


def _this_node() -> dict[str, str]:
    import ray

    return {"ray.io/node-id": ray.get_runtime_context().get_node_id()}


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
