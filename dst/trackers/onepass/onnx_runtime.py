"""Running the exported network on a CPU, without torch."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from safetensors import safe_open

from dst.encoders.tokenizer import Tokenizer
from dst.schema import Schema
from dst.trackers.onepass.choice import Chooser, Scores
from dst.trackers.onepass.follower import Follower, Step
from dst.trackers.onepass.inputs import TurnTokens, WordVectors
from dst.trackers.onepass.settings import OnePassSettings

GRAPHS = ("read.onnx", "decode.onnx")
MOST_THREADS = 4
"""A turn is too small to keep more busy."""


class OnnxEngine:
    """Each turn runs alone, so an answer does not depend on its batch mates, even through int8's scales."""

    def __init__(self, folder: Path, threads: int | None = None) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or min(
            MOST_THREADS, int(os.getenv("OMP_NUM_THREADS", os.cpu_count() or 1))
        )
        options.log_severity_level = 3
        # The two sessions take turns, so neither's threads may spin on after a run.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        slower_fused = ["SkipLayerNormFusion"]
        self._read, self._decode = (
            onnxruntime.InferenceSession(
                folder / graph, options, ["CPUExecutionProvider"], disabled_optimizers=slower_fused
            )
            for graph in GRAPHS
        )

    def read(self, turns: Sequence[TurnTokens]) -> list[np.ndarray]:
        return [self._read_turn(turn) for turn in turns]

    def _read_turn(self, turn: TurnTokens) -> np.ndarray:
        parts, at = [], 0
        for chunk in turn.chunks:
            tokens = np.array([chunk.ids, chunk.types, turn.styles[at : at + len(chunk.ids)]])
            parts += self._read.run(None, {"tokens": tokens})
            at += len(chunk.ids)
        return np.concatenate(parts)

    def decode(self, steps: Sequence[Step]) -> list[Scores]:
        return [Scores(*self._decode.run(None, s._asdict() | {"memory": np.concatenate(s.memory)})) for s in steps]


def open_exported(
    folder: Path, schema: Schema, settings: OnePassSettings, fitted: dict[str, Any], threads: int | None
) -> Follower:
    with safe_open(folder / "weights.safetensors", "numpy") as weights:
        vectors = WordVectors(Tokenizer.restore(folder / "encoder"), weights.get_tensor(fitted["exported"]["words"]))
    return Follower(OnnxEngine(folder, threads), vectors, Chooser(schema, **fitted.get("choice", {})), settings.history)
