"""What the generator makes of a schema: each slot's usable values, its role, and the slots that it can refer to."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import accumulate
from random import Random

from dst.data.generator.wording import INHERIT, Kind, Role, Rules, Scope, Wording, expand, lines_of
from dst.dialogue import DONTCARE, domain_of, fold
from dst.errors import DstError
from dst.schema import Schema, Slot, slot_words
from dst.values import infer_type, read_integer, read_time, write_time

SHORT_LIST = 10
"""An open list longer than this is taken to run from its commonest value to its rarest."""


@dataclass(eq=False)
class Domain:
    name: str
    scopes: list[Rules]
    topics: list["Topic"] = field(default_factory=list)

    def say(self, rule: str, random: Random, **blanks: str) -> str:
        return expand(rule, self.scopes, {"domain": slot_words(self.name)} | blanks, random)


@dataclass(eq=False)
class Topic:
    """A slot, ready to be talked about."""

    name: str
    slot: Slot
    domain: Domain
    wording: Wording
    kind: Kind
    values: list[str]
    role_name: str | None = None
    sources: list["Topic"] = field(default_factory=list)
    """The slots whose values this one plainly may take, as in "on the same day"."""

    def __post_init__(self) -> None:
        self.words = fold(slot_words(self.name.removeprefix(f"{self.domain.name}-")))
        self.spellings = {fold(value): value for value in self.values}
        self.spellings |= {fold(alias): value for value, aliases in self.slot.aliases.items() for alias in aliases}
        count = len(self.values)
        ranked = count > SHORT_LIST and not self.slot.closed and self.kind != "time"
        self._odds = list(accumulate(1 / (1 + ranked * (2.5 * rank / count) ** 3) for rank in range(count)))
        sentences = [each for each in self.slot.phrasings if each.endswith(tuple(".?!。"))]
        phrases = [each for each in self.slot.phrasings if each not in sentences]
        own = {"after": phrases, "sentence": sentences, "ask": self.slot.questions, "noun": self.slot.nouns}
        # Repeated, so that the schema's few lines are not lost among the stock's many.
        self._own: Rules = {rule: (*lines, *lines, *lines, INHERIT) for rule, lines in own.items() if lines}

    @property
    def role(self) -> Role:
        return self.wording.roles.get(self.role_name or "", _NO_ROLE)

    def draw(self, random: Random) -> str:
        return random.choices(self.values, cum_weights=self._odds)[0]

    def can_say(self, rule: str, value: str) -> bool:
        return bool(lines_of(rule, self._scopes(value)))

    def say(self, rule: str, value: str, random: Random, **blanks: str) -> str:
        """A text of `rule` about `value`, which is empty for rules that name none."""
        scopes = self._scopes(value)
        known = {
            "domain": slot_words(self.domain.name),
            "slot": self.words,
            "value": self._spoken(value, scopes, random),
        }
        return expand(rule, scopes, known | blanks, random)

    def _scopes(self, value: str) -> list[Rules]:
        key = fold(value)
        if value and self.kind == "time":
            key = write_time(read_time(value, self.wording.language) or 0)
        elif self.kind == "flag":
            key = _flag(value, self.wording) or ""
        general = self.wording.kinds.get(self.kind, Scope())
        return [self._own, *self.role.rules_for(key), *general.rules_for(key), *self.domain.scopes]

    def _spoken(self, value: str, scopes: list[Rules], random: Random) -> str:
        """The value in words that can mean no other."""
        if not value:
            return ""
        if (aliases := self.slot.aliases.get(value)) and random.random() < 0.4:
            return random.choice(aliases)
        language, numbers = self.wording.language, self.wording.numbers
        blanks = {"value": value, "title": " ".join(word[:1].upper() + word[1:] for word in value.split())}
        if self.kind == "time":
            minutes = read_time(value, language) or 0
            spoken = expand("value", scopes, blanks | _clock(minutes, numbers), random)
            return spoken if read_time(spoken, language) == minutes else value
        if self.kind == "integer":
            blanks["words"] = numbers.get(read_integer(value, language) or 0, value)
        spoken = expand("value", scopes, blanks, random)
        return spoken if self.spellings.get(fold(spoken), value) == value else value


_NO_ROLE = Role(slot=re.compile(""))


def _clock(minutes: int, numbers: dict[int, str]) -> dict[str, str]:
    hour, minute = divmod(minutes, 60)
    parts = {"hour": hour % 12 or 12, "next_hour": hour % 12 + 1, "minute": minute, "left": 60 - minute, "hour24": hour}
    digits = {name: str(number) for name, number in parts.items()} | {"hh": f"{hour:02}", "mm": f"{minute:02}"}
    return digits | {f"{name}_words": numbers.get(number, str(number)) for name, number in parts.items()}


def _flag(value: str, wording: Wording) -> str | None:
    return next((answer for answer, pattern in wording.flags.items() if pattern.fullmatch(fold(value))), None)


def prepare(schema: Schema, wording: Wording) -> list[Domain]:
    """The schema's domains, each with its topics."""
    domains = {name: Domain(name, _domain_scopes(name, schema, wording)) for name in map(domain_of, schema.slots)}
    for name, slot in schema.slots.items():
        domain = domains[domain_of(name)]
        kind, values = usable_values(slot, schema, wording)
        if not values:
            raise DstError(f"The slot {name!r} has no {kind} value to talk about. Give it examples under `values`.")
        domain.topics.append(Topic(name, slot, domain, wording, kind, values))
    for domain in domains.values():
        _cast(domain.topics, wording)
        domain.topics = [replace(topic, values=_without_synonyms(topic)) for topic in domain.topics]
    topics = [topic for domain in domains.values() for topic in domain.topics]
    for topic in topics:
        topic.sources = [other for other in topics if _implies_reference(topic, other)]
    return list(domains.values())


