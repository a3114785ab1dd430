"""The protocol that lets one training loop, model folder and server serve every tracker."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any, Generic, Self, TypeVar

import torch
from torch import Tensor, nn

from dst.dialogue import Dialogue
from dst.encoders.encoder import Encoder
from dst.prediction import Prediction, Predictor, Query
from dst.schema import Schema
from dst.trackers.settings import TrackerSettings

Settings = TypeVar("Settings", bound=TrackerSettings)
Example = TypeVar("Example")


class Tracker(nn.Module, ABC, Generic[Settings, Example]):
    """Plain PyTorch that knows nothing of distribution.

    The constructor builds the structure from its arguments alone, so that saved weights always fit it. A tracker that
    fine-tunes the encoder keeps it as `self.encoder`.
    """

    def __init__(self, schema: Schema, settings: Settings, encoder: Encoder) -> None:
        super().__init__()
        self.schema = schema
        self.settings = settings
        self.tokenizer = encoder.tokenizer
        self.encoder_config = encoder.model.config
        self.fitted: dict[str, Any] = {}
        """What `prepare`, `tune` and `calibrate` learnt that is not a tensor. It is saved as JSON."""

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def prepare(self, train: Sequence[Dialogue]) -> None:
        """Take what is needed from the pretrained encoder and the training set, once, before training."""

    def inherit(self, parent: Self) -> None:
        """Start from a trained tracker: from all of it when the schemas agree, or else from its encoder."""
        weights = parent.state_dict()
        if parent.schema != self.schema:
            weights = {name: tensor for name, tensor in weights.items() if name.startswith("encoder.")}
        self.load_state_dict(weights, strict=False)

    @abstractmethod
    def examples(self, dialogues: Sequence[Dialogue]) -> Sequence[Example]:
        """The units that batches are made of."""

    @abstractmethod
    def size(self, example: Example) -> int:
        """An example's length, so that like ones can be batched together."""

    @abstractmethod
    def forward(self, examples: Sequence[Example], randoms: Sequence[Random]) -> Tensor:
        """The sum of the examples' losses, in float32.

        An example's loss depends on nothing but itself and its own source of chance (and dropout), so that sharding a
        batch does not change it. Whatever the examples, the same modules run in the same order and every trainable
        parameter is in the graph, so that no rank waits for another.
        """

    @abstractmethod
    def predict(self, queries: Sequence[Query]) -> list[list[Prediction]]:
        """Answer any number of queries, in bounded memory and without gradients. The caller has set `eval()`."""

    def tune(self, dev: Sequence[Dialogue]) -> None:
        """Choose decision thresholds on the dev set, after training."""

    def calibrate(self, dev: Sequence[Dialogue]) -> None:
        """Fit confidences to the dev set, after `tune`."""

    def export(self, folder: Path, dev: Sequence[Dialogue]) -> None:
        """Add the files of a faster way to predict, if there is one, to a model folder."""

    def predictor(self) -> Predictor:
        """What answers queries once the weights are final and on their device."""
        return self
