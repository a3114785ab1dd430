"""What counts as right. Every figure in the project rests on `is_right`."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from statistics import fmean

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


def require_slots(dialogues: Sequence[Dialogue], known: Collection[str], where: str) -> None:
    """Refuse gold slots that the model lacks. Scoring them would hide a renamed slot behind a low figure."""
    gold = {slot for dialogue in dialogues for turn in dialogue.turns for slot in turn.state or ()}
    if missing := sorted(gold.difference(known)):
        unused = [slot for slot in known if slot not in gold]
        names = [
            f"{slot!r}" + "".join(f" (it has {near!r})" for near in get_close_matches(slot, unused, 1))
            for slot in missing
        ]
        raise DstError(
            f"{where} has slots that the model lacks: {', '.join(names)}. "
            "Rename or remove them in the data, or train a model that has them."
        )


@dataclass(frozen=True)
class Bin:
    """The changes whose confidence is in `low` to `high`: their number, mean confidence and share that is right."""

    low: float
    high: float
    changes: int
    confidence: float
    accuracy: float


def calibration(dialogues: Sequence[Dialogue], predictions: Predictions, bins: int = 10) -> list[Bin]:
    """Of `bins` equal ranges of confidence, those that hold a change. A change is judged by its turn's gold state."""
    judged: dict[int, list[tuple[float, bool]]] = defaultdict(list)
    for turn, prediction in paired(dialogues, predictions):
        for change in prediction.changes:
            index = min(int(change.confidence * bins), bins - 1)
            judged[index].append((change.confidence, is_right(turn, change.slot, change.value)))
    return [
        Bin(index / bins, (index + 1) / bins, len(pairs), *map(fmean, zip(*pairs, strict=True)))
        for index, pairs in sorted(judged.items())
    ]


def expected_calibration_error(dialogues: Sequence[Dialogue], predictions: Predictions, bins: int = 10) -> float:
    """The mean gap, from 0 to 1, between a change's confidence and how often changes like it are right."""
    filled = calibration(dialogues, predictions, bins)
    changes = sum(each.changes for each in filled)
    return sum(each.changes / changes * abs(each.accuracy - each.confidence) for each in filled)
