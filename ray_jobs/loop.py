"""The training loop, as every worker runs it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import torch
import torch.distributed as dist
from ray.train.torch import get_device

from dst import storage
from dst.dialogue import Dialogue
from dst.evaluation.scorer import right_turns
from dst.prediction import track_dialogues
from dst.training import checkpoints
from dst.training.checkpoints import Checkpoint
from dst.training.finish import finish
from dst.training.job import Job, Start, Weights
from dst.training.plan import Plan
from dst.training.progress import Event, Step
from dst.training.run_folder import Hopeless, RunFolder
from ray_jobs.engine import MOMENTS, Engine, NotFinite, cast, choose_dtype, total


class Loop:
    """Takes a job from its newest checkpoint to its model. Only the first rank writes and reports."""

    def __init__(self, job: Job, run: RunFolder, report: Callable[[Event], None]) -> None:
        self.job, self.config, self.run = job, job.config, run
        self.first = dist.get_rank() == 0
        self.report = report if self.first else lambda event: None
        self.device = get_device()
        self.dtype = choose_dtype(self.config.precision, self.device)
        self.writer = checkpoints.Writer(run, self.config.keep_checkpoints)
        if total([not run.is_held()], self.device) != [0]:
            raise Hopeless(
                f"A worker does not find this run's lock in {run.path}. Either another run has taken the folder over, "
                "or the cluster's machines do not share it: give --out an s3:// address or a shared folder."
            )
        self.start = self._prepare()

    def __call__(self) -> None:
        weights = self.train()
        if self.first:
            self.report("Fitting confidences and writing the model.")
            finish(self.job, self.start.build(weights), self.device.type, self.run)

    def train(self) -> Weights:
        """The best weights on the training set, or the last after a trusted set, which dev labels cannot judge."""
        at = checkpoints.newest(self.run)
        dist.barrier()  # No new checkpoint may appear while a rank is still choosing one.
        resuming = f" Resuming the {at.stage} stage after step {at.step}." if at.step else ""
        self.report(f"Computing on {self.device.type} in {str(self.dtype).removeprefix('torch.')}.{resuming}")
        try:
            if at.stage == "train":
                weights = self._fit(self.job.train, at).get("best", self.start.weights)  # There may be no epochs.
                at = Checkpoint("trusted", tensors={"weights": weights})
            if self.job.trusted:
                weights = self._fit(self.job.trusted, at)["weights"]
        finally:
            self.writer.wait()
        return weights

    def _prepare(self) -> Start:
        torch.manual_seed(self.config.seed)
        tracker = self.job.start.build().to(self.device)
        tracker.prepare(self.job.train + self.job.trusted)
        if self.job.parent:
            tracker.cpu().inherit(self.job.parent.build())
        return replace(self.job.start, weights=tracker.cpu().state_dict(), fitted=tracker.fitted)

    def _fit(self, dialogues: Sequence[Dialogue], at: Checkpoint) -> dict[str, Weights]:
        """Train one stage on from `at`, which is kept up to date. Gives the last `weights` and the `best`."""
        config, settings, scored = self.config, self.config.settings, at.stage == "train"
        tracker = self.start.build(at.tensors.get("weights"))
        examples = tracker.examples(dialogues)
        epochs = settings.epochs_for(len(examples)) if scored else config.trusted_epochs
        sizes = [tracker.size(example) for example in examples]
        seed, averaged = f"{config.seed}/{at.stage}", settings.averaged if scored else 0
        plan = Plan(seed, sizes, settings.batch_size, epochs, settings.warmup, config.max_steps, averaged)

        def done() -> bool:
            return at.step == plan.steps or (bool(at.scores) and plan.should_stop(at.scores, settings.patience))

        if done():
            return at.tensors
        engine = Engine(tracker, config, self.dtype)
        try:
            engine.restore({"weights": self.start.weights} | at.tensors, at.step, examples[0])
            at.tensors = {part: at.tensors[part] for part in at.tensors.keys() - MOMENTS}
            began = saved = time.monotonic()
            resumed = at.step
            while not done():
                tick, rate = time.monotonic(), plan.rate(at.step) * (1 if scored else config.trusted_rate)
                batch = [(examples[index], random) for index, random in plan.batch(at.step)]
                loss = engine.step(batch, rate, f"{plan.seed}/{at.step}")
                speed = len(batch) / (time.monotonic() - tick)
                at.step += 1
                if at.step in plan.samples:
                    at.add_to_average(engine.gather("weights")["weights"], plan.samples.index(at.step) + 1)
                ends_epoch = plan.ends_epoch(at.step)
                [due] = total([time.monotonic() - saved >= config.checkpoint_seconds], self.device)
                if ends_epoch or due:
                    self._checkpoint(engine, at, score=ends_epoch and scored)
                    saved = time.monotonic()
                step = Step(
                    stage=at.stage,
                    step=at.step,
                    steps=plan.steps,
                    epoch=plan.epoch(at.step),
                    epochs=plan.epoch(plan.steps),
                    loss=loss,
                    learning_rate=rate * engine.rates[0],
                    examples_per_second=speed,
                    seconds_left=(time.monotonic() - began) / (at.step - resumed) * (plan.steps - at.step),
                    ends_epoch=ends_epoch,
                    dev_jga=at.scores[-1] if ends_epoch and scored else None,
                )
                self.report(step)
        except NotFinite:
            self.writer.wait()
            raise Hopeless(self._diverged(at)) from None
        finally:
            engine.close()
        if at.step < plan.steps:
            self.report(f"Stopping early: dev JGA has not passed {max(at.scores):.2f} for {settings.patience} epochs.")
        return at.tensors

    def _checkpoint(self, engine: Engine, at: Checkpoint, score: bool) -> None:
        at.tensors |= engine.gather("weights")
        if score:
            at.scores = [*at.scores, self._score(at.candidate)]
            if at.scores[-1] == max(at.scores):  # Of equals, the later has learnt more.
                at.tensors["best"] = at.candidate
        moments = engine.gather(*MOMENTS, keep=self.first)
        if self.first:
            self.writer.write(replace(at, tensors=at.tensors | moments))

    def _score(self, weights: Weights) -> float:
        """Dev JGA. Ranks call modules unequally often here, so each uses a whole copy outside the engine."""
        tracker = cast(self.start.build(weights), self.dtype).to(self.device).eval()
        share = self.job.dev[dist.get_rank() :: dist.get_world_size()]
        right = right_turns(share, track_dialogues(tracker, share)) if share else []
        hits, turns = total([sum(right), len(right)], self.device)
        return 100 * hits / turns

    def _diverged(self, at: Checkpoint) -> str:
        kept = storage.patiently(self.run.checkpoints)
        return (
            f"The loss or its gradient is not finite at step {at.step + 1}, so training stopped. "
            + (f"The last good checkpoint is {kept[-1]}. " if kept else "")
            + "Train again into another --out with a lower learning_rate and head_learning_rate, or precision=fp32."
        )
