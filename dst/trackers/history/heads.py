"""What the gate, span and picklist heads give for (history, slot) pairs, and their losses in DS-DST's numbering."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from dst.trackers.context import Window

NONE, ANY, PREDICTION = GATES = range(3)
"""The gate's classes: none, dontcare, prediction."""
UNLABELLED = -100
"""A label that adds nothing to a loss."""
MASKED = -1e4
"""The score of padding, and of another slot's values. It is finite so that a row of nothing else has a softmax."""


@dataclass(frozen=True, slots=True)
class Pair:
    """A history and a slot's index, with the gold labels when training."""

    window: Window
    slot: int
    gate: int = NONE
    start: int = UNLABELLED
    end: int = UNLABELLED
    pick: int = UNLABELLED


class Scores(NamedTuple):
    """Unnormalised and in float32. A head that no slot uses is None."""

    gate: Tensor
    """(pairs, 3)"""
    span: Tensor | None
    """(pairs, start and end, tokens of the window)"""
    picks: Tensor | None
    """(pairs, values of all picklists)"""


class Labels(NamedTuple):
    """Each is (pairs,)."""

    gate: Tensor
    start: Tensor
    end: Tensor
    pick: Tensor


def labels_of(pairs: Sequence[Pair], device: torch.device) -> Labels:
    return Labels(*torch.tensor([(pair.gate, pair.start, pair.end, pair.pick) for pair in pairs], device=device).T)


def surprisal(scores: Tensor, gold: Tensor) -> Tensor:
    """Minus the log of each gold label's softmax probability: (pairs,)."""
    return cross_entropy(scores, gold, reduction="none", ignore_index=UNLABELLED)


def gate_and_span_losses(scores: Scores, labels: Labels) -> Tensor:
    """Eq. 3, plus Eq. 5 for the start and for the end: (pairs,)."""
    losses = surprisal(scores.gate, labels.gate)
    if scores.span is not None:
        losses = losses + surprisal(scores.span[:, 0], labels.start) + surprisal(scores.span[:, 1], labels.end)
    return losses


def hinge(cosines: Tensor, gold: Tensor, margin: float) -> Tensor:
    """Eq. 8, against the most similar wrong value: (pairs,)."""
    target = gold.clamp(min=0)[:, None]
    hardest = cosines.scatter(1, target, MASKED).amax(1)
    return (margin - cosines.gather(1, target)[:, 0] + hardest).relu() * (gold != UNLABELLED)
