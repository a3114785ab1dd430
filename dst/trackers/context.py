"""A conversation as one run of tokens, each of which can be traced back to its words."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from dst.encoders.tokenizer import Tokenizer
from dst.prediction import Evidence, Exchange, Query
from dst.trackers.lexicon import Lexicon

SPEAKERS: tuple[Literal["system", "user"], ...] = ("system", "user")

TOKENS_AT_ONCE = 4096
QUERIES_AT_ONCE = 64

Item = TypeVar("Item")
Span = tuple[int, int]
"""The positions of a first and a last token."""


@dataclass(frozen=True, slots=True)
class Utterance:
    """Its token `i` covers the characters `offsets[i]`, and is at position `first + i` of the context."""

    turn: int
    speaker: Literal["system", "user"]
    text: str
    first: int
    offsets: list[tuple[int, int]]

    @property
    def stop(self) -> int:
        return self.first + len(self.offsets)

    def span(self, start: int, end: int) -> Span | None:
        """The tokens that cover the characters `start:end`."""
        covering = [at for at, (left, right) in enumerate(self.offsets, self.first) if left < end and right > start]
        return (covering[0], covering[-1]) if covering else None

    def evidence(self, span: Span) -> Evidence:
        """The characters of a span of tokens, less the space that some tokenizers count as part of a word."""
        start, end = self.offsets[span[0] - self.first][0], self.offsets[span[1] - self.first][1]
        return Evidence(self.turn, self.speaker, end - len(self.text[start:end].lstrip()), end)


class Context:
    """`system [SEP] user [SEP] system [SEP] user ...`. Each utterance is tokenised once, here."""

    def __init__(self, tokenizer: Tokenizer, turns: Sequence[Exchange]) -> None:
        separator = tokenizer.pair([], []).ids[-1]
        self.ids: list[int] = []
        self.owners: list[Utterance] = []
        """Each token's utterance. A separator belongs to the one before it."""
        self.turns: list[tuple[Utterance, Utterance]] = []
        for turn, exchange in enumerate(turns):
            said = []
            for speaker, text in zip(SPEAKERS, exchange, strict=True):
                pieces = tokenizer.pieces(text)
                said.append(Utterance(turn, speaker, text, len(self.ids), pieces.offsets))
                self.ids += [*pieces.ids, separator]
                self.owners += [said[-1]] * (len(pieces.ids) + 1)
            self.turns.append((said[0], said[1]))

    def window(self, turn: int, room: int) -> "Window":
        """The history up to the user's words at `turn`, less its oldest tokens if it has more than `room`."""
        stop = self.turns[turn][1].stop
        return Window(self, max(0, stop - room), stop)

    def exchange(self, turn: int, room: int) -> "Window":
        """The same for that turn alone."""
        system, user = self.turns[turn]
        return Window(self, max(system.first, user.stop - room), user.stop)


@dataclass(frozen=True, slots=True)
class Window:
    """The tokens `start:stop` of a context. Spans given to it and by it count from `start`."""

    context: Context
    start: int
    stop: int

    def __len__(self) -> int:
        return max(0, self.stop - self.start)

    @property
    def ids(self) -> list[int]:
        return self.context.ids[self.start : self.stop]

    def quote(self, span: Span) -> tuple[str, Evidence] | None:
        """A span's words and their place; None unless it lies within one utterance."""
        first, last = span[0] + self.start, span[1] + self.start
        if not first <= last < self.stop or last >= (said := self.context.owners[first]).stop:
            return None
        evidence = said.evidence((first, last))
        return said.text[evidence.start : evidence.end], evidence

    def mentions(self, lexicon: Lexicon, value: str, turns: Iterable[int]) -> Iterator[Span]:
        """Where `turns` state a value: turn by turn in the order given, and each from its last word back."""
        for turn in turns:
            for said in reversed(self.context.turns[turn]):
                for characters in reversed(lexicon.mentions(value, said.text) if said.stop > self.start else []):
                    if (span := said.span(*characters)) and span[0] >= self.start:
                        yield span[0] - self.start, span[1] - self.start


def batches(items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Items of like size together, at most `TOKENS_AT_ONCE` tokens at a time once padded."""
    batch: list[Item] = []
    for item in sorted(items, key=size):
        if batch and (len(batch) + 1) * (size(item) + 8) > TOKENS_AT_ONCE:
            yield batch
            batch = []
        batch.append(item)
    if batch:
        yield batch


def in_groups(queries: Sequence[Query]) -> Iterator[Sequence[Query]]:
    """Enough queries at a time to fill batches, and few enough to hold what is read of them."""
    return (queries[at : at + QUERIES_AT_ONCE] for at in range(0, len(queries), QUERIES_AT_ONCE))
