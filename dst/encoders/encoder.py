"""Any Hugging Face encoder, run over many texts without padding."""

from collections.abc import Sequence
from itertools import chain
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from dst.encoders.cuda_graphs import Replayed, round_up
from dst.encoders.tokenizer import Tokenizer, Tokens

FIRST_POSITION = {"bert": 0, "distilbert": 0, "electra": 0, "roberta": 2, "xlm-roberta": 2}
"""The families that give packed texts the states that they would have alone. Others get a row for each text."""


class Encoder(nn.Module):
    def __init__(self, model: PreTrainedModel, tokenizer: Tokenizer) -> None:
        super().__init__()
        if getattr(model, "pooler", None) is not None:
            model.pooler = None  # type: ignore[assignment]
        self.model = model
        self.tokenizer = tokenizer
        self.width: int = model.config.hidden_size
        self.packs = model.config.model_type in FIRST_POSITION
        self._replayed: Replayed | None = None

    def forward(self, texts: Sequence[Tokens]) -> Tensor:
        """The last hidden states of all the texts' tokens, end to end: (tokens, width).

        The model is called exactly once, as ZeRO 3 needs of every rank.
        """
        lengths = np.array([len(text.ids) for text in texts])
        longest = int(lengths.max())
        if not self.packs:
            starts, columns = np.arange(len(texts)) * longest, longest
        else:
            starts, columns = _fit(lengths, round_up(longest)) if self._replayed else _pack(lengths)
        rows = int(starts.max()) // columns + 1
        positions = np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)
        cells = np.repeat(starts, lengths) + positions
        grid = np.zeros((4, round_up(rows) if self._replayed else rows, columns), dtype=np.int64)
        grid[0] = self.model.config.pad_token_id or 0
        grid.reshape(4, -1)[:, cells] = [
            list(chain.from_iterable(text.ids for text in texts)),
            list(chain.from_iterable(text.types for text in texts)),
            positions,
            np.repeat(np.arange(len(texts)) + 1, lengths),
        ]
        [states] = (self._replayed or self._read_grid)(torch.from_numpy(grid).to(self.model.device))
        return states.flatten(0, 1).index_select(0, torch.from_numpy(cells).to(states.device))

    def _read_grid(self, grid: Tensor) -> tuple[Tensor]:
        """grid: (4, rows, columns), each cell's token id, type, position, and text counted from 1."""
        ids, types, positions, owner = grid
        if not self.packs:
            return (self.states(ids, types, attention_mask=(owner > 0).long()),)
        apart = owner[:, None, :, None] != owner[:, None, None, :]
        mask = apart.to(self.model.dtype) * torch.finfo(self.model.dtype).min
        positions = positions + FIRST_POSITION[self.model.config.model_type]
        return (self.states(ids, types, attention_mask=mask, position_ids=positions),)

    def replay(self) -> None:
        """From now on, run through CUDA graphs. For inference only."""
        self._replayed = Replayed(self._read_grid) if self.packs else None

    def states(self, ids: Tensor, types: Tensor, **layout: Tensor) -> Tensor:
        """The last hidden states of rows of tokens: (rows, columns, width)."""
        if getattr(self.model.config, "type_vocab_size", 0) > 1:
            layout["token_type_ids"] = types
        return self.model(input_ids=ids, **layout).last_hidden_state

    def train(self, mode: bool = True) -> Self:
        # On a CPU, the fused attention's backward pass takes several times as long as the plain one's.
        if self.packs:
            self.model.set_attn_implementation("eager" if mode and self.model.device.type == "cpu" else "sdpa")
        return super().train(mode)

    def checkpoint_activations(self) -> None:
        """Recompute each layer's activations in the backward pass, trading time for memory."""
        self.model.gradient_checkpointing_enable(gradient_checkpointing_kwargs={"use_reentrant": False})


def _pack(lengths: np.ndarray) -> tuple[np.ndarray, int]:
    """First-fit decreasing: each text's first cell in a grid, and the grid's width."""
    longest = int(lengths.max())
    tries = [_fit(lengths, columns) for columns in {longest, longest + longest // 8, longest + longest // 4}]
    return min(tries, key=lambda fit: ((fit[0].max() // fit[1] + 1) * fit[1], fit[1]))


def _fit(lengths: np.ndarray, columns: int) -> tuple[np.ndarray, int]:
    used = np.zeros(len(lengths), dtype=int)
    starts = np.zeros(len(lengths), dtype=int)
    for text in np.argsort(-lengths, kind="stable"):
        row = int(np.argmax(used + lengths[text] <= columns))
        starts[text] = row * columns + used[row]
        used[row] += lengths[text]
    return starts, columns
