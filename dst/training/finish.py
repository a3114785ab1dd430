"""From trained weights to the published model."""

import tempfile
from pathlib import Path

import torch

from dst import model_folder
from dst.evaluation.scorer import joint_goal_accuracy
from dst.prediction import track_dialogues
from dst.trackers.base import Tracker
from dst.training.job import Job
from dst.training.run_folder import RunFolder


def finish(job: Job, tracker: Tracker, device: str, run: RunFolder) -> None:
    """Fit a float32 tracker's thresholds and confidences, score it as it will be served, and publish it."""
    config = job.config
    tracker.to(device).eval()
    sound = job.trusted or job.dev  # Dev labels may have the noise that the trusted set has just taken out.
    tracker.tune(sound)
    tracker.calibrate(sound)
    with tempfile.TemporaryDirectory(prefix="dst-") as scratch:
        folder = Path(scratch, "model")
        manifest = model_folder.write(
            folder, tracker.cpu(), name=config.model_name, kind=config.tracker, encoder=config.encoder, dev=job.dev
        )
        predictor = model_folder.read_predictor(folder, manifest, device, torch.get_num_threads())
        manifest.scores = {"dev_jga": round(joint_goal_accuracy(job.dev, track_dialogues(predictor, job.dev)), 2)}
        model_folder.write_manifest(folder, manifest)
        run.publish(folder)
