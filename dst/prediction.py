"""What a tracker is asked, and what it answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from dst.dialogue import Dialogue, State

Exchange = tuple[str, str]
"""One turn's words, system then user. Labels have no way into a prediction."""


@dataclass(frozen=True, slots=True)
class Query:
    """Asks for a prediction for each of `turns[start:]`."""

    turns: Sequence[Exchange]
    start: int = 0
    state: State | None = None
    """The state before `turns[start]`, which stands unless the user changes it. None: track from the first turn."""


@dataclass(frozen=True, slots=True)
class Evidence:
    """The characters `start:end` of one utterance."""

    turn: int
    speaker: Literal["system", "user"]
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Change:
    slot: str
    value: str | None
    previous: str | None
    confidence: float
    evidence: Evidence | None = None


@dataclass(frozen=True, slots=True)
class Prediction:
    """The state after one turn, and how it differs from the state before."""

    state: State
    changes: tuple[Change, ...]
    domain: str | None = None
    """The domain under discussion, from trackers that predict one."""


class Predictor(Protocol):
    def predict(self, queries: Sequence[Query]) -> list[list[Prediction]]: ...


def apply(state: State, changes: Sequence[Change], domain: str | None = None) -> Prediction:
    """The prediction that `changes` make of `state`."""
    after = state | {change.slot: change.value for change in changes}
    return Prediction({slot: value for slot, value in sorted(after.items()) if value}, tuple(changes), domain)


def track_dialogues(predictor: Predictor, dialogues: Sequence[Dialogue]) -> list[list[Prediction]]:
    """A prediction for every turn of every dialogue, from the words alone."""
    return predictor.predict([Query([(turn.system, turn.user) for turn in each.turns]) for each in dialogues])
