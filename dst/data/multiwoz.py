"""MultiWOZ's 30 slots and the label conventions of TRADE (Wu et al. 2019), which published figures follow."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from dst.data.turns import Forms
from dst.dialogue import DONTCARE, Dialogue, Turn, domain_of, fold

_NAMES = {
    "attraction": "area, name, type",
    "hotel": "area, book day, book people, book stay, internet, name, parking, pricerange, stars, type",
    "restaurant": "area, book day, book people, book time, food, name, pricerange",
    "taxi": "arriveby, departure, destination, leaveat",
    "train": "arriveby, book people, day, departure, destination, leaveat",
}
SLOTS = tuple(f"{domain}-{name}" for domain, names in _NAMES.items() for name in names.split(", "))

_UNTRACKED_DOMAINS = ("bus", "hospital", "police")
_ID = re.compile(r"(P?MUL|S?SNG|WOZ)\d+(\.json)?")
_SHORT_TIME = re.compile(r"\d:\d\d")

# Under each ending of a slot's name ("" for all slots): a value ("" for unset), and the labels that stand for it.
_SPELLINGS = {
    "": {
        "": "none, not mentioned, not mendtioned, not men, not, fun, art, cb30aq, 0 star rarting",
        DONTCARE: "any, dont care, don't care, do not care, do n't care, do nt care, does not care",
        "yes": "y, free parking, free internet",
        "no": "n, does not",
        "3": "3 .",
        "4": "4 star, 4 stars",
        "architecture": "architectural, ol",
        "centre": "ce, cen, center, center of town, centre of cambridge, centre of town, city center, in town, "
        "near city center, scentre, town center, town centre",
        "church": "churches",
        "college": "coll, colleges",
        "concert hall": "concert, concerthall",
        "east": "east area, east side",
        "friday": "next friday",
        "guest house": "guest, guesthouse, guesthouses",
        "moderate": "mo, mode, moderate -ly, moderately",
        "monday": "monda",
        "multiple sports": "mutiple sports, mutliple sports, sports",
        "museum": "mus, musuem",
        "nightclub": "night club",
        "north": "in the north, north part of town",
        "south": "the south",
        "swimming pool": "pool, swimmingpool",
        "west": "west part of town",
    },
    "area": {"": "moderate", "centre": "cent", "north": "no", "west": "we"},
    "day": {"": "no, t", "wednesday": "we"},
    "internet": {"": "4", "yes": "free"},
    "parking": {"yes": "free"},
    "pricerange": {"": "2", "cheap": "ch"},
    "stars": {"3": "3 star hotel"},
    "attraction-area": {"": "ely, museum, norwich, same area as hotel"},
    "attraction-type": {"": "galleria, gallery, gastropub, la raza, m, science"},
    "hotel-type": {
        "": "a cheap -er hotel, bed and breakfast, centre, intern, moderate -ly priced, nigh, venetian",
        "hotel": "3 star hotel, 4, hotel with free parking and free wifi",
    },
    "restaurant-area": {"": "cambridge, silver street, stansted airport"},
}


def is_id(name: str) -> bool:
    return bool(_ID.fullmatch(name))


def is_schema(slots: Iterable[str]) -> bool:
    return set(SLOTS) <= set(map(slot_name, slots))


@cache
def slot_name(name: str) -> str | None:
    """The papers' name for a slot of any release; None for one that they leave out. Other names pass unchanged."""
    if domain_of(name) in _UNTRACKED_DOMAINS or name.endswith("-book ticket"):
        return None
    return next((slot for slot in SLOTS if slot.replace(" ", "") == name.lower().replace(" ", "")), name)


@lru_cache(maxsize=1 << 14)
def spell(slot: str, label: str) -> str:
    """The conventional spelling of a label; empty when it means unset. `a|b` stays one value."""
    if slot not in SLOTS:
        return "" if fold(label) in ("none", "not mentioned") else label
    if "|" in label:
        return "|".join(filter(None, (spell(slot, part) for part in label.split("|"))))
    value = fold(label)
    for ending, spellings in _SPELLINGS.items():
        if slot.endswith(ending):
            value = next((right for right, wrong in spellings.items() if value in wrong.split(", ")), value)
    return f"0{value}" if _SHORT_TIME.fullmatch(value) else value


def conventional_forms(forms: Forms) -> Forms:
    named = {name: labels for slot, labels in forms.items() if (name := slot_name(slot))}
    return {
        slot: [*filter(None, dict.fromkeys(spell(slot, each) for each in labels))] for slot, labels in named.items()
    }


def conventional(dialogue: Dialogue) -> Dialogue:
    """The dialogue with the papers' slots and labels. Its words stay as they are."""
    return Dialogue(dialogue.id.removesuffix(".json"), tuple(map(_conventional_turn, dialogue.turns)))


def _conventional_turn(turn: Turn) -> Turn:
    if turn.state is None:
        return turn
    state, alternatives = {}, {}
    for slot, label in turn.state.items():
        if (name := slot_name(slot)) and (value := spell(name, label)):
            state[name] = value
            if slot in turn.alternatives:
                forms = conventional_forms({name: turn.alternatives[slot]})[name]
                alternatives[name] = tuple(form for form in forms if form != value)
    return Turn(turn.system, turn.user, state, {slot: forms for slot, forms in alternatives.items() if forms})
