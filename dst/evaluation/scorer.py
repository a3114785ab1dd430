"""What counts as right. Every figure in the project rests on `is_right`."""

from collections.abc import Iterator, Sequence

from dst.dialogue import Dialogue, State, Turn, fold
from dst.errors import DstError
from dst.prediction import Prediction

Predictions = Sequence[Sequence[Prediction]]
"""For each dialogue, a prediction for each turn."""


def gold_state(turn: Turn) -> State:
    if turn.state is None:
        raise DstError(f"The turn {turn.user!r} has no `state` to score against. Label every turn.")
    return turn.state


def is_right(turn: Turn, slot: str, value: str | None) -> bool:
    """Whether `value` (None for unset) is the gold one or a listed alternative, letter case and outer spaces aside."""
    gold = gold_state(turn).get(slot)
    if gold is None or value is None:
        return gold is value
    return value == gold or fold(value) in map(fold, (gold, *turn.alternatives.get(slot, ())))


def wrong_slots(turn: Turn, state: State) -> list[str]:
    """The slots that `state` misses, adds or gives another value."""
    return sorted(slot for slot in gold_state(turn).keys() | state.keys() if not is_right(turn, slot, state.get(slot)))


def paired(dialogues: Sequence[Dialogue], predictions: Predictions) -> Iterator[tuple[Turn, Prediction]]:
    """Each turn with its prediction. A missing one is an error."""
    for dialogue, predicted in zip(dialogues, predictions, strict=True):
        yield from zip(dialogue.turns, predicted, strict=True)


def right_turns(dialogues: Sequence[Dialogue], predictions: Predictions) -> list[bool]:
    """For every turn, in order, whether its whole state is right."""
    return [not wrong_slots(turn, prediction.state) for turn, prediction in paired(dialogues, predictions)]


def joint_goal_accuracy(dialogues: Sequence[Dialogue], predictions: Predictions) -> float:
    """The percentage of turns whose whole state is right."""
    right = right_turns(dialogues, predictions)
    return 100 * sum(right) / len(right)
