"""Training speed: `onepass` beside `ds-dst` and a pass over the history for each turn, on the same dialogues.

usage: python benchmarks/training.py DATA [--encoder NAME] [--dialogues N]
"""

import time
from collections.abc import Sequence
from itertools import accumulate
from random import Random

import torch
import typer
from torch import Tensor, nn

from dst import trackers
from dst.data import read_dialogues
from dst.dialogue import Dialogue
from dst.encoders.encoder import Encoder
from dst.encoders.loading import load_encoder
from dst.encoders.tokenizer import Tokens
from dst.schema import infer_schema

BASELINE = "one pass a turn"


class PassPerTurn(nn.Module):
    """The least that STAR or TripPy pays: the history encoded once a turn, packed as ours is, and no decoder."""

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder

    def examples(self, dialogues: Sequence[Dialogue]) -> list[Tokens]:
        tokenizer = self.encoder.tokenizer
        turns = ([tokenizer.pieces(f"{turn.system} {turn.user}").ids for turn in each.turns] for each in dialogues)
        return [tokenizer.pair([], history[-tokenizer.room :]) for each in turns for history in accumulate(each)]

    def size(self, example: Tokens) -> int:
        return len(example.ids)

    def forward(self, examples: Sequence[Tokens], randoms: Sequence[Random]) -> Tensor:
        return self.encoder(examples).float().square().mean()


def build(kind: str, encoder: str, train: list[Dialogue]) -> tuple[nn.Module, int]:
    """A system and its batch size. None has dropout, and `ds-dst` samples no slots."""
    if kind == BASELINE:
        return PassPerTurn(load_encoder(encoder, 0)), 16
    entry = trackers.find(kind)
    settings = entry.settings_class()(dropout=0)
    tracker = entry.tracker_class()(infer_schema(train), settings, load_encoder(encoder, 0))
    tracker.prepare(train)
    return tracker, settings.batch_size


def seconds_per_epoch(system: nn.Module, batch_size: int, sample: list[Dialogue], scale: float, limit: float) -> float:
    """Times steps on the sample's batches, in random order, until they or the time run out."""
    examples = sorted(system.examples(sample), key=system.size)
    batches = [examples[first : first + batch_size] for first in range(0, len(examples), batch_size)]
    Random(0).shuffle(batches)
    optimizer = torch.optim.AdamW([each for each in system.parameters() if each.requires_grad], 1e-5, fused=True)

    def step(batch: list) -> float:
        began = time.perf_counter()
        loss = system(batch, [Random(seed) for seed in range(len(batch))])
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        loss.item()
        return time.perf_counter() - began

    step(batches[0])
    spent = done = 0.0
    for batch in batches:
        spent, done = spent + step(batch), done + sum(map(system.size, batch))
        if spent > limit:
            break
    return spent * sum(map(system.size, examples)) / done * scale


def main(
    data: str,
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2",
    dialogues: int = 240,
    seconds: float = 25,
    precision: str = "bfloat16",
) -> None:
    """Time each system for at most SECONDS on a sample of DIALOGUES, and scale to the whole training set."""
    train = read_dialogues(data, "train")
    sample = Random(0).sample(train, min(dialogues, len(train)))
    scale = sum(len(each.turns) for each in train) / sum(len(each.turns) for each in sample)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    epochs = {}
    for kind in ("onepass", BASELINE, "ds-dst"):
        system, batch_size = build(kind, encoder, train)
        system.to(device, getattr(torch, precision)).train()
        epochs[kind] = seconds_per_epoch(system, batch_size, sample, scale, seconds)
        print(f"{kind:16} {epochs[kind] / 60:8.1f} minutes an epoch {epochs[kind] / epochs['onepass']:7.1f}x")


if __name__ == "__main__":
    typer.run(main)
