"""A checkpoint is one safetensors file: it is whole or absent, and fits any number of workers at any ZeRO stage."""

import json
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Literal

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from dst import storage
from dst.errors import DstError
from dst.training.job import Weights
from dst.training.run_folder import Hopeless, RunFolder

Stage = Literal["train", "trusted"]
"""In alphabetical order, as checkpoints' names need."""


@dataclass
class Checkpoint:
    """The schedule, the position in the data and all chance follow from `stage` and `step`."""

    stage: Stage = "train"
    step: int = 0
    """The optimiser steps done in this stage."""
    scores: list[float] = field(default_factory=list)
    """Dev JGA after each epoch."""
    tensors: dict[str, Weights] = field(default_factory=dict)
    """The trained `weights`, AdamW's two moments, the `average` and the `best` weights so far, each by parameter."""

    @property
    def candidate(self) -> Weights:
        """The weights that the dev set judges."""
        return self.tensors.get("average", self.tensors["weights"])

    def add_to_average(self, weights: Weights, count: int) -> None:
        """`count` includes these. The old average is left as it is, since it may be the best or be being written."""
        average = self.tensors.get("average", weights)
        self.tensors["average"] = {name: average[name].lerp(weights[name], 1 / count) for name in weights}


def newest(run: RunFolder) -> Checkpoint:
    """Where the run has got to, which may be the start."""
    paths = storage.patiently(run.checkpoints)
    return storage.patiently(lambda: read(paths[-1])) if paths else Checkpoint()


def read(path: str) -> Checkpoint:
    try:
        with storage.local_copy(path) as local, safe_open(local, "pt") as file:
            checkpoint = Checkpoint(**json.loads(file.metadata()["position"]))
            for key in file.keys():  # noqa: SIM118
                part, _, name = key.partition("/")
                checkpoint.tensors.setdefault(part, {})[name] = file.get_tensor(key)
    except SafetensorError as error:
        raise Hopeless(f"{path} is damaged: {error}. Remove it to resume from the checkpoint before.") from None
    if checkpoint.scores:
        checkpoint.tensors.setdefault("best", checkpoint.candidate)
    return checkpoint


class Writer:
    """Writes checkpoints in the background, one at a time, so that a slow upload does not hold up training."""

    def __init__(self, run: RunFolder, keep: int) -> None:
        self.run, self.keep = run, keep
        self._thread = ThreadPoolExecutor(1)
        self._pending: Future[None] | None = None

    def write(self, checkpoint: Checkpoint) -> None:
        self.wait()
        self._pending = self._thread.submit(storage.patiently, lambda: self._write(checkpoint))

    def wait(self) -> None:
        pending, self._pending = self._pending, None
        if pending:
            pending.result()

    def _write(self, checkpoint: Checkpoint) -> None:
        parts = dict(checkpoint.tensors)
        if parts.get("best") is checkpoint.candidate:
            del parts["best"]
        tensors = {f"{part}/{name}": tensor for part, weights in parts.items() for name, tensor in weights.items()}
        position = {"stage": checkpoint.stage, "step": checkpoint.step, "scores": checkpoint.scores}
        self.run.check_held()
        with storage.drafting(self.run / f"checkpoints/{checkpoint.stage}-{checkpoint.step:09}.checkpoint") as draft:
            mode = draft.stat().st_mode
            try:
                save_file(tensors, draft, {"position": json.dumps(position)})
            except SafetensorError as error:
                raise DstError(f"Cannot write a checkpoint in {draft.parent}: {error}. Make room there.") from None
            draft.chmod(mode)  # safetensors leaves a file that only its owner can read.
        # Hidden files are the drafts of workers that were killed.
        drafts = [
            self.run / f"checkpoints/{name}" for name in storage.files(self.run / "checkpoints") if name[0] == "."
        ]
        for path in drafts + self.run.checkpoints()[: -self.keep]:
            storage.remove(path)
