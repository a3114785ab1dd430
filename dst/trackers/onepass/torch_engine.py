"""Running the network in PyTorch, in batches: while training, and on GPUs."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from dst.encoders.encoder import Encoder
from dst.encoders.tokenizer import Tokens
from dst.trackers.onepass.choice import Scores
from dst.trackers.onepass.follower import Step
from dst.trackers.onepass.inputs import DISTANCES, SPECIAL, TurnTokens
from dst.trackers.onepass.network import Reader

TOKENS_AT_ONCE = 1 << 13


def padded(rows: Sequence[np.ndarray], padding: float, device: torch.device) -> Tensor:
    """Arrays that differ in size, stacked."""
    batch = np.full((len(rows), *np.max([row.shape for row in rows], 0)), padding, dtype=rows[0].dtype)
    for at, row in enumerate(rows):
        batch[(at, *map(slice, row.shape))] = row
    return torch.from_numpy(batch).to(device)


def remember(encoder: Encoder, reader: Reader, chunks: Sequence[Tokens], turns: Sequence[TurnTokens]) -> Tensor:
    """The memory of all the turns' tokens, end to end."""
    states = encoder(chunks)
    return reader(states, torch.from_numpy(np.concatenate([turn.speakers for turn in turns])).to(states.device))


class TorchEngine:
    def __init__(self, encoder: Encoder, reader: Reader, decoder: Callable[..., tuple[Tensor, ...]]) -> None:
        self.encoder, self.reader, self.decoder = encoder, reader, decoder

    @torch.no_grad()
    def read(self, turns: Sequence[TurnTokens]) -> list[Tensor]:
        lengths = [len(turn.speakers) for turn in turns]
        if len(turns) > 1 and sum(lengths) > TOKENS_AT_ONCE:
            return self.read(turns[: len(turns) // 2]) + self.read(turns[len(turns) // 2 :])
        memory = remember(self.encoder, self.reader, [chunk for turn in turns for chunk in turn.chunks], turns)
        # A view would keep its whole batch alive in the cache.
        return [part.clone() for part in memory.split(lengths)]

    @torch.no_grad()
    def decode(self, steps: Sequence[Step]) -> list[Scores]:
        memory = pad_sequence([torch.cat(step.memory) for step in steps], batch_first=True)
        _, speakers, distance, summary, previous, kind = zip(*steps, strict=True)
        per_turn = [torch.from_numpy(np.stack(rows)).to(memory.device)[:, None] for rows in (summary, previous, kind)]
        scores = self.decoder(
            memory,
            padded(speakers, SPECIAL, memory.device),
            padded(distance, DISTANCES, memory.device)[:, None],
            per_turn[0],
            per_turn[1].to(memory.dtype),
            per_turn[2],
        )
        return [Scores(*rows) for rows in zip(*(each[:, 0].cpu().numpy() for each in scores), strict=True)]
