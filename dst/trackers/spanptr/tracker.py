"""A pointer network: a bidirectional LSTM reads the history once, and a decoder points at each slot's span."""

from collections.abc import Sequence
from random import Random

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm
from torch.nn.utils.rnn import pad_sequence

from dst.dialogue import Dialogue
from dst.encoders.encoder import Encoder
from dst.schema import Schema
from dst.trackers.context import SPEAKERS, Window
from dst.trackers.history.heads import GATES, MASKED, Pair, Scores, gate_and_span_losses, labels_of, surprisal
from dst.trackers.history.tracker import HistoryTracker
from dst.trackers.spanptr.settings import SpanPtrNewSettings

SPEAKER_WIDTH = 8


class Pointer(nn.Module):
    """One step of the decoder: it takes an input, then scores each token against its new state."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.cell = nn.LSTMCell(inputs, width)
        self.query = nn.Linear(width, 2 * width, bias=False)

    def forward(
        self, inputs: Tensor, state: tuple[Tensor, Tensor], memory: Tensor, padding: Tensor
    ) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        """Logits, (pairs, tokens), over a memory of (pairs, tokens, 2 width); and the new state."""
        state = self.cell(inputs, state)
        logits = torch.einsum("ptw,pw->pt", memory, self.query(state[0]))
        return logits.float().masked_fill(padding, MASKED), state


class SpanPtr(HistoryTracker[SpanPtrNewSettings]):
    word_vectors: Tensor

    def __init__(self, schema: Schema, settings: SpanPtrNewSettings, encoder: Encoder) -> None:
        super().__init__(schema, settings, encoder)
        self.room = settings.max_tokens
        # The encoder's table, fixed, so that words that training lacks stay comparable. The rest of it is dropped.
        table = encoder.model.get_input_embeddings().get_parameter("weight").detach()
        self.register_buffer("word_vectors", layer_norm(table, table.shape[1:]))
        inputs, width = table.shape[1] + SPEAKER_WIDTH, settings.width
        self.speaker = nn.Embedding(len(SPEAKERS), SPEAKER_WIDTH)
        self.slot = nn.Embedding(len(self.slots), inputs)
        self.dropout = nn.Dropout(settings.dropout)
        # Two LSTMs on padded rows take the fused kernels, which one bidirectional LSTM on packed rows does not.
        self.rightward = nn.LSTM(inputs, width, batch_first=True)
        self.leftward = nn.LSTM(inputs, width, batch_first=True)
        self.start = Pointer(inputs, width)
        self.end = Pointer(inputs, width) if self.has_spans else None
        self.gate = nn.Linear(3 * width, len(GATES))
        self.pick = nn.Linear(3 * width, len(self.values)) if self.values else None

    def examples(self, dialogues: Sequence[Dialogue]) -> list[tuple[Pair, ...]]:
        return list(self.labelled_turns(dialogues))

    def _encode(self, windows: Sequence[Window]) -> tuple[Tensor, Tensor, Tensor]:
        """Inputs, (windows, tokens, inputs); states, (windows, tokens, 2 width); and lengths."""
        rows = [
            [each.ids, [SPEAKERS.index(said.speaker) for said in each.context.owners[each.start : each.stop]]]
            for each in windows
        ]
        ids, speakers = pad_sequence([torch.tensor(row).T for row in rows], batch_first=True).to(self.device).unbind(-1)
        inputs = torch.cat([self.dropout(self.word_vectors[ids]), self.speaker(speakers)], -1)
        lengths = torch.tensor([len(each) for each in windows], device=self.device)
        # (windows, tokens): reverses each row's words, and leaves its padding after them
        mirror = (lengths[:, None] - 1 - torch.arange(ids.shape[1], device=self.device)) % ids.shape[1]
        own = torch.arange(len(windows), device=self.device)[:, None]
        leftward = self.leftward(inputs[own, mirror])[0][own, mirror]
        return inputs, self.dropout(torch.cat([self.rightward(inputs)[0], leftward], -1)), lengths

    def score(self, pairs: Sequence[Pair]) -> Scores:
        rows = {window: row for row, window in enumerate(dict.fromkeys(pair.window for pair in pairs))}
        inputs, states, lengths = self._encode(list(rows))
        row, slot, gold = torch.tensor([(rows[each.window], each.slot, each.start) for each in pairs]).to(self.device).T
        # (pairs, tokens, 2 width), (pairs, tokens) and (pairs, width)
        memory = states.index_select(0, row)
        padding = torch.arange(memory.shape[1], device=self.device) >= lengths[row, None]
        last = states[row, lengths[row] - 1, : self.settings.width]

        start, state = self.start(self.slot(slot), (last, torch.zeros_like(last)), memory, padding)
        # (pairs, 3 width)
        summary = torch.cat([state[0], torch.einsum("pt,ptw->pw", start.softmax(-1).to(memory.dtype), memory)], -1)
        span = None
        if self.end is not None:
            first_word = inputs[row, torch.where(gold >= 0, gold, start.argmax(-1))]
            span = torch.stack([start, self.end(first_word, state, memory, padding)[0]], 1)
        picks = None if self.pick is None else self.own_values(self.pick(summary).float(), pairs)
        return Scores(self.gate(summary).float(), span, picks)

    def forward(self, examples: Sequence[tuple[Pair, ...]], randoms: Sequence[Random]) -> Tensor:
        pairs = [pair for turn in examples for pair in turn]
        scores, labels = self.score(pairs), labels_of(pairs, self.device)
        losses = gate_and_span_losses(scores, labels)
        return (losses if scores.picks is None else losses + surprisal(scores.picks, labels.pick)).sum()
