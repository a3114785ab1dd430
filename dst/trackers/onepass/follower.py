"""Following conversations turn by turn, on the tracker's own previous state, whatever runs the network."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from threading import Lock
from typing import Any, NamedTuple, Protocol

import numpy as np
from cachetools import LRUCache

from dst.dialogue import State
from dst.prediction import Change, Exchange, Prediction, Query, apply
from dst.trackers.onepass.choice import Chooser, Scores, Situation
from dst.trackers.onepass.gazetteer import Gazetteer
from dst.trackers.onepass.inputs import TurnTokens, WordVectors, distances, kind, tokenize

CACHED_TOKENS = 1 << 16
CACHED_STATES = 1 << 13
ABREAST = 64
"""How many conversations advance together."""


class Step(NamedTuple):
    """`Decoder.forward`'s inputs for one turn, without the axes B and T. `memory` has an entry for each turn."""

    memory: list[Any]
    speakers: np.ndarray
    listed: np.ndarray
    distance: np.ndarray
    summary: np.ndarray
    previous: np.ndarray
    kind: np.ndarray


class Engine(Protocol):
    def read(self, turns: Sequence[TurnTokens]) -> Sequence[Any]:
        """Each turn's memory, in the engine's own form."""

    def decode(self, steps: Sequence[Step]) -> Sequence[Scores]: ...


class Encoding(NamedTuple):
    tokens: TurnTokens
    memory: Any


