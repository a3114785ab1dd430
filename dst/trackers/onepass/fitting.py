"""What is fitted to the dev set once the weights are final."""

from collections import Counter
from collections.abc import Sequence
from random import Random

import torch

from dst.dialogue import Dialogue, fold
from dst.evaluation.scorer import right_turns
from dst.prediction import track_dialogues
from dst.trackers.onepass.choice import log_odds
from dst.trackers.onepass.follower import ABREAST, Follower

FACTORS = {"stay_empty": (0.6, 0.35, 0.2, 1.7), "novelty": (0.5,)}
"""What is tried beside 1. Novelty goes no lower, so that a dev set without new names cannot rule them out."""
TUNING_DIALOGUES = 600
CALIBRATION_DIALOGUES = 400


def _sample(dev: Sequence[Dialogue], size: int) -> list[Dialogue]:
    return Random(0).sample(dev, min(size, len(dev)))


def best_factors(follower: Follower, dev: Sequence[Dialogue]) -> dict[str, float]:
    """The chooser's factors with the best dev JGA, each tried with the others at 1. A tie goes to 1."""
    neutral = dict.fromkeys(FACTORS, 1.0)
    trials = [None, *((name, factor) for name, factors in FACTORS.items() for factor in factors)]
    right: Counter[tuple[str, float] | None] = Counter()
    dev = _sample(dev, TUNING_DIALOGUES)
    # A part at a time, so that its encodings stay in the cache for all trials.
    for first in range(0, len(dev), ABREAST):
        part = dev[first : first + ABREAST]
        for trial in trials:
            vars(follower.chooser).update(neutral | dict([trial] if trial else []))
            right[trial] += sum(right_turns(part, track_dialogues(follower, part)))
    return {
        name: max((1.0, *factors), key=lambda factor: right[None if factor == 1 else (name, factor)])
        for name, factors in FACTORS.items()
    }


def calibration(follower: Follower, dev: Sequence[Dialogue]) -> list[float]:
    """Platt scaling of an uncalibrated follower's changes, drawn towards leaving them as they are."""
    dev = _sample(dev, CALIBRATION_DIALOGUES)
    outcomes = [
        (log_odds(change.confidence), fold(change.value or "") == fold((turn.state or {}).get(change.slot, "")))
        for dialogue, predictions in zip(dev, track_dialogues(follower, dev), strict=True)
        for turn, prediction in zip(dialogue.turns, predictions, strict=True)
        for change in prediction.changes
    ]
    odds, right = torch.tensor(outcomes, dtype=torch.float64).reshape(-1, 2).T
    identity = torch.tensor([1.0, 0.0], dtype=torch.float64)
    line = identity.clone().requires_grad_()
    optimizer = torch.optim.LBFGS([line], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        misfit = torch.nn.functional.binary_cross_entropy_with_logits(line[0] * odds + line[1], right, reduction="sum")
        total = misfit + (line - identity).square().sum()
        total.backward()
        return total

    optimizer.step(loss)
    return line.tolist()
