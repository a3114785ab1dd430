"""Which words of a text state a value that a slot is known to take."""

from collections import defaultdict
from collections.abc import Iterator

from dst.schema import Schema
from dst.trackers.lexicon import Span, letters, words
from dst.values import read_integer, read_time


class Gazetteer:
    def __init__(self, schema: Schema) -> None:
        self.language, self.size = schema.language, len(schema.slots)
        slots = list(schema.slots.values())
        holders: dict[str, set[int]] = defaultdict(set)
        for number, slot in enumerate(slots):
            for wording in (*slot.values, *(alias for aliases in slot.aliases.values() for alias in aliases)):
                holders[letters(wording)].add(number)
        self._holders = {wording: sorted(numbers) for wording, numbers in holders.items()}
        self._prefixes = {wording[:end] for wording in holders for end in range(1, len(wording) + 1)}
        self._typed = [
            (read, numbers)
            for kind, read in (("integer", read_integer), ("time", read_time))
            if (numbers := [number for number, slot in enumerate(slots) if slot.type == kind])
        ]

    def __call__(self, text: str) -> Iterator[tuple[Span, list[int]]]:
        """Each such stretch of characters, with the numbers of its slots. Any number or time counts as known."""
        found = words(text)
        for first, (wording, start, end) in enumerate(found):
            yield from (
                ((start, end), slots) for read, slots in self._typed if read(wording, self.language) is not None
            )
            following = first + 1
            while wording in self._prefixes:
                if wording in self._holders:
                    yield (start, found[following - 1][2]), self._holders[wording]
                if following == len(found):
                    break
                wording, following = wording + found[following][0], following + 1
