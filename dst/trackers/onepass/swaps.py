"""Replacing a dialogue's names and times, so that the tracker learns to read them and not to remember them."""

from collections.abc import Sequence
from random import Random

from dst.dialogue import Turn
from dst.encoders.tokenizer import Tokenizer
from dst.trackers.lexicon import Key, Lexicon, words
from dst.trackers.onepass.inputs import SET, kind
from dst.values import write_time

MANY_VALUES = 15
_HOURS = ("twelve", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven")


def holds_names(lexicon: Lexicon) -> bool:
    """Whether users will bring values of their own: the slot is open, and has many values or values of many words."""
    slot = lexicon.slot
    phrases = sum(len(words(value)) > 1 for value in slot.values)
    return slot.type == "text" and not slot.closed and (len(slot.values) >= MANY_VALUES or phrases >= 4)


class Swapper:
    def __init__(self, lexicons: dict[str, Lexicon], tokenizer: Tokenizer, invented: float) -> None:
        self.lexicons = {
            name: lexicon
            for name, lexicon in lexicons.items()
            if lexicon.slot.values and (holds_names(lexicon) or lexicon.slot.type == "time")
        }
        self.tokenizer = tokenizer
        self.vocabulary = tokenizer.backend.get_vocab_size()
        self.invented = invented

    def __call__(self, turns: Sequence[Turn], random: Random) -> list[Turn]:
        """The dialogue with another value, in its words and its labels, for each that can safely be replaced."""
        turns = list(turns)
        pairs = dict.fromkeys(pair for turn in turns for pair in (turn.state or {}).items())
        for name, value in pairs:
            if name in self.lexicons and kind(value) == SET:
                turns = self._swap(turns, self.lexicons[name], value, random)
        return turns

    def _swap(self, turns: list[Turn], lexicon: Lexicon, old: str, random: Random) -> list[Turn]:
        key = lexicon.key(old)
        holders = [{slot for slot, value in (turn.state or {}).items() if lexicon.key(value) == key} for turn in turns]
        first = next((at for at, slots in enumerate(holders) if slots), None)
        if first is None or any(slot not in self.lexicons for slots in holders for slot in slots):
            return turns
        if not any(lexicon.mentions(old, text) for turn in turns[: first + 1] for text in (turn.system, turn.user)):
            return turns
        if lexicon.slot.type == "time":
            wording, label = self._time(lexicon, random)
        else:
            wording = label = self._name(lexicon, old, _plain_words(turns), random)
        taken: set[Key] = {lexicon.key(value) for turn in turns for value in (turn.state or {}).values()}
        if lexicon.key(label) in taken or any(self.lexicons[s].spell(label) is None for h in holders for s in h):
            return turns

        def reword(text: str) -> str:
            for start, end in reversed(lexicon.mentions(old, text)):
                text = text[:start] + (wording.title() if text[start].isupper() else wording) + text[end:]
            return text

        return [
            Turn(reword(turn.system), reword(turn.user), (turn.state or {}) | dict.fromkeys(slots, label))
            for turn, slots in zip(turns, holders, strict=True)
        ]

    def _name(self, lexicon: Lexicon, old: str, plain: Sequence[str], random: Random) -> str:
        model = _common_value(lexicon, random)
        if random.random() >= self.invented:
            return model
        # A new name has the shape of a known one, and may keep some of its words: "the zorb garden".
        parts = random.choice([old, model]).split()
        parts = [self._word(random), *parts] if random.random() < 0.2 else parts
        # Some are plain words, as in "About Time", so that a name is known by its place and not by its oddness.
        everyday = plain and len(parts) > 1 and random.random() < 0.4

        def word() -> str:
            return random.choice(plain) if everyday and random.random() < 0.7 else self._word(random)

        changed = random.randrange(len(parts))
        return " ".join(word() if at == changed or random.random() < 0.6 else part for at, part in enumerate(parts))

    def _word(self, random: Random) -> str:
        """A word of the encoder's vocabulary, which runs from common to rare, or one that it has to piece together."""
        found: list[str] = []
        while len(found) < 2:
            token = self.tokenizer.backend.decode([int(self.vocabulary * random.random() ** 3)]).strip()
            found += [token.lower()] if token.isalpha() and len(token) > 1 else []
        return found[0] if random.random() < 0.65 else found[0][:3] + found[1][-3:]

    def _time(self, lexicon: Lexicon, random: Random) -> tuple[str, str]:
        if random.random() < 0.6:
            value = _common_value(lexicon, random)
            return value, value
        minutes = random.randrange(24 * 4) * 15 + random.choice([0, 0, 0, 5, 10])
        wording = random.choice(_time_wordings(minutes, lexicon.language))
        return wording, lexicon.spell(wording) or wording


def _plain_words(turns: Sequence[Turn]) -> list[str]:
    """The words of a dialogue that are in none of its values."""
    said = {word for turn in turns for text in (turn.system, turn.user) for word, _, _ in words(text) if word.isalpha()}
    values = {value for turn in turns for value in (turn.state or {}).values()}
    return sorted(said - {word for value in values for word, _, _ in words(value)})


def _common_value(lexicon: Lexicon, random: Random) -> str:
    """The rarest fifth of a slot's values is left out, as that is where wrong labels gather."""
    values = lexicon.slot.values
    return values[random.randrange(len(values) - len(values) // 5)]


def _time_wordings(minutes: int, language: str) -> list[str]:
    if language != "en":
        return [write_time(minutes), write_time(minutes).replace(":", ".")]
    clock, half = write_time(minutes, twelve_hour=True).split()
    hour, minute = _HOURS[minutes // 60 % 12], minutes % 60
    next_hour, next_half = _HOURS[(minutes // 60 + 1) % 12], write_time((minutes + 60) % 1440, True)[-2:]
    spoken = {
        0: [f"{hour} {half}", f"{clock[:-3]}{half}", f"{hour} o'clock {half}"],
        15: [f"quarter past {hour} {half}", f"{hour} fifteen {half}"],
        30: [f"half past {hour} {half}", f"{hour} thirty {half}"],
        45: [f"quarter to {next_hour} {next_half}"],
    }
    return [write_time(minutes), f"{clock}{half}", f"{clock} {half}", *spoken.get(minute, [])]
