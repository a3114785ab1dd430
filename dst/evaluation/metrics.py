"""The figures of an evaluation and their breakdowns. Shares are percentages, and None where nothing was counted."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from dst.dialogue import DONTCARE, Dialogue, domain_of, fold
from dst.evaluation import scorer
from dst.evaluation.scorer import Bin, Predictions, gold_state, is_right, paired, wrong_slots
from dst.schema import Schema
from dst.trackers.domains import turn_domains

RESAMPLES = 1000
LAST_TURN = 12
"""Later turns are few, and are counted together with this one."""

RULES = {
    "strict": "A value must equal the gold one, letter case and outer spaces aside.",
    "alternatives": "A value may equal any form that the data lists, letter case and outer spaces aside.",
}


def percent(part: int, whole: int) -> float | None:
    return 100 * part / whole if whole else None


@dataclass(frozen=True)
class Share:
    count: int
    accuracy: float | None

    @classmethod
    def of(cls, right: Sequence[bool]) -> Self:
        return cls(len(right), percent(sum(right), len(right)))


@dataclass(frozen=True)
class SlotScores:
    """`accuracy` is over all turns, unset ones too. The others are over the values that are set."""

    values: int
    errors: int
    accuracy: float | None
    precision: float | None
    recall: float | None
    f1: float | None

    @classmethod
    def of(cls, counts: Counter[str], cases: int) -> Self:
        right, gold, predicted, wrong = (counts[name] for name in ("right", "gold", "predicted", "wrong"))
        shares = percent(right, predicted), percent(right, gold), percent(2 * right, predicted + gold)
        return cls(gold, wrong, percent(cases - wrong, cases), *shares)


@dataclass(frozen=True)
class Scores:
    rule: str
    dialogues: int
    turns: int
    joint_goal_accuracy: float
    interval: tuple[float, float] | None
    slot_accuracy: float | None
    slot_precision: float | None
    slot_recall: float | None
    slot_f1: float | None
    expected_calibration_error: float | None
    domain_accuracy: float | None
    outlier_slot_ratio: float | None
    by_domain: dict[str, Share]
    by_slot: dict[str, SlotScores]
    by_turn: dict[str, Share]
    by_value: dict[str, Share]
    calibration: list[Bin]


def measure(dialogues: Sequence[Dialogue], predictions: Predictions, schema: Schema) -> Scores:
    """Score the predictions of a model that has `schema`."""
    scorer.require_slots(dialogues, schema.slots, "The data")
    right = [scorer.right_turns([dialogue], [each]) for dialogue, each in zip(dialogues, predictions, strict=True)]
    turns = sum(map(len, right))
    counts = _slot_counts(dialogues, predictions)
    overall = SlotScores.of(sum(counts.values(), Counter()), turns * len(schema.slots))
    bins = scorer.calibration(dialogues, predictions)
    domain_accuracy, outlier_slot_ratio = _domain_scores(dialogues, predictions)
    return Scores(
        rule="alternatives" if any(turn.alternatives for each in dialogues for turn in each.turns) else "strict",
        dialogues=len(dialogues),
        turns=turns,
        joint_goal_accuracy=scorer.joint_goal_accuracy(dialogues, predictions),
        interval=_interval(right),
        slot_accuracy=overall.accuracy,
        slot_precision=overall.precision,
        slot_recall=overall.recall,
        slot_f1=overall.f1,
        expected_calibration_error=scorer.expected_calibration_error(dialogues, predictions) if bins else None,
        domain_accuracy=domain_accuracy,
        outlier_slot_ratio=outlier_slot_ratio,
        by_domain=_by_domain(dialogues, predictions),
        by_slot={slot: SlotScores.of(counts[slot], turns) for slot in sorted(counts)},
        by_turn=_by_turn(right),
        by_value=_by_value(dialogues, predictions, schema),
        calibration=bins,
    )


def _interval(right: list[list[bool]]) -> tuple[float, float] | None:
    """The 95% bootstrap interval of JGA. Whole dialogues are drawn, since an error lasts for the turns after it."""
    if len(right) < 2:
        return None
    # (dialogues, 2): right turns, and all turns
    counts = np.array([(sum(turns), len(turns)) for turns in right])
    random = np.random.default_rng(0)
    # (resamples, 2)
    sums = np.array([random.choice(counts, len(counts)).sum(axis=0) for _ in range(RESAMPLES)])
    low, high = np.percentile(100 * sums[:, 0] / sums[:, 1], [2.5, 97.5])
    return float(low), float(high)


def _slot_counts(dialogues: Sequence[Dialogue], predictions: Predictions) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for turn, prediction in paired(dialogues, predictions):
        gold = gold_state(turn)
        for slot in gold.keys() | prediction.state.keys():
            counts[slot]["gold"] += slot in gold
            counts[slot]["predicted"] += slot in prediction.state
            counts[slot]["right" if is_right(turn, slot, prediction.state.get(slot)) else "wrong"] += 1
    return counts


def _by_domain(dialogues: Sequence[Dialogue], predictions: Predictions) -> dict[str, Share]:
    """JGA on a domain's slots alone, over the turns where the gold or the predicted state has any."""
    right = defaultdict(list)
    for turn, prediction in paired(dialogues, predictions):
        wrong = set(map(domain_of, wrong_slots(turn, prediction.state)))
        for domain in set(map(domain_of, [*gold_state(turn), *prediction.state])):
            right[domain].append(domain not in wrong)
    return {domain or "(none)": Share.of(right[domain]) for domain in sorted(right)} if any(right) else {}


def _by_turn(right: list[list[bool]]) -> dict[str, Share]:
    groups = defaultdict(list)
    for turns in right:
        for number, each in enumerate(turns, 1):
            groups[str(number) if number < LAST_TURN else f"{LAST_TURN}+"].append(each)
    return {name: Share.of(group) for name, group in groups.items()}


def _by_value(dialogues: Sequence[Dialogue], predictions: Predictions, schema: Schema) -> dict[str, Share]:
    """Recall of gold values that the model knew for their slot, of those it did not, and of dontcare."""
    known = {name: set(map(fold, slot.values)) for name, slot in schema.slots.items()}
    right: dict[str, list[bool]] = {"seen": [], "unseen": [], DONTCARE: []}
    for turn, prediction in paired(dialogues, predictions):
        for slot, value in gold_state(turn).items():
            kind = DONTCARE if fold(value) == DONTCARE else "seen" if fold(value) in known[slot] else "unseen"
            right[kind].append(is_right(turn, slot, prediction.state.get(slot)))
    return {kind: Share.of(group) for kind, group in right.items()}


def _domain_scores(dialogues: Sequence[Dialogue], predictions: Predictions) -> tuple[float | None, float | None]:
    """Domain accuracy and outlier slot ratio, for trackers that predict a domain, over the turns that have one."""
    if all(prediction.domain is None for each in predictions for prediction in each):
        return None, None
    cases = [
        (domain, prediction)
        for dialogue, each in zip(dialogues, predictions, strict=True)
        for domain, prediction in zip(turn_domains(dialogue), each, strict=True)
        if domain is not None
    ]
    outliers = [domain_of(change.slot) != domain for domain, each in cases for change in each.changes if change.value]
    return Share.of([each.domain == domain for domain, each in cases]).accuracy, Share.of(outliers).accuracy
