"""What is in a data set, and what to put right before training on it."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, combinations

from dst.data.terminal import figure, table
from dst.dialogue import DONTCARE, Dialogue, State, Turn, fold
from dst.values import read_integer, read_time

LONG_TURN = 1000
"""Characters: about the 256 tokens that small encoders were trained on."""
FEW_EXAMPLES = 10
CLOSED_SIZE = 12
"""A slot with more values than this is one whose values must be found in the text."""
SHOWN = 8

_STAND_INS = {"none", "null", "nan", "na", "n/a", "-", "?", "unknown", "not mentioned"}
_STAND_INS |= {"any", "dont care", "don't care", "do not care", "doesn't matter", "no preference"}
_SAME = {"true": "yes", "false": "no", "the": ""}
# Outside ASCII each character stands alone, since many scripts put no space between words.
_WORD = re.compile(r"[a-z]+|[0-9]+|[^\W_]")
_TOKEN = re.compile(r"\w+(?:[:.'’]\w+)*")
_LONGEST_WORDING = 8
"""Words, as in `twenty five minutes past seven in the evening`."""

Parts = Mapping[str, Sequence[Dialogue]]
"""The splits or files that are checked together, by name."""


@dataclass(frozen=True)
class Finding:
    kind: str
    problem: str
    fix: str
    examples: list[str]


@dataclass
class SlotFacts:
    """A value counts when it is set or altered, not on each turn that keeps it."""

    values: Counter[str] = field(default_factory=Counter)
    in_text: int = 0
    cleared: int = 0

    @property
    def share_in_text(self) -> float | None:
        stated = self.values.total() - self.values[DONTCARE]
        return 100 * self.in_text / stated if stated else None


def slot_facts(dialogues: Iterable[Dialogue]) -> dict[str, SlotFacts]:
    facts: dict[str, SlotFacts] = defaultdict(SlotFacts)
    for dialogue in dialogues:
        history = " "
        before: State = {}
        for number, turn in enumerate(dialogue.turns, 1):
            history += _words(f"{turn.system} {turn.user}") + " "
            if turn.state is None:
                continue
            state = {slot: fold(value) for slot, value in turn.state.items()}
            for slot, value in state.items() - before.items():
                facts[slot].values[value] += 1
                forms = (value, *turn.alternatives.get(slot, ()))
                stated = any(f" {_words(form)} " in history for form in forms)
                facts[slot].in_text += value != DONTCARE and (stated or _reworded(value, dialogue.turns[:number]))
            for slot in before.keys() - state.keys():
                facts[slot].cleared += 1
            before = state
    return dict(sorted(facts.items()))


def find_problems(parts: Parts, facts: Mapping[str, SlotFacts]) -> list[Finding]:
    turns = [
        (each.id, number, turn) for part in parts.values() for each in part for number, turn in enumerate(each.turns, 1)
    ]
    findings = [
        Finding(
            "shared",
            "Dialogues that are in two splits",
            "Keep each in one split, or the score on the other will be too high.",
            list(_shared(parts)),
        ),
        Finding(
            "unlabelled",
            "Turns without a state",
            "Training and scoring need one on every turn; give {} where nothing is set.",
            [f"{name!r} turn {number}" for name, number, turn in turns if turn.state is None],
        ),
        Finding(
            "slot-spellings",
            "Slot names that look alike",
            "If two are one slot, use one name throughout.",
            [f"{first!r} and {second!r}" for first, second in alike(facts)],
        ),
        Finding(
            "value-spellings",
            "Values that look alike",
            "If two are one value, use one spelling: each is scored as wrong for the other.",
            _value_spellings(facts),
        ),
        Finding(
            "stand-ins",
            "Values that may stand for no value, or for no preference",
            f"Leave a slot out when it is unset, and write {DONTCARE} when the user does not mind.",
            [f"{slot!r}: {value!r}" for slot, each in facts.items() for value in sorted(_STAND_INS & set(each.values))],
        ),
        Finding(
            "not-in-text",
            "Slots with many values, most of which the conversation does not state",
            "A tracker finds new values in the text, so label them as they are worded. If this is no slot, remove it "
            "(in a table, put # before the column's name).",
            [
                f"{slot!r}: {figure(each.share_in_text)}% stated"
                for slot, each in facts.items()
                if len(each.values) > CLOSED_SIZE and (each.share_in_text or 0) < 50
            ],
        ),
        Finding(
            "cleared",
            "Slots that are often set and then left out",
            "A state is the whole state after a turn: repeat a value for as long as it stands.",
            [
                f"{slot!r}: cleared {each.cleared} times, set {each.values.total()}"
                for slot, each in facts.items()
                if each.cleared > 0.3 * each.values.total()
            ],
        ),
        Finding(
            "rare",
            f"Slots that are set fewer than {FEW_EXAMPLES} times",
            "Label more dialogues that use them, or add some with `dst generate`.",
            [f"{slot!r}: {each.values.total()}" for slot, each in facts.items() if each.values.total() < FEW_EXAMPLES],
        ),
        Finding(
            "long",
            f"Turns of more than {LONG_TURN:,} characters",
            "They are slow, and are encoded in pieces. Remove pasted documents and signatures, or split the turn.",
            [
                f"{name!r} turn {number}: {length:,} characters"
                for name, number, turn in turns
                if (length := len(turn.system) + len(turn.user)) > LONG_TURN
            ],
        ),
    ]
    return [finding for finding in findings if finding.examples]


def alike(names: Iterable[str]) -> list[tuple[str, str]]:
    """Pairs that differ only by case, spacing, punctuation or one slip of the hand. Their numbers must agree."""
    groups = defaultdict(set)
    for name in names:
        words = _WORD.findall(re.sub(r"(?<=\d)\.0$", "", fold(unicodedata.normalize("NFKC", name))))
        numbers = tuple(word.lstrip("0") for word in words if word.isdigit())
        letters = "".join(_SAME.get(word, word) for word in words if not word.isdigit())
        # Two spellings are one slip apart when dropping at most a letter from each makes them equal.
        slips = (
            [letters[:index] + letters[index + 1 :] for index in range(len(letters))] if 4 < len(letters) < 60 else []
        )
        for key in (letters, *slips) if words else ():
            groups[numbers, key].add(name)
    return sorted({(min(group), name) for group in groups.values() for name in group - {min(group)}})


def describe(parts: Parts, facts: Mapping[str, SlotFacts], findings: Sequence[Finding]) -> str:
    counts = [(name, f"{len(part):,}", f"{sum(len(each.turns) for each in part):,}") for name, part in parts.items()]
    slots = [
        (slot, f"{each.values.total():,}", f"{len(each.values):,}", figure(each.share_in_text), _commonest(each.values))
        for slot, each in facts.items()
    ]
    blocks = [table([("Data", "Dialogues", "Turns"), *counts], "<>>")]
    if slots:
        blocks.append(table([("Slot", "Times set", "Values", "% in text", "Commonest"), *slots], "<>>><"))
    for finding in findings:
        more = [f"and {len(finding.examples) - SHOWN:,} more; --json lists all"] * (len(finding.examples) > SHOWN)
        lines = [f"{finding.problem} ({len(finding.examples):,})", *finding.examples[:SHOWN], *more]
        blocks.append("\n  ".join([*lines, f"To do: {finding.fix}"]))
    return "\n\n".join(blocks if findings else [*blocks, "Found nothing to put right."])


def _words(text: str) -> str:
    return " ".join(_WORD.findall(fold(text)))


def _reworded(value: str, turns: Sequence[Turn]) -> bool:
    """Whether the turns state a time or a whole number in other words, as `7:30 pm` states `19:30`."""
    for read in (read_integer, read_time):
        if (meaning := read(value)) is not None:
            return any(read(phrase) == meaning for turn in reversed(turns) for phrase in _number_phrases(turn))
    return False


def _number_phrases(turn: Turn) -> Iterator[str]:
    """The runs of words that start as a number or a time does."""
    for text in (turn.user, turn.system):
        words = _TOKEN.findall(fold(text))
        for start, word in enumerate(words):
            if word in ("half", "quarter") or read_integer(word) is not None or read_time(word) is not None:
                yield from accumulate(words[start : start + _LONGEST_WORDING], "{} {}".format)


def _commonest(values: Counter[str]) -> str:
    return ", ".join(value[:24] for value, _ in values.most_common(3))


def _value_spellings(facts: Mapping[str, SlotFacts]) -> list[str]:
    """The pairs whose rarer spelling is commonest come first: they cost most."""
    pairs = [(slot, each.values, *pair) for slot, each in facts.items() for pair in alike(each.values)]
    pairs.sort(key=lambda pair: -min(pair[1][pair[2]], pair[1][pair[3]]))
    return [f"{slot!r}: {one!r} ({counts[one]}) and {other!r} ({counts[other]})" for slot, counts, one, other in pairs]


def _shared(parts: Parts) -> Iterator[str]:
    """Dialogues are the same when their words are, whatever their ids and labels."""
    ids = {
        name: {_words(" ".join(f"{turn.system} {turn.user}" for turn in each.turns)): each.id for each in part}
        for name, part in parts.items()
    }
    for first, second in combinations(ids, 2):
        for words, name in ids[first].items():
            if words in ids[second]:
                yield f"{name!r} in {first} is {ids[second][words]!r} in {second}"
