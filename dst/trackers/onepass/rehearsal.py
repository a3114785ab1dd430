"""Generated endings for real dialogues: the corrections, withdrawals, refusals and small talk that logs seldom have."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate, islice
from random import Random

from dst.data.generator.conversation import Conversation
from dst.data.generator.moves import carry_on
from dst.data.generator.topics import prepare, usable_values
from dst.data.generator.wording import ENGLISH, Wording
from dst.dialogue import Dialogue, Turn, domain_of
from dst.documents import read_document
from dst.schema import Schema, Slot
from dst.trackers.lexicon import words

SLIPS = 0.02
"""The share of an open slot's labels, from the rarest value up, that is not rehearsed. Wrong labels gather there."""
FAMILIAR = 0.5
"""The least share of the users' words that the generator must have too. A schema's language is English unless given."""


class Rehearser:
    def __init__(self, schema: Schema, dialogues: Sequence[Dialogue]) -> None:
        self.wording = read_document(str(ENGLISH), Wording)
        uses: dict[str, Counter[str]] = defaultdict(Counter)
        for name, value in (pair for dialogue in dialogues for pair in _given(dialogue.turns)):
            uses[name][value] += 1
        slots = {name: _without_slips(slot, uses[name]) for name, slot in schema.slots.items()}
        speaks = schema.language == self.wording.language and _sound_alike(dialogues, self.wording)
        slots = {name: slot for name, slot in slots.items() if speaks and usable_values(slot, schema, self.wording)[1]}
        self.tasks = {task.name: task for task in prepare(schema.model_copy(update={"slots": slots}), self.wording)}

    def __call__(self, turns: Sequence[Turn], least: int, random: Random) -> Sequence[Turn]:
        """As many turns, of which `least` or more are the first of `turns`. All are, if there is nothing to say."""
        if not self.tasks:
            return turns
        talk = Conversation(list(self.tasks.values()), self.wording, random)
        talk.turns = list(turns[: random.randrange(least, len(turns))])
        talk.state = dict(talk.turns[-1].state or {}) if talk.turns else {}
        for name, _ in _given(talk.turns):
            talk.domain = self.tasks.get(domain_of(name), talk.domain)
        while len(talk.turns) < len(turns):
            carry_on(talk)
        return talk.turns[: len(turns)]


def _sound_alike(dialogues: Sequence[Dialogue], wording: Wording) -> bool:
    stock = {word for lines in wording.common.values() for word, _, _ in words(" ".join(lines))}
    turns = islice((turn for dialogue in dialogues for turn in dialogue.turns), 2000)
    said = [word for turn in turns for word, _, _ in words(turn.user) if word.isalpha()]
    return sum(word in stock for word in said) >= FAMILIAR * len(said)


def _given(turns: Sequence[Turn]) -> Iterable[tuple[str, str]]:
    """Each slot and value once, in the order that they came up."""
    return dict.fromkeys(pair for turn in turns for pair in (turn.state or {}).items())


def _without_slips(slot: Slot, uses: Counter[str]) -> Slot:
    rarest = sorted(uses, key=uses.__getitem__)
    totals = accumulate(uses[value] for value in rarest)
    slips = {value for value, total in zip(rarest, totals, strict=True) if total <= SLIPS * uses.total()}
    return slot if slot.closed else slot.model_copy(update={"values": tuple(v for v in slot.values if v not in slips)})
