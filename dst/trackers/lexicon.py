"""How a slot's values are worded: where a text states one, and how a found wording is spelt in the state."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

import regex

from dst.schema import Schema, Slot
from dst.values import read_integer, read_time, write_time

Span = tuple[int, int]
Key = str | int

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"[{_UNSPACED}]|[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]+|\p{{N}}+(?:[.,:]\p{{N}}+)*", regex.V1)
_TIME_WORDS = 7
"""The longest wording of a time that is looked for: "a quarter past seven in the evening"."""


@lru_cache(maxsize=1 << 10)
def words(text: str) -> tuple[tuple[str, int, int], ...]:
    """Each run of letters or digits, folded, with its span. Scripts without spaces have a word for each character."""
    return tuple((unicodedata.normalize("NFKC", word[0]).casefold(), *word.span()) for word in _WORD.finditer(text))


def letters(text: str) -> str:
    """A text without its case, spaces and punctuation: `Nando's` and `nandos` agree."""
    return "".join(word for word, _, _ in words(text)) or text


class Lexicon:
    """One slot's values. Wordings with the same `key` mean the same."""

    def __init__(self, slot: Slot, language: str) -> None:
        self.slot = slot
        self.language = language
        self._aliases = {letters(alias): value for value, aliases in slot.aliases.items() for alias in aliases}
        self.key = lru_cache(maxsize=1 << 12)(self._key)
        self.known: dict[Key, list[int]] = defaultdict(list)
        """The positions in `slot.values` of each key's spellings, commonest first."""
        for index, value in enumerate(slot.values):
            self.known[self.key(value)].append(index)
        self.known = dict(self.known)
        self._twelve_hour = 2 * sum(letters(value).endswith("m") for value in slot.values) > len(slot.values)
        self._lower_case = all(value == value.lower() for value in slot.values)

    def _key(self, wording: str) -> Key:
        wording = self._aliases.get(letters(wording), wording)
        number = self._read(wording)
        return letters(wording) if number is None else number

    def _read(self, wording: str) -> int | None:
        if self.slot.type == "time":
            return read_time(wording, self.language)
        return read_integer(wording, self.language) if self.slot.type == "integer" else None

    def spell(self, wording: str) -> str | None:
        """The value that a wording gives, or None if the slot cannot hold it."""
        key = self.key(wording)
        if key in self.known:
            return self.slot.values[self.known[key][0]]
        if self.slot.closed:
            return None
        if isinstance(key, int):
            return write_time(key, self._twelve_hour) if self.slot.type == "time" else str(key)
        if self.slot.type in ("time", "integer") or not words(wording):
            return None
        return " ".join((wording.lower() if self._lower_case else wording).split())

    def mentions(self, value: str, text: str) -> list[Span]:
        """Where `text` states `value`, in any of its wordings, from left to right and without overlaps."""
        key = self.key(value)
        wordings = {letters(value), *(alias for alias, meant in self._aliases.items() if self.key(meant) == key)}
        spans = [span for wording in wordings for span in _literal(wording, text)]
        if isinstance(key, int):
            spans += [span for span in self._numeric(text) if self._read(text[slice(*span)]) == key]
        kept: list[Span] = []
        for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
            if not kept or start >= kept[-1][1]:
                kept.append((start, end))
        return kept

    def _numeric(self, text: str) -> Iterator[Span]:
        """The runs of words that might be a number or a time: those with a number, or a time by name, early on."""
        found = words(text)
        lead, length = (2, _TIME_WORDS) if self.slot.type == "time" else (0, 3)
        for at, (word, _, _) in enumerate(found):
            if word[0].isdigit() or read_integer(word, self.language) is not None or self._read(word) is not None:
                for first in range(max(0, at - lead), at + 1):
                    yield from ((found[first][1], end) for _, _, end in found[at : first + length])


def _literal(wording: str, text: str) -> Iterator[Span]:
    found = words(text)
    for first, (word, start, _) in enumerate(found):
        if wording.startswith(word):
            read = ""
            for part, _, end in found[first : first + len(wording)]:
                read += part
                if read == wording:
                    yield start, end
                if not wording.startswith(read):
                    break


def lexicons(schema: Schema) -> list[Lexicon]:
    """A lexicon for each slot, in the schema's order."""
    return [Lexicon(slot, schema.language) for slot in schema.slots.values()]
