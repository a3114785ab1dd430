"""`onepass` behind the tracker protocol."""

import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from dst.dialogue import Dialogue
from dst.encoders.encoder import Encoder
from dst.encoders.tokenizer import Tokens
from dst.evaluation.scorer import joint_goal_accuracy
from dst.prediction import Prediction, Query, track_dialogues
from dst.schema import Schema, slot_words
from dst.trackers.base import Tracker
from dst.trackers.lexicon import lexicons
from dst.trackers.onepass import fitting
from dst.trackers.onepass.choice import Chooser
from dst.trackers.onepass.follower import Engine, Follower
from dst.trackers.onepass.gazetteer import Gazetteer
from dst.trackers.onepass.inputs import DISTANCES, EMPTY, SPECIAL, TurnTokens, WordVectors, distances, kind, tokenize
from dst.trackers.onepass.loss import route_loss
from dst.trackers.onepass.network import Decoder, Reader
from dst.trackers.onepass.rehearsal import Rehearser
from dst.trackers.onepass.settings import OnePassSettings
from dst.trackers.onepass.swaps import Swapper
from dst.trackers.onepass.targets import Example, Teacher
from dst.trackers.onepass.torch_engine import TorchEngine, padded, remember

STRETCH = 24
"""Longer dialogues train in stretches of this many turns, since attention's cost grows with the square."""
UNCASED = 0.1
"""The share of dialogues that train in lower case, as speech recognisers and hurried users write."""
INT8_ALLOWANCE = 0.3


