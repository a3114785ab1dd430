"""From one turn's scores to its changes: the routes are added up by the value that they give."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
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
NEW_NAME = "new name"
MOST_TRAITS = 3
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
        self, schema: Schema, leanings: Mapping[str, float] | None = None, calibration: Sequence[float] = (1.0, 0.0)
    ) -> None:
        self.schema, self.names, self.lexicons = schema, list(schema.slots), lexicons(schema)
        self.leanings = leanings or {}
        """What each of a change's `traits` adds to its log-probability, since training labels leave things out."""
        self.calibration = calibration
        """The slope and intercept that map a change's log-odds to a confidence's."""
        self._most_weight = math.exp(sum(sorted(max(0, each) for each in self.leanings.values())[-MOST_TRAITS:]))

    def changes(self, situation: Situation, scores: Scores) -> list[Change]:
        changes = []
        for slot in doubtful(scores, self._most_weight):
            previous = situation.previous[slot]
            options, pointed = self.options(slot, situation, scores)
            weights = {
                value: probability * math.exp(sum(self.leanings.get(t, 0) for t in self.traits(slot, previous, value)))
                for value, probability in options.items()
            }
            value = max(weights, key=weights.__getitem__)
            if value != previous:
                share = weights[value] / (sum(weights.values()) + max(0, 1 - sum(options.values())))
                evidence = self._evidence(slot, value, situation, pointed.get(value))
                changes.append(Change(self.names[slot], value, previous, self._confidence(share), evidence))
        return changes

    def options(
        self, slot: int, situation: Situation, scores: Scores
    ) -> tuple[dict[str | None, float], dict[str | None, Evidence]]:
        """The probability of each value that the slot may now have, and the words that the pointers found for it."""
        previous, gate = situation.previous[slot], np.exp(scores.gate[slot]).tolist()
        totals: dict[str | None, float] = defaultdict(float, {previous: gate[Route.KEEP]})
        pointed: dict[str | None, Evidence] = {}
        for value, probability, evidence in self._candidates(slot, situation, scores, gate):
            same = value is not None and previous is not None and fold(value) == fold(previous)
            totals[previous if same else value] += probability
            if evidence:
                pointed.setdefault(value, evidence)
        return totals, pointed

    def traits(self, slot: int, previous: str | None, value: str | None) -> list[str]:
        """The kinds of change that `value` is. One set of labels may have more of a kind than another."""
        if value == previous:
            return []
        if value is None:
            return ["clear"]
        traits, lexicon = ["replace"] if previous else ["fill", f"fill {self.names[slot]}"], self.lexicons[slot]
        if kind(value) != SET:
            return [*traits, DONTCARE]
        return (
            [*traits, NEW_NAME] if lexicon.slot.type == "text" and lexicon.key(value) not in lexicon.known else traits
        )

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
                yield value, gate[Route.FIND] * probability, found[1]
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


def doubtful(scores: Scores, weight: float) -> list[int]:
    """The slots that might change if the probability of changing counted `weight` times."""
    keep = np.exp(scores.gate[:, Route.KEEP])
    return np.flatnonzero(keep < (1 - keep) * weight).tolist()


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
