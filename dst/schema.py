"""The slots that a tracker fills, and what is known of their values."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Literal

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from dst import storage
from dst.dialogue import DONTCARE, Dialogue, fold
from dst.errors import DstError, explain
from dst.values import ValueType, infer_type


class Slot(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    description: str = ""
    """What the slot holds: "price range of the hotel"."""
    type: ValueType | None = None
    """`text`, `time` or `integer`; inferred from the training values when left out."""
    values: tuple[str, ...] = ()
    """Known values, never `dontcare`."""
    closed: bool = False
    """Whether `values` are the only ones allowed."""
    aliases: dict[str, tuple[str, ...]] = {}
    """A value's other wordings: `centre: [downtown, city center]`."""
    questions: tuple[str, ...] = ()
    """How a system asks for the slot: "Which area?"."""
    phrasings: tuple[str, ...] = ()
    """How a user states it, for the generator: "in the {value}"."""
    strategy: Literal["span", "picklist"] | None = None
    """How the papers' trackers predict it, overriding their own rule."""


class Schema(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    slots: dict[str, Slot]
    language: str = "en"
    """The language in which number words are read."""


def slot_words(name: str) -> str:
    """A slot's name as plain words: `hotel book day` for `hotel-book_day`."""
    return re.sub(r"[-_\s]+", " ", name).strip()


def read_schema(path: str) -> Schema:
    """Read a schema from YAML or JSON."""
    try:
        # BaseLoader keeps `yes`, `no` and `19:30` as the text that they are.
        return Schema.model_validate(yaml.load(storage.read_bytes(path), yaml.BaseLoader))
    except yaml.YAMLError as error:
        raise DstError(f"{path} is not valid YAML or JSON: {error}") from None
    except ValidationError as error:
        raise explain(error, path) from None


def infer_schema(dialogues: Iterable[Dialogue], declared: Schema | None = None) -> Schema:
    """The declared schema, completed with the slots, values and types of the training dialogues."""
    declared = declared or Schema(slots={})
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for dialogue in dialogues:
        for name, value in dict.fromkeys(pair for turn in dialogue.turns for pair in (turn.state or {}).items()):
            seen[name][value] += 1
    names = sorted({*declared.slots, *seen})
    if not names:
        raise DstError("The training dialogues set no slot. Give their turns a `state`.")
    slots = {name: _complete(name, declared.slots.get(name, Slot()), seen[name], declared.language) for name in names}
    return declared.model_copy(update={"slots": slots})


def _complete(name: str, slot: Slot, seen: Counter[str], language: str) -> Slot:
    """Declared values come first, then the others from the commonest down, one spelling of each."""
    taken = {DONTCARE, *(fold(alias) for aliases in slot.aliases.values() for alias in aliases)}
    values = {fold(value): value for value in (*slot.values, *slot.aliases) if fold(value) != DONTCARE}
    for value, _ in seen.most_common():
        if fold(value) in taken or fold(value) in values:
            continue
        if slot.closed:
            raise DstError(
                f"The training data gives the closed slot {name!r} the value {value!r}. "
                "Add it to the slot's `values` or `aliases` in the schema, or correct the label."
            )
        values[fold(value)] = value
    kind = slot.type or infer_type(seen or Counter(slot.values), language)
    return slot.model_copy(update={"values": tuple(values.values()), "type": kind})