class OnePass(Tracker[OnePassSettings, Example]):
    def __init__(self, schema: Schema, settings: OnePassSettings, encoder: Encoder) -> None:
        super().__init__(schema, settings, encoder)
        self.encoder = encoder
        # Frozen word vectors keep words that training never saw comparable with those that it did.
        table = encoder.model.get_input_embeddings().requires_grad_(False).weight
        self.vectors = WordVectors(self.tokenizer, table.detach().numpy())  # type: ignore[operator]
        self.known = list(dict.fromkeys(value for slot in schema.slots.values() for value in slot.values))
        row = {value: at for at, value in enumerate(self.known)}
        picklists = [[row[value] for value in slot.values] for slot in schema.slots.values()]
        self.reader = Reader(encoder.width, settings.width)
        self.decoder = Decoder(self.vectors.table.shape[1], settings.width, settings.blocks, picklists, len(row))
        by_name = dict(zip(schema.slots, lexicons(schema), strict=True))
        self.gazetteer = Gazetteer(schema)
        self.swapper = Swapper(by_name, self.tokenizer, settings.invented)
        self.teacher = Teacher(by_name, settings)

    def prepare(self, train: Sequence[Dialogue]) -> None:
        descriptions = [f"{slot_words(name)} {slot.description}" for name, slot in self.schema.slots.items()]
        self.decoder.descriptions.copy_(torch.from_numpy(self.vectors(descriptions)))
        self.decoder.known.copy_(torch.from_numpy(self.vectors(self.known or [None])))

    def inherit(self, parent: Self) -> None:
        """Only the slot vectors are tied to a schema. Those of slots that stay are kept, by name."""
        own, weights = self.decoder.state_dict(), parent.state_dict()
        learnt = dict(zip(parent.schema.slots, weights["decoder.slot"], strict=True))
        slots = [learnt.get(name, new) for name, new in zip(self.schema.slots, own["slot"], strict=True)]
        tied = {"slot": torch.stack(slots), "descriptions": own["descriptions"], "known": own["known"]}
        self.load_state_dict(weights | {f"decoder.{name}": tensor for name, tensor in tied.items()})

    def examples(self, dialogues: Sequence[Dialogue]) -> list[Example]:
        history, rehearser = self.settings.history, Rehearser(self.schema, dialogues)
        return [
            Example(dialogue.turns[max(0, first - history) : first + STRETCH], min(first, history), rehearser)
            for dialogue in dialogues
            for first in range(0, len(dialogue.turns), STRETCH)
        ]

    def size(self, example: Example) -> int:
        return len(example.turns)

    def forward(self, examples: Sequence[Example], randoms: Sequence[Random]) -> Tensor:
        dialogues, targets, chunks = [], [], []
        for example, random in zip(examples, randoms, strict=True):
            example = self._vary(example, random)
            turns = [tokenize(self.tokenizer, self.gazetteer, (turn.system, turn.user)) for turn in example.turns]
            chunks += [chunk for turn in turns for chunk in self._drop_words(turn, random)]
            if strange := random.random() < self.settings.hide_known:
                turns = [replace(turn, listed=turn.listed & ~self.teacher.holds_names) for turn in turns]
            dialogues.append(turns)
            targets.append(self.teacher(example, turns, random, strange))
        memory = remember(self.encoder, self.reader, chunks, [turn for turns in dialogues for turn in turns])
        speakers, listed, distance, summary = zip(*map(self._lay_out, dialogues), strict=True)
        previous = [np.stack([self.vectors(state) for state in each.previous]) for each in targets]
        kinds = [np.array([[kind(value) for value in state] for state in each.previous]) for each in targets]
        scores = self.decoder(
            pad_sequence(list(memory.split([len(each) for each in speakers])), batch_first=True),
            padded(speakers, SPECIAL, memory.device),
            padded(listed, False, memory.device),
            padded(distance, DISTANCES, memory.device),
            padded(summary, 0, memory.device),
            padded(previous, 0, memory.device).to(memory.dtype),
            padded(kinds, EMPTY, memory.device),
        )
        return route_loss(scores, targets)

    def _vary(self, example: Example, random: Random) -> Example:
        turns = example.turns
        # A lower-case dialogue stays so, or capitals would give its generated turns away.
        uncased = random.random() < UNCASED or "".join(turn.system + turn.user for turn in turns).islower()
        if example.rehearser and random.random() < self.settings.rehearsal:
            turns = example.rehearser(turns, example.first, random)
        if random.random() < self.settings.swaps:
            turns = self.swapper(turns, random)
        if uncased:
            turns = [replace(turn, system=turn.system.lower(), user=turn.user.lower()) for turn in turns]
        return replace(example, turns=turns)

    def _drop_words(self, turn: TurnTokens, random: Random) -> list[Tokens]:
        blank, rate = self.encoder_config.pad_token_id or 0, self.settings.word_dropout
        dropped = iter([speaker != SPECIAL and random.random() < rate for speaker in turn.speakers.tolist()])
        return [replace(chunk, ids=[blank if next(dropped) else each for each in chunk.ids]) for chunk in turn.chunks]

    def _lay_out(self, turns: Sequence[TurnTokens]) -> tuple[np.ndarray, ...]:
        """A dialogue's speakers (N), listed tokens (N, S), distances (T, N) and [CLS] positions (T)."""
        lengths, numbers = np.array([len(turn.speakers) for turn in turns]), np.arange(len(turns))
        return (
            np.concatenate([turn.speakers for turn in turns]),
            np.concatenate([turn.listed for turn in turns]),
            distances(numbers.repeat(lengths), numbers[:, None], self.settings.history),
            lengths.cumsum() - lengths + [turn.summary for turn in turns],
        )

    def _follower(self, engine: Engine | None = None) -> Follower:
        engine = engine or TorchEngine(self.encoder, self.reader, self.decoder)
        chooser = Chooser(self.schema, **self.fitted.get("choice", {}))
        return Follower(engine, self.vectors, chooser, self.settings.history)

    def predict(self, queries: Sequence[Query]) -> list[list[Prediction]]:
        return self._follower().predict(queries)

    def predictor(self) -> Follower:
        on_gpu = self.device.type == "cuda"
        if on_gpu and torch.cuda.is_bf16_supported(including_emulation=False):
            self.bfloat16()
        return self._follower(TorchEngine(self.encoder, self.reader, self.decoder, replay=on_gpu))

    def tune(self, dev: Sequence[Dialogue]) -> None:
        self.fitted["choice"] = {"leanings": fitting.leanings(self._follower(), dev)}

    def calibrate(self, dev: Sequence[Dialogue]) -> None:
        choice = self.fitted.setdefault("choice", {})
        choice.pop("calibration", None)
        choice["calibration"] = fitting.calibration(self._follower(), dev)

    def export(self, folder: Path, dev: Sequence[Dialogue]) -> None:
        from dst.trackers.onepass import onnx_export
        from dst.trackers.onepass.onnx_runtime import OnnxEngine

        def score(graphs: Path) -> float:
            follower = self._follower(OnnxEngine(graphs, torch.get_num_threads()))
            return joint_goal_accuracy(dev, track_dialogues(follower, dev))

        dev, table = fitting.sample(dev), self.encoder.model.get_input_embeddings().weight
        exported = {"words": next(name for name, each in self.named_parameters() if each is table), "int8": False}
        with tempfile.TemporaryDirectory() as exact, tempfile.TemporaryDirectory() as small:
            onnx_export.export(self.encoder, self.reader, self.decoder, Path(exact))
            if self.settings.int8 and dev:
                onnx_export.quantize(Path(exact), Path(small))
                cost = score(Path(exact)) - score(Path(small))
                exported |= {"int8": cost <= INT8_ALLOWANCE, "int8_cost": round(cost, 2)}
            for file in Path(small if exported["int8"] else exact).iterdir():
                shutil.move(file, folder)
        self.fitted["exported"] = exported