def _domain_scopes(name: str, schema: Schema, wording: Wording) -> list[Rules]:
    stock = [rules for pattern, rules in wording.domains.items() if pattern.fullmatch(fold(slot_words(name)))]
    nouns = schema.domains.get(name)
    own: list[Rules] = [{"thing": (*nouns, INHERIT) if stock and name else nouns}] if nouns else []
    return [*own, *stock, wording.common]


def usable_values(slot: Slot, schema: Schema, wording: Wording) -> tuple[Kind, list[str]]:
    """A slot's kind, and its values less the slips that a list taken from real labels has."""
    values = [value for value in dict.fromkeys((*slot.values, *slot.aliases)) if fold(value) != DONTCARE]
    if values and all(_flag(value, wording) for value in values):
        return "flag", values
    kind = slot.type or infer_type(Counter(values), schema.language)
    if kind != "text":
        read = read_time if kind == "time" else read_integer
        values = [value for value in values if read(value, schema.language) is not None]
        if not slot.closed:
            values = _more_times(values, schema.language) if kind == "time" else values or list("12345678")
    elif not slot.closed:
        known = set(map(fold, values))
        values = [value for value in values if not _is_slip(fold(value), known) and not _flag(value, wording)]
    return kind, values


def _is_slip(value: str, known: set[str]) -> bool:
    """Two labels in one, as `north|east` or `sundaymonday`; `northeast` and `football` are too short to be."""
    cuts = range(5, len(value) - 4)
    return bool(re.search(r"\w[|<>]\w", value)) or any(value[:cut] in known and value[cut:] in known for cut in cuts)


def _more_times(values: list[str], language: str) -> list[str]:
    """The commoner examples, and the quarter hours between them in the same clock."""
    known = {read_time(value, language) or 0: value for value in reversed(values)}
    usual = {read_time(value, language) or 0 for value in values[: max(SHORT_LIST, len(values) // 2)]}
    first, last = (min(usual), max(usual)) if len(usual) > 1 else (7 * 60, 22 * 60)
    twelve_hour = 2 * sum("m" in fold(value) for value in values) > len(values)
    times = sorted({*usual, *range(first + -first % 15, last + 1, 15)})
    return [known.get(minutes) or write_time(minutes, twelve_hour) for minutes in times]


def _cast(topics: list[Topic], wording: Wording) -> None:
    """Give roles to one domain's slots. Two slots of one role get none: "on Monday" would not say which is meant."""
    owners = Counter(value for topic in topics for value in topic.spellings)
    for topic in topics:
        if topic.kind == "text" and any(owners[value] > 1 for value in topic.spellings):
            topic.kind = "shared"
        topic.role_name = next((name for name, role in wording.roles.items() if _fits(topic, role)), None)
    cast = Counter(topic.role_name for topic in topics)
    for topic in topics:
        if cast[topic.role_name] > 1:
            topic.role_name = None


def _fits(topic: Topic, role: Role) -> bool:
    usual = [value for value in topic.values if not role.usual or role.usual.fullmatch(fold(value))]
    return topic.kind in role.kinds and bool(role.slot.fullmatch(topic.words)) and 2 * len(usual) > len(topic.values)


def _without_synonyms(topic: Topic) -> list[str]:
    """The first of the values that are said alike, as `centre` and `center` are, so that the words give one label."""
    alike = [pattern for pattern, rules in topic.role.values.items() if "value" in rules]
    first: dict[re.Pattern[str] | str, str] = {}
    for value in topic.values:
        first.setdefault(next((pattern for pattern in alike if pattern.fullmatch(fold(value))), value), value)
    return list(first.values())


def _implies_reference(topic: Topic, other: Topic) -> bool:
    """Whether two domains' slots hold the same sort of thing, by their roles or names and by their values."""
    if topic.domain is other.domain or topic.kind == "flag":
        return False
    if topic.role_name:
        alike = other.role_name in ((topic.role_name,) if topic.role.refers_to is None else topic.role.refers_to)
    else:
        alike = topic.words == other.words
    common = topic.spellings.keys() & other.spellings.keys()
    return alike and 3 * len(common) >= min(len(topic.values), len(other.values))
