"""What is fitted to the dev set once the weights are final."""

from collections import Counter
from collections.abc import Sequence

import torch

from dst.dialogue import Dialogue, fold
from dst.evaluation.scorer import right_turns
from dst.prediction import track_dialogues
from dst.trackers.onepass.choice import log_odds
from dst.trackers.onepass.follower import ABREAST, Follower

STAY_EMPTY = (1.0, 0.5, 0.25, 2.0, 0.125)
"""The factors that are tried; a tie goes to the earlier."""


def best_stay_empty(follower: Follower, dev: Sequence[Dialogue]) -> float:
    right: Counter[float] = Counter()
    # A part at a time, so that its encodings stay in the cache for all factors.
    for first in range(0, len(dev), ABREAST):
        part = dev[first : first + ABREAST]
        for factor in STAY_EMPTY:
            follower.chooser.stay_empty = factor
            right[factor] += sum(right_turns(part, track_dialogues(follower, part)))
    return max(STAY_EMPTY, key=right.__getitem__)


def calibration(follower: Follower, dev: Sequence[Dialogue]) -> list[float]:
    """Platt scaling of an uncalibrated follower's changes, drawn towards leaving them as they are."""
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
