"""The driver of a training run: it checks the inputs, holds the run's folder, and starts the workers."""

from dst import storage
from dst.model_folder import Manifest
from dst.training.config import RunConfig
from dst.training.job import Job, read_job
from dst.training.run_folder import RunFolder, check_out, open_run
from ray_jobs.workers import Report, cluster_for, launch


def train(config: RunConfig) -> Manifest:
    """Train, or resume, or find finished, the run in `config.out`."""
    check_out(config.out)
    job = read_job(config)
    with open_run(config.out) as run:
        run.claim(job.identity())
        if not run.is_finished():
            _train(job, run)
        return storage.patiently(run.model)


def _train(job: Job, run: RunFolder) -> None:
    import ray

    from dst.training.progress import reporting

    def work(report: Report) -> None:
        from ray_jobs.loop import Loop

        Loop(ray.get(shared), run, report)()

    with cluster_for(job.config) as group, reporting(run) as report:
        report(f"{job.describe()} Waiting for {group}.")
        shared = ray.put(job)
        launch(work, group, job.config.max_restarts, report)
