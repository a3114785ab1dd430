"""The slots that a tracker fills, and what is known of their values."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator
from pydantic_core import PydanticCustomError

from dst.dialogue import DONTCARE, Dialogue, domain_of, fold
from dst.documents import read_document
from dst.errors import DstError
from dst.values import ValueType, infer_type


def _texts(items: Any) -> Any:
    """A list as people write it: one item may stand alone, and JSON's `true` is a value like any other."""
    if isinstance(items, str) and "," in items:
        raise PydanticCustomError("list", "this could be one item or several; write a list, as in [north, south]")
    items = [] if items is None else [items] if isinstance(items, str) else items
    if not isinstance(items, list | tuple):
        raise PydanticCustomError("list", "write a list, as in [north, south]")
    if not all(isinstance(item, str | bool) for item in items):
        raise PydanticCustomError("text", "an item is null or nested; remove it, or put it in quotes if it is text")
    return [str(item).lower() if isinstance(item, bool) else item for item in items]


Texts = Annotated[tuple[str, ...], BeforeValidator(_texts)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_left_out(cls, given: Any) -> Any:
        if not isinstance(given, dict | None):
            keys = ", ".join(cls.model_fields)
            raise PydanticCustomError("keys", "write `key: value` entries here, from: {keys}", {"keys": keys})
        return {key: value for key, value in (given or {}).items() if value is not None or key not in cls.model_fields}


class Slot(_Section):
    description: str = ""
    """What the slot holds: "price range of the hotel"."""
    type: ValueType | None = None
    """`text`, `time` or `integer`; inferred from the training values when left out."""
    values: Texts = ()
    """Known values, never `dontcare`."""
    closed: bool = False
    """Whether `values` are the only ones allowed."""
    aliases: dict[str, Texts] = {}
    """A value's other wordings: `centre: [downtown, city center]`."""
    questions: Texts = ()
    """How a system asks for the slot: "Which area?"."""
    phrasings: Texts = ()
    """How a user states it, for the generator: the phrase "in the {value}", or a sentence with its full stop."""
    nouns: Texts = ()
    """What users call the slot, for the generator: "part of town"."""
    refers_to: Texts = ()
    """Slots whose value a user may point to instead of saying it again, for the generator."""
    strategy: Literal["span", "picklist"] | None = None
    """How the papers' trackers predict it, overriding their own rule."""


class Schema(_Section):
    slots: dict[str, Slot] = {}
    language: str = "en"
    """The language in which number words are read."""
    domains: dict[str, Texts] = {}
    """What users call each domain, for the generator: `hotel: [hotel, place to stay]`."""


def slot_words(name: str) -> str:
    """A slot's name as plain words: `hotel book day` for `hotel-book_day`."""
    return re.sub(r"[-_\s]+", " ", name).strip()


def read_schema(path: str) -> Schema:
    """Read a schema from YAML or JSON, refusing one that contradicts itself."""
    schema = read_document(path, Schema)
    if not schema.slots and "language" not in schema.model_fields_set:
        raise DstError(f"{path} declares no slot. List them under `slots`, as in `hotel-area: {{values: [north]}}`.")
    language = re.fullmatch(r"([a-z]{2,3})(?:[-_]\w+)*", fold(schema.language))
    if not language:
        raise DstError(f"{path}: language: {schema.language!r} is not a language code. Write one such as en or de.")
    if strays := schema.domains.keys() - set(map(domain_of, schema.slots)):
        raise DstError(f"{path}: domains: no slot's name starts with '{min(strays)}-'. Correct or remove the entry.")
    spellings = Counter(map(fold, schema.slots))
    slots = {}
    for name, slot in schema.slots.items():
        where = f"{path}: slot {name!r}"
        if not name or name != " ".join(name.split()) or spellings[fold(name)] > 1:
            raise DstError(f"{where} is blank, has stray spaces or differs from another only in case. Rename it.")
        if strays := set(slot.refers_to) - (schema.slots.keys() - {name}):
            raise DstError(f"{where} refers to {min(strays)!r}, which is not another slot here. Correct or declare it.")
        slots[name] = _tidy(slot, where)
    return schema.model_copy(update={"slots": slots, "language": language[1]})


def _tidy(slot: Slot, where: str) -> Slot:
    """The slot with one spelling of each value, and each alias under the one value that it means."""

    def plain(text: str) -> str:
        """Pasted text has no-break spaces, and exported numbers have decimal points."""
        return " ".join(text.split()).removesuffix(".0" if slot.type == "integer" else "")

    values: dict[str, str] = {DONTCARE: DONTCARE}
    for value in map(plain, (*slot.values, *slot.aliases)):
        values.setdefault(fold(value), value)
    meanings = dict(values)
    aliases: dict[str, tuple[str, ...]] = {}
    for key, wordings in slot.aliases.items():
        value = values[fold(plain(key))]
        for alias in map(plain, wordings):
            if fold(alias) not in meanings:
                meanings[fold(alias)] = value
                aliases[value] = (*aliases.get(value, ()), alias)
            elif (other := meanings[fold(alias)]) != value:
                raise DstError(f"{where}: {alias!r} would mean both {other!r} and {value!r}. Keep it for one of them.")
    del values[DONTCARE]
    if "" in meanings:
        raise DstError(f"{where} has a blank value or alias. Remove it: an unset slot needs no value.")
    if slot.closed and not values:
        raise DstError(f"{where} is closed but has no values. List them under `values`, or remove `closed`.")
    if silent := [phrasing for phrasing in slot.phrasings if "{value}" not in phrasing]:
        raise DstError(f"{where}: the phrasing {silent[0]!r} does not say the value. Put {{value}} in it.")
    return slot.model_copy(update={"values": tuple(values.values()), "aliases": aliases})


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
