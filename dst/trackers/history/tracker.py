"""Labels from states, and states from scores, for a tracker that reads the whole history at every turn."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, product
from typing import TypeVar

import torch
from torch import Tensor

from dst.dialogue import DONTCARE, Dialogue, State, fold
from dst.encoders.encoder import Encoder
from dst.prediction import Change, Prediction, Query, apply
from dst.schema import Schema
from dst.trackers.base import Tracker
from dst.trackers.context import Context, Window, batches, in_groups
from dst.trackers.domains import changed_slots
from dst.trackers.history.heads import ANY, MASKED, NONE, PREDICTION, UNLABELLED, Pair, Scores
from dst.trackers.history.settings import HistorySettings
from dst.trackers.inflections import inflected_lexicons

Settings = TypeVar("Settings", bound=HistorySettings)

Reading = dict[str, Change]
"""What one window says of each slot, as a change from nothing."""

BEAM = 6
"""How many starts, and how many ends, are tried in search of a span that is a value."""
LONGEST_SPAN = 24


class HistoryTracker(Tracker[Settings, tuple[Pair, ...]]):
    room: int
    """The most tokens of history that `score` can read."""
    pick_scale = 1.0
    """Turns picklist scores into logits, for confidences."""
    value_slots: Tensor

    def __init__(self, schema: Schema, settings: Settings, encoder: Encoder) -> None:
        super().__init__(schema, settings, encoder)
        self.lexicons = inflected_lexicons(schema)
        self.slots = list(schema.slots)
        self.picklists = [name for name, slot in schema.slots.items() if settings.is_picklist(name, slot)]
        self.has_spans = len(self.picklists) < len(self.slots)
        self.values = [(name, value) for name in self.picklists for value in schema.slots[name].values]
        """All the picklists, end to end."""
        self._picks = {choice: index for index, choice in enumerate(self.values)}
        owners = torch.tensor([self.slots.index(name) for name, _ in self.values], dtype=torch.long)
        self.register_buffer("value_slots", owners, persistent=False)

    @abstractmethod
    def score(self, pairs: Sequence[Pair]) -> Scores: ...

    def own_values(self, picks: Tensor, pairs: Sequence[Pair]) -> Tensor:
        """Mask the scores, (pairs, values), of all but each pair's own picklist."""
        slots = torch.tensor([pair.slot for pair in pairs], device=picks.device)
        return picks.masked_fill(slots[:, None] != self.value_slots, MASKED)

    def size(self, example: tuple[Pair, ...]) -> int:
        return len(example[0].window)

    def labelled_turns(self, dialogues: Iterable[Dialogue]) -> Iterator[tuple[Pair, ...]]:
        """For each turn, a labelled pair for every slot."""
        for dialogue in dialogues:
            context = Context(self.tokenizer, [(turn.system, turn.user) for turn in dialogue.turns])
            before: State = {}
            set_at: dict[str, int] = {}
            for now, turn in enumerate(dialogue.turns):
                state, window = turn.state or {}, context.window(now, self.room)
                set_at |= dict.fromkeys(changed_slots(before, state), now)
                yield tuple(
                    self._label(window, slot, state[name], set_at[name], now)
                    if name in set_at and name in state
                    else Pair(window, slot)
                    for slot, name in enumerate(self.slots)
                )
                before = state

    def _label(self, window: Window, slot: int, value: str, set_at: int, now: int) -> Pair:
        name = self.slots[slot]
        if fold(value) == DONTCARE:
            return Pair(window, slot, ANY)
        if name in self.picklists:
            pick = self._picks.get((name, self.lexicons[name].spell(value) or ""), UNLABELLED)
            return Pair(window, slot, PREDICTION, pick=pick)
        # "2" is said many times: the mention that counts is the last one up to the turn that set the slot.
        turns = chain(range(set_at, -1, -1), range(set_at + 1, now + 1))
        span = next(window.mentions(self.lexicons[name], value, turns), (UNLABELLED, UNLABELLED))
        return Pair(window, slot, PREDICTION, *span)

    @torch.no_grad()
    def predict(self, queries: Sequence[Query]) -> list[list[Prediction]]:
        answers = []
        for some in in_groups(queries):
            plans = [self._plan(query) for query in some]
            readings = self._read(window for plan in plans for windows in plan.values() for window in windows)
            answers += [self._follow(query, plan, readings) for query, plan in zip(some, plans, strict=True)]
        return answers

    def _plan(self, query: Query) -> dict[int, tuple[Window, Window]]:
        """The turns to track, each with the history before and after it.

        The two start at the same token, so a value that has left the window is in neither, and stands.
        """
        context = Context(self.tokenizer, query.turns)
        plan = {}
        for turn, (system, _) in enumerate(context.turns):
            after = context.window(turn, self.room)
            # Until the window moves, one reading gives the whole state, and earlier turns need not be tracked.
            if turn >= query.start or (query.state is None and after.start > 0):
                plan[turn] = replace(after, stop=system.first - 1), after
        if plan and query.state is None and (first := min(plan)) > 0:
            plan = {first - 1: (Window(context, 0, 0), context.window(first - 1, self.room))} | plan
        return plan

    def _follow(
        self, query: Query, plan: dict[int, tuple[Window, Window]], readings: dict[Window, Reading]
    ) -> list[Prediction]:
        """Apply to the state what each turn changes in the reading, so that a caller's edits stand."""
        state, predictions = query.state or {}, []
        for turn, (before, after) in plan.items():
            changes = []
            for slot, found in readings[after].items():
                if fold(found.value or "") == fold(state.get(slot, "")):
                    continue
                found = self._with_evidence(found, after, turn)
                if found.value != readings[before][slot].value or self._restated(found, after.context, turn):
                    changes.append(replace(found, previous=state.get(slot)))
            prediction = apply(state, changes)
            state = prediction.state
            if turn >= query.start:
                predictions.append(prediction)
        return predictions

    def _with_evidence(self, found: Change, window: Window, turn: int) -> Change:
        """A picked value's evidence is its last mention in the turn."""
        if found.evidence or found.value is None or found.value == DONTCARE:
            return found
        span = next(window.mentions(self.lexicons[found.slot], found.value, [turn]), None)
        quote = span and window.quote(span)
        return replace(found, evidence=quote[1]) if quote else found

    def _restated(self, found: Change, context: Context, turn: int) -> bool:
        """Whether the user says again, in this turn, a value that the caller has overwritten."""
        alone = context.exchange(turn, self.room)
        if not found.value or not self.lexicons[found.slot].mentions(found.value, context.turns[turn][1].text):
            return False
        return self._read([alone])[alone][found.slot].value == found.value

    def _read(self, windows: Iterable[Window]) -> dict[Window, Reading]:
        nothing = {slot: Change(slot, None, None, 1.0) for slot in self.slots}
        readings = {window: dict(nothing) for window in windows}
        pairs = [Pair(window, slot) for window in readings if len(window) for slot in range(len(self.slots))]
        for batch in batches(pairs, lambda pair: len(pair.window)):
            scores = self.score(batch)
            gates = scores.gate.softmax(-1).tolist()
            for row, pair in enumerate(batch):
                readings[pair.window][self.slots[pair.slot]] = self._decide(pair, gates[row], scores, row)
        return readings

    def _decide(self, pair: Pair, gate: list[float], scores: Scores, row: int) -> Change:
        slot, choice = self.slots[pair.slot], gate.index(max(gate))
        if choice != PREDICTION:
            return Change(slot, None if choice == NONE else DONTCARE, None, gate[choice])
        if slot in self.picklists:
            assert scores.picks is not None
            chance, pick = (scores.picks[row] * self.pick_scale).softmax(0).max(0)
            return Change(slot, self.values[int(pick)][1], None, gate[choice] * float(chance))
        assert scores.span is not None
        # (start and end, beam)
        best = scores.span[row, :, : len(pair.window)].softmax(-1).topk(min(BEAM, len(pair.window)))
        starts, ends = (
            zip(*each, strict=True) for each in zip(best.values.tolist(), best.indices.tolist(), strict=True)
        )
        spans = sorted(((p * q, start, end) for (p, start), (q, end) in product(starts, ends)), reverse=True)
        for probability, start, end in spans:
            quote = end - start < LONGEST_SPAN and pair.window.quote((start, end))
            if quote and (value := self.lexicons[slot].spell(quote[0])):
                return Change(slot, value, None, gate[choice] * probability, quote[1])
        return Change(slot, None, None, gate[NONE])
