"""DS-DST. Equation numbers are the paper's."""

from collections.abc import Sequence
from math import ceil
from random import Random

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize
from torch.nn.utils.rnn import pad_sequence

from dst.dialogue import Dialogue
from dst.encoders.encoder import Encoder
from dst.schema import Schema
from dst.trackers.dual_strategy.settings import DsDstSettings
from dst.trackers.dual_strategy.wording import represent
from dst.trackers.history.heads import GATES, MASKED, NONE, Pair, Scores, gate_and_span_losses, hinge, labels_of
from dst.trackers.history.tracker import HistoryTracker

VALUES_AT_ONCE = 256


class DualStrategy(HistoryTracker[DsDstSettings]):
    pick_scale = 20.0
    value_vectors: Tensor

    def __init__(self, schema: Schema, settings: DsDstSettings, encoder: Encoder) -> None:
        super().__init__(schema, settings, encoder)
        self.encoder = encoder
        self.gate = nn.Linear(encoder.width, len(GATES))
        self.span = nn.Linear(encoder.width, 2) if self.has_spans else None
        self.register_buffer("value_vectors", torch.zeros(len(self.values), encoder.width))

        room = self.tokenizer.room - max(0, self.tokenizer.limit - settings.max_tokens)
        words = [represent(name, slot, settings.representation) for name, slot in schema.slots.items()]
        self.slot_ids = [self.tokenizer.pieces(each).ids[: room // 4] for each in words]
        self.room = room - max(map(len, self.slot_ids))

    @torch.no_grad()
    def prepare(self, train: Sequence[Dialogue]) -> None:
        """Eq. 6. The encoder is not yet fine-tuned, so one pass now stands for the paper's second, fixed BERT."""
        training = self.encoder.training
        self.encoder.eval()
        for at in range(0, len(self.values), VALUES_AT_ONCE):
            texts = [self.tokenizer.single(value[: self.room]) for _, value in self.values[at : at + VALUES_AT_ONCE]]
            states = self.encoder(texts).split([len(text.ids) for text in texts])
            self.value_vectors[at : at + VALUES_AT_ONCE] = torch.stack([each[0] for each in states])
        self.encoder.train(training)

    def examples(self, dialogues: Sequence[Dialogue]) -> list[tuple[Pair, ...]]:
        """Each is one pass of the encoder: a filled slot, or one drawn from a group of a turn's empty slots."""
        examples: list[tuple[Pair, ...]] = []
        for pairs in self.labelled_turns(dialogues):
            empty = tuple(pair for pair in pairs if pair.gate == NONE)
            groups = ceil(len(empty) * self.settings.empty_share)
            examples += [(pair,) for pair in pairs if pair.gate != NONE]
            examples += [empty[group::groups] for group in range(groups)]
        return examples

    def score(self, pairs: Sequence[Pair]) -> Scores:
        # Eq. 1: (tokens, width) for each pair
        texts = [self.tokenizer.pair(self.slot_ids[pair.slot], pair.window.ids) for pair in pairs]
        states = self.encoder(texts)
        lengths = [len(text.ids) for text in texts]
        # (pairs, width)
        summary = states[torch.tensor([0, *lengths[:-1]], device=states.device).cumsum(0)]
        gate = self.gate(summary).float()  # Eq. 2
        span = picks = None
        if self.span is not None:
            # Eq. 4: (tokens, 2) for each pair, of which only the history's tokens can be chosen
            logits = zip(self.span(states).float().split(lengths), texts, pairs, strict=True)
            history = [each[text.second : text.second + len(pair.window)] for each, text, pair in logits]
            span = pad_sequence(history, batch_first=True, padding_value=MASKED).transpose(1, 2)
        if self.values:
            # Eq. 7: (pairs, values)
            picks = self.own_values(normalize(summary.float()) @ normalize(self.value_vectors.float()).T, pairs)
        return Scores(gate, span, picks)

    def forward(self, examples: Sequence[tuple[Pair, ...]], randoms: Sequence[Random]) -> Tensor:
        pairs = [random.choice(group) for group, random in zip(examples, randoms, strict=True)]
        scores, labels = self.score(pairs), labels_of(pairs, self.device)
        # Eq. 9: (pairs,)
        losses = gate_and_span_losses(scores, labels)
        if scores.picks is not None:
            losses = losses + hinge(scores.picks, labels.pick, self.settings.margin)
        return (losses * losses.new_tensor([len(group) for group in examples])).sum()
