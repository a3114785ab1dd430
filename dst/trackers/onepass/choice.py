"""From one turn's scores to its changes: the routes are added up by the value that they give."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Final, NamedTuple

import numpy as np

from dst.dialogue import DONTCARE, fold
from dst.prediction import Change, Evidence
from dst.schema import Schema
from dst.trackers.lexicon import lexicons, words
from dst.trackers.onepass.inputs import SET, Route, TurnTokens, kind

CANDIDATES = 4
"""How many of the likeliest known values, starts, ends and sources are weighed."""
LONGEST_SPAN = 32
NEGLIGIBLE = 1e-3
SPEAKERS: Final = ("system", "user")


class Scores(NamedTuple):
    """`Decoder.forward`'s log-probabilities for one turn, a row for each slot."""

    gate: np.ndarray
    known: np.ndarray
    start: np.ndarray
    end: np.ndarray
    source: np.ndarray


@dataclass(frozen=True, slots=True)
class Situation:
    """All that a turn's prediction depends on."""

    turn: int
    window: Sequence[TurnTokens]
    """The turns that are read, ending with this one."""
    previous: Sequence[str | None]


class Chooser:
    def __init__(
        self, schema: Schema, stay_empty: float = 1.0, novelty: float = 1.0, calibration: Sequence[float] = (1.0, 0.0)
    ) -> None:
        self.schema, self.names, self.lexicons = schema, list(schema.slots), lexicons(schema)
        self.stay_empty = stay_empty
        """Multiplies the probability of leaving an empty slot empty, since labels leave things out."""
        self.novelty = novelty
        """Multiplies the probability of a found name that training never saw, which may be a misspelt known one."""
        self.calibration = calibration
        """The slope and intercept that map a route sum's log-odds to a confidence's."""

    def changes(self, situation: Situation, scores: Scores) -> list[Change]:
        gates = np.exp(scores.gate)
        changes = []
        for slot, (previous, keep) in enumerate(zip(situation.previous, gates[:, Route.KEEP].tolist(), strict=True)):
            stay = self.stay_empty if previous is None else 1.0
            if keep * stay >= 1 - keep:
                continue
            totals: dict[str | None, float] = defaultdict(float, {previous: keep * stay})
            pointed: dict[str | None, Evidence] = {}
            for value, probability, evidence in self._candidates(slot, situation, scores, gates[slot].tolist()):
                same = value is not None and previous is not None and fold(value) == fold(previous)
                totals[previous if same else value] += probability
                if evidence:
                    pointed.setdefault(value, evidence)
            value = max(totals, key=totals.__getitem__)
            if value != previous:
                evidence = self._evidence(slot, value, situation, pointed.get(value))
                changes.append(Change(self.names[slot], value, previous, self._confidence(totals[value]), evidence))
        return changes

    def _candidates(
        self, slot: int, situation: Situation, scores: Scores, gate: list[float]
    ) -> Iterator[tuple[str | None, float, Evidence | None]]:
        lexicon = self.lexicons[slot]

        def spell(wording: str) -> str | None:
            """Where the labels spell one value in several ways, the classifier says which."""
            rows = lexicon.known.get(lexicon.key(wording))
            return lexicon.slot.values[max(rows, key=scores.known[slot].item)] if rows else lexicon.spell(wording)

        yield None, gate[Route.CLEAR], None
        yield DONTCARE, gate[Route.DONTCARE], None
        for row, probability in _likeliest(scores.known[slot, : len(lexicon.slot.values)]):
            yield lexicon.slot.values[row], gate[Route.CLASSIFY] * probability, None
        ends = _likeliest(scores.end[slot])
        spans = [(p * q, first, last) for first, p in _likeliest(scores.start[slot]) for last, q in ends]
        for probability, first, last in sorted(spans, reverse=True):
            found = _quote(situation, first, last) if probability > NEGLIGIBLE else None
            if found and (value := spell(found[0])):
                novel = lexicon.slot.type == "text" and lexicon.key(value) not in lexicon.known
                yield value, gate[Route.FIND] * probability * (self.novelty if novel else 1.0), found[1]
        for other, probability in _likeliest(scores.source[slot]):
            held = situation.previous[other]
            if held and other != slot and kind(held) == SET and (value := spell(held)):
                yield value, gate[Route.COPY] * probability, None

    def _evidence(self, slot: int, value: str | None, situation: Situation, found: Evidence | None) -> Evidence | None:
        """The latest utterance that states the value, and within it the words that the pointers `found`."""
        if value is None or kind(value) != SET:
            return None
        for back, turn in enumerate(reversed(situation.window)):
            for side in (1, 0):
                if found and (found.turn, found.speaker) == (situation.turn - back, SPEAKERS[side]):
                    return found
                if spans := self.lexicons[slot].mentions(value, turn.text[side]):
                    return Evidence(situation.turn - back, SPEAKERS[side], *spans[-1])
        return None

    def _confidence(self, probability: float) -> float:
        slope, intercept = self.calibration
        return 0.5 + 0.5 * math.tanh(0.5 * (slope * log_odds(probability) + intercept))


def log_odds(probability: float) -> float:
    probability = min(max(probability, 1e-6), 1 - 1e-6)
    return math.log(probability / (1 - probability))


def _likeliest(log_probabilities: np.ndarray) -> list[tuple[int, float]]:
    likely = np.flatnonzero(log_probabilities > math.log(NEGLIGIBLE))
    pairs = zip(likely.tolist(), np.exp(log_probabilities[likely]).tolist(), strict=True)
    return sorted(pairs, key=lambda pair: -pair[1])[:CANDIDATES]


def _quote(situation: Situation, first: int, last: int) -> tuple[str, Evidence] | None:
    """The whole words from one position of the window to another, if they lie in one utterance."""
    if not 0 <= last - first < LONGEST_SPAN:
        return None
    for at, turn in enumerate(situation.window, situation.turn - len(situation.window) + 1):
        if first < len(turn.speakers):
            located = turn.characters(first, last) if last < len(turn.speakers) else None
            if not located:
                return None
            side, (start, end) = located
            touched = [word for word in words(turn.text[side]) if word[1] < end and word[2] > start]
            if touched:
                start, end = touched[0][1], max(end, touched[-1][2])
            return turn.text[side][start:end], Evidence(at, SPEAKERS[side], start, end)
        first, last = first - len(turn.speakers), last - len(turn.speakers)
    return None
