"""The tagger's classes, and each turn's labels, derived from the states."""

from collections.abc import Iterator
from dataclasses import dataclass

from dst.dialogue import DONTCARE, Dialogue, State, domain_of, fold
from dst.encoders.tokenizer import Tokenizer
from dst.schema import Schema, Slot
from dst.trackers.context import Context, Window
from dst.trackers.domains import changed_slots, turn_domains
from dst.trackers.inflections import inflected_lexicons

OUTSIDE = EMPTY = 0
"""The tag of a token that is no slot's value, and the record's [EMPTY]. S-type slots count from 1 in both."""
UNMENTIONED = 0
ANSWERS = frozenset({"yes", "no", "true", "false"})


def is_c_type(slot: Slot) -> bool:
    """Whether the slot is answered with yes or no: half its values, at least, since labels have strays ("free")."""
    if slot.strategy:
        return slot.strategy == "picklist" and bool(slot.values)
    return 0 < len(slot.values) <= 2 * sum(fold(value) in ANSWERS for value in slot.values)


@dataclass(frozen=True, slots=True)
class Labelled:
    window: Window
    previous_domain: int
    domain: int
    outcomes: list[int]
    """For each slot, an index into its `Classes.outcomes`."""
    tags: list[int]
    """For each token of the window."""


class Classes:
    def __init__(self, schema: Schema) -> None:
        self.lexicons = inflected_lexicons(schema)
        self.slots = list(schema.slots)
        self.domains: list[str | None] = [None, *sorted({domain_of(name) for name in self.slots})]
        self.tags: list[str | None] = [None, *(name for name, slot in schema.slots.items() if not is_c_type(slot))]
        self.outcomes: list[list[str | None]] = [
            [None, DONTCARE, *(slot.values if is_c_type(slot) else ())] for slot in schema.slots.values()
        ]
        """What classifying each slot can give. An S-type slot is classified too, since no tag can say dontcare."""

    def label(self, dialogue: Dialogue, tokenizer: Tokenizer) -> Iterator[Labelled]:
        context = Context(tokenizer, [(turn.system, turn.user) for turn in dialogue.turns])
        domains = [self.domains.index(each) if each in self.domains else 0 for each in [None, *turn_domains(dialogue)]]
        before: State = {}
        for now, turn in enumerate(dialogue.turns):
            state, window = turn.state or {}, context.exchange(now, tokenizer.room)
            new = {slot: state[slot] for slot in changed_slots(before, state) if slot in state}
            outcomes = [self._outcome(index, new.get(slot)) for index, slot in enumerate(self.slots)]
            yield Labelled(window, domains[now], domains[now + 1], outcomes, self._tags(window, now, new))
            before = state

    def _outcome(self, slot: int, value: str | None) -> int:
        if value is not None:
            value = DONTCARE if fold(value) == DONTCARE else self.lexicons[self.slots[slot]].spell(value)
        return self.outcomes[slot].index(value) if value in self.outcomes[slot] else UNMENTIONED

    def _tags(self, window: Window, turn: int, new: State) -> list[int]:
        """Each new value tags its last mention that another slot has not taken."""
        tags = [OUTSIDE] * len(window)
        for slot, value in new.items():
            if slot in self.tags and fold(value) != DONTCARE:
                for first, last in window.mentions(self.lexicons[slot], value, [turn]):
                    if not any(tags[first : last + 1]):
                        tags[first : last + 1] = [self.tags.index(slot)] * (last + 1 - first)
                        break
        return tags
