"""What a training dialogue teaches: each turn's previous state, and every route that leads to the gold one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, product
from random import Random

import numpy as np

from dst.dialogue import Turn, fold
from dst.trackers.lexicon import Lexicon
from dst.trackers.onepass.inputs import EMPTY, INDIFFERENT, SET, Route, TurnTokens, kind
from dst.trackers.onepass.rehearsal import Rehearser
from dst.trackers.onepass.settings import OnePassSettings
from dst.trackers.onepass.swaps import holds_names

SPANS = 6
"""The most mentions of a value that count, the latest first."""
OVERRULED = 0.15
"""The share of values stated for an empty slot that get a previous value to replace. Logs have few changes of mind."""


@dataclass(frozen=True, slots=True)
class Example:
    """A dialogue, or a stretch of a long one. Turns before `first` are only history."""

    turns: Sequence[Turn]
    first: int
    rehearser: Rehearser | None = None


@dataclass(slots=True)
class ValueTarget:
    """A (turn, slot) whose gold is a real value, and the choices within each route that give it."""

    turn: int
    slot: int
    new: bool
    known: int = -1
    spans: list[tuple[int, int]] = field(default_factory=list)
    sources: list[int] = field(default_factory=list)


@dataclass(slots=True)
class Targets:
    previous: list[list[str | None]]
    """(T, S)"""
    route: np.ndarray
    """(T, S): which of keep, clear and dontcare gives the gold, or -1."""
    values: list[ValueTarget]


class Teacher:
    def __init__(self, lexicons: dict[str, Lexicon], settings: OnePassSettings) -> None:
        self.names, self.lexicons, self.settings = list(lexicons), list(lexicons.values()), settings
        self.holds_names = np.array([holds_names(lexicon) for lexicon in self.lexicons])
        self._rows = [{fold(value): row for row, value in enumerate(each.slot.values)} for each in self.lexicons]

    def __call__(
        self, example: Example, tokens: Sequence[TurnTokens], random: Random, strange: bool = False
    ) -> Targets:
        """If `strange`, names that can be found count as being on no picklist."""
        starts = [0, *accumulate(len(turn.speakers) for turn in tokens)]

        def spans_in(at: int, side: int, slot: int, value: str) -> list[tuple[int, int]]:
            mentions = self.lexicons[slot].mentions(value, tokens[at].text[side])
            found = [tokens[at].locate(side, span) for span in mentions]
            return [(starts[at] + span[0], starts[at] + span[1]) for span in found if span]

        states = [[(turn.state or {}).get(name) for name in self.names] for turn in example.turns]
        empty: list[str | None] = [None] * len(self.names)
        targets = Targets([empty] * len(states), np.full((len(states), len(self.names)), -1), [])
        for at in range(example.first, len(states)):
            oldest = max(0, at - self.settings.history + 1)
            previous, gold = list(states[at - 1] if at else empty), list(states[at])
            self._disturb(previous, gold, states[oldest - 1] if oldest else empty, example.turns[at].user, random)
            targets.previous[at] = previous
            for slot, (before, value) in enumerate(zip(previous, gold, strict=True)):
                same = before == value or (before is not None and value is not None and fold(before) == fold(value))
                route = {EMPTY: Route.CLEAR, INDIFFERENT: Route.DONTCARE, SET: -1}[kind(value)]
                targets.route[at, slot] = Route.KEEP if same else route
                if value is None or kind(value) != SET:
                    continue
                if same:
                    # Only a value that the user repeats may be found again. Else the routes learn to give the old one.
                    spans, sources = spans_in(at, 1, slot, value), []
                else:
                    said = product(range(oldest, at + 1), (0, 1))
                    spans = [span for turn, side in said for span in spans_in(turn, side, slot, value)]
                    sources = self._sources(slot, value, previous)
                if spans or not same:
                    row = -1 if strange and spans and self.holds_names[slot] else self._row(slot, value)
                    targets.values.append(ValueTarget(at, slot, not same, row, spans[-SPANS:], sources))
        return targets

    def _disturb(
        self, previous: list[str | None], gold: list[str | None], ancient: list[str | None], said: str, random: Random
    ) -> None:
        """Hide some previous values and edit others. `ancient` is the state before the turns that are read."""
        for slot, before in enumerate(previous):
            if (value := gold[slot]) is None and before is None:
                continue
            chance, values = random.random(), self.lexicons[slot].slot.values
            if before is None:
                if value and values and chance < OVERRULED and self.lexicons[slot].mentions(value, said):
                    previous[slot] = random.choice(values)
            elif chance < self.settings.hide_previous:
                if before != ancient[slot]:
                    previous[slot] = None
            elif chance < self.settings.hide_previous + self.settings.edits and values:
                previous[slot] = random.choice(values)
                if value == before and not self.lexicons[slot].mentions(before, said):
                    gold[slot] = previous[slot]

    def _row(self, slot: int, value: str) -> int:
        lexicon = self.lexicons[slot]
        return self._rows[slot].get(fold(value), lexicon.known.get(lexicon.key(value), [-1])[0])

    def _sources(self, slot: int, value: str, previous: list[str | None]) -> list[int]:
        key = self.lexicons[slot].key
        return [other for other, held in enumerate(previous) if held and other != slot and key(held) == key(value)]
