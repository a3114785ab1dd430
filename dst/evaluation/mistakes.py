"""Where a tracker and the labels disagree, arranged for reading."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dst.dialogue import Dialogue, Turn, fold
from dst.evaluation.scorer import Predictions, gold_state, wrong_slots
from dst.prediction import Prediction

CONFIDENT = 0.9


@dataclass(frozen=True)
class Mistake:
    slot: str
    gold: str | None
    predicted: str | None
    confidence: float | None
    """Of the change that the tracker made to the slot at this turn, if it made one."""
    new: bool
    """False when the turn before had the same mistake."""

    @property
    def kind(self) -> str:
        return "missed" if self.predicted is None else "extra" if self.gold is None else "wrong value"

    @property
    def doubts_label(self) -> bool:
        return self.new and (self.confidence or 0) >= CONFIDENT


@dataclass(frozen=True)
class Review:
    """A dialogue that has a wrong turn, and each turn's mistakes."""

    dialogue: Dialogue
    mistakes: list[list[Mistake]]

    @property
    def first_wrong(self) -> int:
        return next(index for index, mistakes in enumerate(self.mistakes) if mistakes)

    @property
    def new_mistakes(self) -> list[tuple[int, Mistake]]:
        return [(index, each) for index, mistakes in enumerate(self.mistakes) for each in mistakes if each.new]


def review(dialogues: Sequence[Dialogue], predictions: Predictions) -> list[Review]:
    reviews = (Review(each, list(_mistakes(each.turns, got))) for each, got in zip(dialogues, predictions, strict=True))
    return [each for each in reviews if any(each.mistakes)]


def confusions(reviews: Sequence[Review]) -> Counter[tuple[str, str | None, str | None]]:
    """How often each (slot, gold, predicted) arises. A mistake counts once, however many turns it lasts."""
    return Counter(_key(each.slot, each.gold, each.predicted) for one in reviews for _, each in one.new_mistakes)


def likely_label_errors(reviews: Sequence[Review]) -> list[tuple[Review, int, Mistake]]:
    """Changes that the tracker was sure of and the labels deny, the surest first, with their turn's index."""
    found = [(one, index, each) for one in reviews for index, each in one.new_mistakes if each.doubts_label]
    return sorted(found, key=lambda item: -(item[2].confidence or 0))


def _key(slot: str, gold: str | None, predicted: str | None) -> tuple[str, str | None, str | None]:
    return slot, gold and fold(gold), predicted and fold(predicted)


def _mistakes(turns: Sequence[Turn], predictions: Sequence[Prediction]) -> Iterator[list[Mistake]]:
    before = set()
    for turn, prediction in zip(turns, predictions, strict=True):
        sure = {change.slot: change.confidence for change in prediction.changes}
        wrong = [(s, gold_state(turn).get(s), prediction.state.get(s)) for s in wrong_slots(turn, prediction.state)]
        yield [Mistake(*each, sure.get(each[0]), _key(*each) not in before) for each in wrong]
        before = {_key(*each) for each in wrong}
