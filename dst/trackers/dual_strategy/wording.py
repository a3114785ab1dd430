"""The three ways to put a slot into words (section 5.1)."""

from dst.dialogue import domain_of
from dst.schema import Slot, slot_words

RUN_TOGETHER = {"pricerange": "price range", "leaveat": "leave at", "arriveby": "arrive by"}
"""MultiWOZ's names, which the paper spells out."""


def represent(name: str, slot: Slot, representation: str) -> str:
    """The schema's description or first question when it has one, and otherwise words made from the name."""
    domain = domain_of(name)
    own = " ".join(RUN_TOGETHER.get(word, word) for word in slot_words(name.removeprefix(domain)).split())
    if representation == "concatenation":
        return f"{slot_words(domain)} {own}".strip()
    description = slot.description or (f"{own} of the {slot_words(domain)}" if domain else own)
    if representation == "description":
        return description
    return slot.questions[0] if slot.questions else f"what is the {description.removeprefix('the ').rstrip('.')}?"
