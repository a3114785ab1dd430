"""The domain-guided tagger. Equation numbers are the paper's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from random import Random

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, kl_div
from torch.nn.utils.rnn import pad_sequence

from dst.dialogue import Dialogue, domain_of, fold
from dst.encoders.encoder import Encoder
from dst.encoders.tokenizer import Tokens
from dst.prediction import Change, Prediction, Query, apply
from dst.schema import Schema
from dst.trackers.base import Tracker
from dst.trackers.context import Context, Window, batches, in_groups
from dst.trackers.tagger.labels import EMPTY, OUTSIDE, Classes, Labelled
from dst.trackers.tagger.settings import TaggerSettings

MASKED = -1e4
NO_TAG = -100


@dataclass(frozen=True, slots=True)
class Reading:
    """What a turn's words give, whatever the previous domain. Tensors have a first axis of turns, or none."""

    summary: Tensor
    """H_[CLS]: (width,)"""
    outcomes: Tensor
    """Logits: (slots, outcomes)"""
    tags: Tensor
    """Logits: (tokens of the window, 1 + S-type slots)"""


class Tagger(Tracker[TaggerSettings, Labelled]):
    possible: Tensor
    in_domain: Tensor

    def __init__(self, schema: Schema, settings: TaggerSettings, encoder: Encoder) -> None:
        super().__init__(schema, settings, encoder)
        self.encoder = encoder
        self.classes = classes = Classes(schema)
        width, counts = encoder.width, torch.tensor([len(each) for each in classes.outcomes])
        self.domain_embedding = nn.Embedding(len(classes.domains), width)
        self.slot_embedding = nn.Embedding(len(classes.slots), width)
        self.domain = nn.Linear(2 * width, len(classes.domains))
        self.record = nn.Linear(2 * width, len(classes.tags)) if settings.record else None
        self.attention = nn.Linear(width, width, bias=False)
        self.outcome = nn.Parameter(torch.randn(len(classes.slots), int(counts.max()), 3 * width) * 0.02)
        self.tag = nn.Linear(width, len(classes.tags))
        # (slots, outcomes) and (domains, slots)
        self.register_buffer("possible", torch.arange(int(counts.max())) < counts[:, None], persistent=False)
        members = [[domain_of(slot) == domain for slot in classes.slots] for domain in classes.domains]
        self.register_buffer("in_domain", torch.tensor(members), persistent=False)

    def examples(self, dialogues: Sequence[Dialogue]) -> list[Labelled]:
        return [turn for dialogue in dialogues for turn in self.classes.label(dialogue, self.tokenizer)]

    def size(self, example: Labelled) -> int:
        return len(example.window)

    def _tokens(self, window: Window) -> tuple[Tokens, list[int]]:
        """`[CLS] system [SEP] user [SEP]`, and the place in it of each token of the window."""
        ids, cut = window.ids, max(0, window.context.owners[window.stop].first - window.start)
        tokens = self.tokenizer.pair(ids[: max(0, cut - 1)], ids[cut:])
        places = [*range(tokens.first, tokens.first + cut), *range(tokens.second, tokens.second + len(ids) - cut)]
        return tokens, places

    def read(self, windows: Sequence[Window]) -> Reading:
        texts, places = zip(*map(self._tokens, windows), strict=True)
        states = self.encoder(texts).split([len(text.ids) for text in texts])
        # (turns, width), (turns, tokens, width) and (turns, tokens)
        summary = torch.stack([each[0] for each in states])
        words = pad_sequence([each[at] for each, at in zip(states, places, strict=True)], batch_first=True)
        lengths = torch.tensor([len(at) for at in places], device=words.device)
        padding = torch.arange(words.shape[1], device=words.device) >= lengths[:, None]

        # Eq. 5, made bilinear: as printed, the slot's term is the same for every token and cancels in the softmax.
        slots = self.slot_embedding(torch.arange(len(self.classes.slots), device=words.device))
        affinity = torch.einsum("sw,btw->bst", self.attention(slots), words) / words.shape[-1] ** 0.5
        attended = affinity.masked_fill(padding[:, None], MASKED).softmax(-1) @ words  # Eq. 4
        # Eq. 3: (turns, slots, 3 width) to (turns, slots, outcomes)
        features = torch.cat([slots.expand_as(attended), attended, summary[:, None].expand_as(attended)], -1)
        outcomes = torch.einsum("bsf,sof->bso", features, self.outcome).float().masked_fill(~self.possible, MASKED)
        return Reading(summary, outcomes, self.tag(words).float())  # Eq. 6

    def guide(self, summary: Tensor, previous_domains: Tensor) -> tuple[Tensor, Tensor | None]:
        """The logits of Eq. 1, (turns, domains), and of Eq. 2, (turns, 1 + S-type slots)."""
        previous = previous_domains if self.settings.previous_domain else torch.zeros_like(previous_domains)
        features = torch.cat([summary, self.domain_embedding(previous)], -1)
        return self.domain(features).float(), None if self.record is None else self.record(features).float()

    def forward(self, examples: Sequence[Labelled], randoms: Sequence[Random]) -> Tensor:
        reading, weights = self.read([each.window for each in examples]), self.settings
        previous, domains = torch.tensor([(each.previous_domain, each.domain) for each in examples]).to(self.device).T
        outcomes = torch.tensor([each.outcomes for each in examples], device=self.device)
        tags = pad_sequence([torch.tensor(each.tags) for each in examples], True, NO_TAG).to(self.device)
        domain, record = self.guide(reading.summary, previous)

        # (turns, slots), of which only the slots of the turn's domain count (section 2.3)
        classified = cross_entropy(reading.outcomes.transpose(1, 2), outcomes, reduction="none")
        loss = (  # Eq. 8
            weights.domain_weight * cross_entropy(domain, domains, reduction="sum")
            + weights.class_weight * (classified * self.in_domain[domains]).sum()
            + weights.tag_weight
            * cross_entropy(reading.tags.transpose(1, 2), tags, ignore_index=NO_TAG, reduction="sum")
        )
        if record is None:
            return loss
        # R_real: 1/k on each of the k tagged slots, or all on [EMPTY].
        real = torch.zeros_like(record).scatter(1, tags.clamp(min=0), 1.0)
        real[:, EMPTY] = ~real[:, EMPTY + 1 :].any(1)
        return loss + weights.record_weight * kl_div(record.log_softmax(-1), real / real.sum(1, True), reduction="sum")

    @torch.no_grad()
    def predict(self, queries: Sequence[Query]) -> list[list[Prediction]]:
        answers = []
        for some in in_groups(queries):
            contexts = [Context(self.tokenizer, query.turns) for query in some]
            turns = [[each.exchange(at, self.tokenizer.room) for at in range(len(each.turns))] for each in contexts]
            readings = {}
            for batch in batches((window for windows in turns for window in windows), len):
                read = self.read(batch)
                for row, window in enumerate(batch):
                    readings[window] = Reading(read.summary[row], read.outcomes[row], read.tags[row, : len(window)])
            answers += [self._follow(query, windows, readings) for query, windows in zip(some, turns, strict=True)]
        return answers

    def _follow(self, query: Query, windows: list[Window], readings: dict[Window, Reading]) -> list[Prediction]:
        """Accumulate the turns' findings. Turns before a caller's state are read only for their domain."""
        state, predictions, domain = query.state or {}, [], torch.zeros(1, dtype=torch.long, device=self.device)
        for turn, window in enumerate(windows):
            reading = readings[window]
            logits, record = self.guide(reading.summary[None], domain)
            domain = logits.argmax(-1)
            if turn < query.start and query.state is not None:
                continue
            tags = reading.tags.softmax(-1) if record is None else constrain(reading.tags, record[0])
            found = self._tagged(window, tags) | self._classified(reading.outcomes, int(domain))
            changes = [
                replace(change, previous=state.get(slot))
                for slot, change in sorted(found.items())
                if fold(change.value or "") != fold(state.get(slot, ""))
            ]
            prediction = apply(state, changes, self.classes.domains[int(domain)])
            state = prediction.state
            if turn >= query.start:
                predictions.append(prediction)
        return predictions

    def _classified(self, logits: Tensor, domain: int) -> dict[str, Change]:
        chances, choices = logits.softmax(-1).max(-1)
        columns = self.classes.slots, self.classes.outcomes, chances.tolist(), choices.tolist()
        return {
            slot: Change(slot, outcomes[choice], None, chance)
            for slot, outcomes, chance, choice in zip(*columns, strict=True)
            if outcomes[choice] and domain_of(slot) == self.classes.domains[domain]
        }

    def _tagged(self, window: Window, tags: Tensor) -> dict[str, Change]:
        """Each slot's likeliest run of tokens that is a value."""
        chances, choices = (each.tolist() for each in tags.max(-1))
        found: dict[str, Change] = {}
        for tag, run in groupby(range(len(choices)), choices.__getitem__):
            slot, places = self.classes.tags[tag], list(run)
            quote = window.quote((places[0], places[-1]))
            if slot and quote and (value := self.classes.lexicons[slot].spell(quote[0])):
                chance = min(chances[at] for at in places)
                if slot not in found or chance >= found[slot].confidence:
                    found[slot] = Change(slot, value, None, chance, quote[1])
        return found


def constrain(tags: Tensor, record: Tensor) -> Tensor:
    """Eq. 7 from logits, renormalised: (tokens, 1 + S-type slots).

    The outside tag takes R's largest entry. [EMPTY]'s is near zero whenever a turn has a value, and would leave no
    token untagged.
    """
    weights = record.clone()
    weights[OUTSIDE] = record.max()
    return (tags + weights).softmax(-1)