class TurnCache(LRUCache[Exchange, Encoding]):
    """Encodings by their text, bounded in tokens. Text that yields few tokens is counted by its length."""

    def __init__(self) -> None:
        super().__init__(CACHED_TOKENS, lambda kept: len(kept.tokens.speakers) + sum(map(len, kept.tokens.text)) // 256)
        self.hits = self.misses = 0


@dataclass(slots=True)
class _Walk:
    """A query on its way: `state` is the one before `turn`."""

    query: Query
    turn: int
    state: State
    prefixes: list[bytes]
    """A digest of the first n turns for each n; none if the caller gave the state."""
    encodings: dict[int, Encoding] = field(default_factory=dict)
    predictions: list[Prediction] = field(default_factory=list)


Reading = tuple[_Walk, range]
"""A walk, and a window of its turns."""


class Follower:
    """Both caches hold only what the words alone decide, so a miss changes nothing but the time."""

    def __init__(self, engine: Engine, vectors: WordVectors, chooser: Chooser, history: int) -> None:
        self.engine, self.vectors, self.chooser, self.history = engine, vectors, chooser, history
        self.gazetteer = Gazetteer(chooser.schema)
        self.cache = TurnCache()
        self._states: LRUCache[bytes, State] = LRUCache(CACHED_STATES)
        self._lock = Lock()

    def predict(self, queries: Sequence[Query]) -> list[list[Prediction]]:
        answers = []
        with self._lock:
            for first in range(0, len(queries), ABREAST):
                walks = [self._begin(query) for query in queries[first : first + ABREAST]]
                while active := [walk for walk in walks if walk.turn < len(walk.query.turns)]:
                    self._advance(active)
                answers += [walk.predictions for walk in walks]
        return answers

    def score(self, queries: Sequence[Query]) -> Iterator[tuple[Situation, Scores]]:
        """The network's scores for the turn `start` of each query, on the query's state."""
        for first in range(0, len(queries), ABREAST):
            yield from self._score(self._read([self._begin(query) for query in queries[first : first + ABREAST]]))

    def _begin(self, query: Query) -> _Walk:
        if query.state is not None:
            return _Walk(query, query.start, query.state, [])
        prefixes = list(accumulate(query.turns, _extend, initial=b""))
        turn = next((turn for turn in range(query.start, 0, -1) if prefixes[turn] in self._states), 0)
        return _Walk(query, turn, self._states[prefixes[turn]] if turn else {}, prefixes)

    def _advance(self, walks: list[_Walk]) -> None:
        readings = self._read(walks)
        proposed = self._propose(readings)
        for walk, changes, echoes in zip(walks, proposed, self._echoes(readings, proposed), strict=True):
            prediction = apply(walk.state, [change for change in changes if (change.slot, change.value) not in echoes])
            if walk.turn >= walk.query.start:
                walk.predictions.append(prediction)
            walk.encodings.pop(walk.turn - self.history + 1, None)
            walk.turn, walk.state = walk.turn + 1, dict(prediction.state)
            if walk.prefixes:
                self._states[walk.prefixes[walk.turn]] = walk.state

    def _echoes(self, readings: list[Reading], proposed: list[list[Change]]) -> list[set[tuple[str, str | None]]]:
        """The changes that are the history speaking: this turn alone would not make them, and an earlier one would.

        They were made then and have been undone since, by the user or by the caller, so they are not made again.
        """
        doubts = [
            {(change.slot, change.value) for change in changes if len(window) > 1 and not _said(change, walk)}
            for (walk, window), changes in zip(readings, proposed, strict=True)
        ]

        def made(parts: Callable[[range], list[range]]) -> list[set[tuple[str, str | None]]]:
            trials = [
                (at, (w, part)) for at, (w, window) in enumerate(readings) if doubts[at] for part in parts(window)
            ]
            found: list[set[tuple[str, str | None]]] = [set() for _ in readings]
            for (at, _), changes in zip(trials, self._propose([reading for _, reading in trials]), strict=True):
                found[at] |= {(change.slot, change.value) for change in changes}
            return found

        doubts = list(map(set.difference, doubts, made(lambda window: [window[-1:]])))
        return list(map(set.intersection, doubts, made(lambda window: [window[:end] for end in range(1, len(window))])))

    def _propose(self, readings: list[Reading]) -> list[list[Change]]:
        """The changes that each window's last turn would make to its walk's state."""
        return [self.chooser.changes(*scored) for scored in self._score(readings)] if readings else []

    def _score(self, readings: list[Reading]) -> Iterator[tuple[Situation, Scores]]:
        situations, steps = [], []
        for walk, window in readings:
            tokens = [walk.encodings[turn].tokens for turn in window]
            previous = [walk.state.get(name) for name in self.chooser.names]
            lengths = [len(turn.speakers) for turn in tokens]
            situations.append(Situation(window[-1], tokens, previous))
            steps.append(
                Step(
                    [walk.encodings[turn].memory for turn in window],
                    np.concatenate([turn.speakers for turn in tokens]),
                    np.concatenate([turn.listed for turn in tokens]),
                    distances(np.arange(window.start, window.stop), window[-1], self.history).repeat(lengths),
                    np.array(sum(lengths[:-1]) + tokens[-1].summary),
                    self.vectors(previous),
                    np.array([kind(value) for value in previous]),
                )
            )
        return zip(situations, self.engine.decode(steps), strict=True)

    def _read(self, walks: list[_Walk]) -> list[Reading]:
        """Each walk with the window that ends at its turn, encoded."""
        readings = [(walk, range(max(0, walk.turn - self.history + 1), walk.turn + 1)) for walk in walks]
        wanted = [(walk, turn) for walk, window in readings for turn in window if turn not in walk.encodings]
        found = {text: self.cache.get(text) for text in (walk.query.turns[turn] for walk, turn in wanted)}
        missing = [
            tokenize(self.vectors.tokenizer, self.gazetteer, text) for text, kept in found.items() if kept is None
        ]
        self.cache.hits += len(wanted) - len(missing)
        self.cache.misses += len(missing)
        for tokens, memory in zip(missing, self.engine.read(missing) if missing else [], strict=True):
            found[tokens.text] = encoding = Encoding(tokens, memory)
            if self.cache.getsizeof(encoding) <= CACHED_TOKENS:
                self.cache[tokens.text] = encoding
        for walk, turn in wanted:
            walk.encodings[turn] = found[walk.query.turns[turn]]  # type: ignore[assignment]
        return readings


def _said(change: Change, walk: _Walk) -> bool:
    """Whether the user's latest words state the value."""
    return change.evidence is not None and (change.evidence.turn, change.evidence.speaker) == (walk.turn, "user")


def _extend(digest: bytes, turn: Exchange) -> bytes:
    return hashlib.blake2b(digest + f"{len(turn[0])} {turn[0]}{turn[1]}".encode(), digest_size=16).digest()
