"""Both papers' text has "moderately" split into "moderate -ly". Ours is as written, so these forms are aliases."""

from dst.schema import Schema, Slot
from dst.trackers.lexicon import Lexicon, letters

SUFFIXES = ("s", "ly")


def inflected_lexicons(schema: Schema) -> dict[str, Lexicon]:
    english = schema.language == "en"
    return {name: Lexicon(_inflect(slot) if english else slot, schema.language) for name, slot in schema.slots.items()}


def _inflect(slot: Slot) -> Slot:
    taken = {letters(wording) for wordings in (slot.values, *slot.aliases.values()) for wording in wordings}
    aliases = dict(slot.aliases)
    for value in slot.values:
        if value[-1:].isalpha() and slot.type not in ("time", "integer"):
            forms = [value + suffix for suffix in SUFFIXES if letters(value + suffix) not in taken]
            aliases[value] = (*aliases.get(value, ()), *forms)
    return slot.model_copy(update={"aliases": aliases})
