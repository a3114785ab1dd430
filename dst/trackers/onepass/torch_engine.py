"""Running the network in PyTorch, in batches: while training, and on GPUs."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from dst.encoders.cuda_graphs import Replayed, round_up
from dst.encoders.encoder import Encoder
from dst.encoders.tokenizer import Tokens
from dst.trackers.onepass.choice import Scores
from dst.trackers.onepass.follower import Step
from dst.trackers.onepass.inputs import DISTANCES, SPECIAL, TurnTokens
from dst.trackers.onepass.network import Decoder, Reader

TOKENS_AT_ONCE = 1 << 13
MEMORY_AT_ONCE = 1 << 15


def padded(rows: Sequence[np.ndarray], padding: float, device: torch.device, length: int = 1) -> Tensor:
    """Arrays that differ in size, stacked. Their first axis is padded to `length` at least."""
    longest, *rest = np.max([row.shape for row in rows], 0)
    batch = np.full((len(rows), max(longest, length), *rest), padding, dtype=rows[0].dtype)
    for at, row in enumerate(rows):
        batch[at][tuple(slice(size) for size in row.shape)] = row
    return torch.from_numpy(batch).to(device)


def remember(encoder: Encoder, reader: Reader, chunks: Sequence[Tokens], turns: Sequence[TurnTokens]) -> Tensor:
    """The memory of all the turns' tokens, end to end."""
    states = encoder(chunks)
    return reader(states, torch.from_numpy(np.concatenate([turn.styles for turn in turns])).to(states.device))


class TorchEngine:
    def __init__(self, encoder: Encoder, reader: Reader, decoder: Decoder, replay: bool = False) -> None:
        """With `replay`, sizes are rounded up and the network runs through CUDA graphs."""
        self.encoder, self.reader = encoder, reader
        self.decoder = Replayed(decoder) if replay else decoder
        self._size: Callable[[int], int] = round_up if replay else int
        if replay:
            encoder.replay()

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
        length = self._size(max(len(step.speakers) for step in steps))
        if len(steps) > 1 and len(steps) * length > MEMORY_AT_ONCE:
            return self.decode(steps[: len(steps) // 2]) + self.decode(steps[len(steps) // 2 :])
        filled = [*steps, *[steps[0]] * (self._size(len(steps)) - len(steps))]
        memories, speakers, listed, distance, *per_turn = zip(*filled, strict=True)
        memory = pad_sequence([torch.cat(turns) for turns in memories], batch_first=True)
        summary, previous, kind = (torch.from_numpy(np.stack(rows)).to(memory.device)[:, None] for rows in per_turn)
        scores = self.decoder(
            torch.nn.functional.pad(memory, (0, 0, 0, length - memory.shape[1])),
            padded(speakers, SPECIAL, memory.device, length),
            padded(listed, False, memory.device, length),
            padded(distance, DISTANCES, memory.device, length)[:, None],
            summary,
            previous.to(memory.dtype),
            kind,
        )
        return [Scores(*rows) for rows in zip(*(each[: len(steps), 0].cpu().numpy() for each in scores), strict=True)]
