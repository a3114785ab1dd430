"""Text to tokens, without torch, for any fast Hugging Face tokenizer."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import tokenizers


@dataclass(frozen=True, slots=True)
class Pieces:
    """A text's token ids, with no special tokens, and the characters that each covers."""

    ids: list[int]
    offsets: list[tuple[int, int]]


@dataclass(frozen=True, slots=True)
class Tokens:
    """An encoder's input. Its first text starts at position `first`, and its second at `second`."""

    ids: list[int]
    types: list[int]
    first: int
    second: int


class Tokenizer:
    def __init__(self, backend: tokenizers.Tokenizer, limit: int) -> None:
        self.backend = backend
        backend.no_padding()
        backend.no_truncation()
        backend.encode_special_tokens = True  # "[SEP]" typed by a user is text.
        self.limit = limit
        """The most tokens that the encoder reads at once, special ones included."""
        probe = backend.encode("a", "a")
        first, second = ([at for at, text in enumerate(probe.sequence_ids) if text == which] for which in (0, 1))
        self._around = probe.ids[: first[0]], probe.ids[first[-1] + 1 : second[0]], probe.ids[second[-1] + 1 :]
        self._types = probe.type_ids[first[0]], probe.type_ids[second[0]]
        self.room = limit - sum(map(len, self._around))
        """The most tokens that the two texts of a pair may have together."""

    def __reduce__(self) -> tuple:
        """A pickled backend forgets `encode_special_tokens`."""
        return type(self), (self.backend, self.limit)

    def pieces(self, text: str) -> Pieces:
        encoding = self.backend.encode(text, add_special_tokens=False)
        return Pieces(encoding.ids, encoding.offsets)

    def pair(self, first: Sequence[int], second: Sequence[int]) -> Tokens:
        """`[CLS] first [SEP] second [SEP]`, or this encoder's equivalent."""
        before, between, after = self._around
        head, tail = [*before, *first, *between], [*second, *after]
        types = [self._types[0]] * len(head) + [self._types[1]] * len(tail)
        return Tokens(head + tail, types, len(before), len(head))

    def single(self, text: str) -> Tokens:
        """`[CLS] text [SEP]`."""
        encoding = self.backend.encode(text)
        return Tokens(encoding.ids, encoding.type_ids, len(self._around[0]), len(encoding.ids))

    def save(self, folder: Path) -> None:
        self.backend.save(str(folder / "tokenizer.json"), pretty=False)
        (folder / "limit.txt").write_text(str(self.limit))

    @classmethod
    def restore(cls, folder: Path) -> Self:
        backend = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
        return cls(backend, int((folder / "limit.txt").read_text()))
