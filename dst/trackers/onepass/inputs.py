"""Turns and states as arrays: what training and every runtime feed to the network."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

import numpy as np

from dst.dialogue import DONTCARE, fold
from dst.encoders.tokenizer import Pieces, Tokenizer, Tokens
from dst.prediction import Exchange
from dst.trackers.lexicon import Span
from dst.trackers.onepass.gazetteer import Gazetteer

SPECIAL, SYSTEM, USER = range(3)
"""Whose token it is."""
STYLES = 6
EMPTY, INDIFFERENT, SET = range(3)
"""The kinds of previous value."""
DISTANCES = 8
"""Turn distances have a bucket each, and the last holds all further ones. The index after it means "not read"."""


class Route(IntEnum):
    KEEP = 0
    CLEAR = 1
    DONTCARE = 2
    CLASSIFY = 3
    FIND = 4
    COPY = 5


@dataclass(frozen=True, slots=True)
class TurnTokens:
    """`[CLS] system [SEP] user [SEP]`, in as many chunks as the encoder's limit calls for."""

    text: Exchange
    pieces: tuple[Pieces, Pieces]
    chunks: list[Tokens]
    positions: tuple[list[int], list[int]]
    """Where each of the system's and the user's pieces is, counting through all chunks."""
    speakers: np.ndarray
    capitals: np.ndarray
    """1 where the token begins with a capital: the mark of a name, which an uncased encoder does not see."""
    listed: np.ndarray
    """(tokens, slots): whether the token is part of a value that the slot is known to take."""
    summary: int
    """The position of the last chunk's `[CLS]`."""

    @property
    def styles(self) -> np.ndarray:
        """Each token's speaker and case, as one number below `STYLES`."""
        return 2 * self.speakers + self.capitals

    def locate(self, side: int, span: Span) -> Span | None:
        """The positions of the first and last token of some characters of the system (0) or the user (1)."""
        offsets = self.pieces[side].offsets
        first = bisect_right(offsets, span[0], key=lambda offset: offset[1])
        last = bisect_left(offsets, span[1], key=lambda offset: offset[0]) - 1
        return (self.positions[side][first], self.positions[side][last]) if first <= last else None

    def characters(self, first: int, last: int) -> tuple[int, Span] | None:
        """The inverse of `locate`; None unless both tokens are in one utterance."""
        if self.speakers[first] == SPECIAL or self.speakers[first] != self.speakers[last]:
            return None
        side = int(self.speakers[first]) - SYSTEM
        offsets, positions = self.pieces[side].offsets, self.positions[side]
        return side, (offsets[bisect_left(positions, first)][0], offsets[bisect_left(positions, last)][1])


def tokenize(tokenizer: Tokenizer, gazetteer: Gazetteer, text: Exchange) -> TurnTokens:
    system, user = map(tokenizer.pieces, text)
    split, total = len(system.ids), len(system.ids) + len(user.ids)
    chunks: list[Tokens] = []
    positions: tuple[list[int], list[int]] = [], []
    length = 0
    # Chunks are filled from the end, so that the user's last words are together.
    for end in reversed(range(total, 0, -tokenizer.room) or [0]):
        start = max(0, end - tokenizer.room)
        first, second = system.ids[start:end], user.ids[max(0, start - split) : max(0, end - split)]
        chunk = tokenizer.pair(first, second)
        positions[0].extend(range(length + chunk.first, length + chunk.first + len(first)))
        positions[1].extend(range(length + chunk.second, length + chunk.second + len(second)))
        chunks.append(chunk)
        length += len(chunk.ids)
    speakers = np.full(length, SPECIAL)
    speakers[positions[0]], speakers[positions[1]] = SYSTEM, USER
    capitals = np.zeros_like(speakers)
    for utterance, pieces, places in zip(text, (system, user), positions, strict=True):
        capitals[places] = [utterance[start:end].lstrip()[:1].isupper() for start, end in pieces.offsets]
    listed, summary = np.zeros((length, gazetteer.size), dtype=bool), length - len(chunks[-1].ids)
    turn = TurnTokens(text, (system, user), chunks, positions, speakers, capitals, listed, summary)
    for side, utterance in enumerate(text):
        for span, slots in gazetteer(utterance):
            if located := turn.locate(side, span):
                listed[located[0] : located[1] + 1, slots] = True
    return turn


def distances(turn_of_token: np.ndarray, turn: np.ndarray | int, history: int) -> np.ndarray:
    """The distance bucket of each token from `turn`."""
    back = turn - turn_of_token
    return np.where((back >= 0) & (back < history), np.minimum(back, DISTANCES - 1), DISTANCES)


def kind(value: str | None) -> int:
    return EMPTY if value is None else INDIFFERENT if fold(value) == DONTCARE else SET


class WordVectors:
    """A text as the mean of its tokens' pretrained vectors, so that unseen values have one too."""

    def __init__(self, tokenizer: Tokenizer, table: np.ndarray) -> None:
        self.tokenizer, self.table = tokenizer, table
        self._mean = lru_cache(maxsize=1 << 12)(self._average)

    def _average(self, text: str | None) -> np.ndarray:
        ids = self.tokenizer.pieces(text).ids if text else []
        return self.table[ids].sum(0) / max(1, len(ids))

    def __call__(self, texts: Sequence[str | None]) -> np.ndarray:
        """(texts, encoder width)"""
        return np.array([self._mean(text) for text in texts], dtype=np.float32)
