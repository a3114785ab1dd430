"""What is fitted to the dev set once the weights are final."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from dst.dialogue import Dialogue, fold
from dst.evaluation.scorer import right_turns
from dst.prediction import Query, track_dialogues
from dst.trackers.onepass.choice import NEGLIGIBLE, NEW_NAME, Chooser, doubtful, log_odds
from dst.trackers.onepass.follower import ABREAST, Follower
from dst.trackers.onepass.network import NEVER

DIALOGUES = 500
"""The most that a fit reads."""
DOUBT = 50
"""Changes up to this many times less likely than no change inform the leanings."""
SPREAD, SLOT_SPREAD = 1.0, 0.5
"""The standard deviations of the priors on a leaning, and on one slot's own."""


class Option(NamedTuple):
    probability: float
    traits: list[str]
    right: bool


def leanings(follower: Follower, dev: Sequence[Dialogue]) -> dict[str, float]:
    """The likeliest leanings, or none if they do not raise dev JGA."""
    dev = sample(dev)
    trials: list[dict[str, float]] = [{}, _likeliest(follower, dev)]
    right = [0, 0]
    for first in range(0, len(dev), ABREAST):  # A part at a time, so that its encodings stay in the cache.
        part = dev[first : first + ABREAST]
        for number, trial in enumerate(trials):
            follower.chooser = Chooser(follower.chooser.schema, trial)
            right[number] += sum(right_turns(part, track_dialogues(follower, part)))
    return trials[right[1] > right[0]]


def _likeliest(follower: Follower, dev: Sequence[Dialogue]) -> dict[str, float]:
    """How much more or less often than the network expects each kind of change is in the dev labels.

    A multinomial logit over each doubtful slot's options, drawn towards taking the network at its word.
    """
    decisions = list(_decisions(follower, dev))
    traits = sorted({trait for options in decisions for option in options for trait in option.traits})
    if not traits:
        return {}
    rows = [
        torch.tensor([[math.log(o.probability), o.right, *(t in o.traits for t in traits)] for o in options])
        for options in decisions
    ]
    table = pad_sequence(rows, batch_first=True).double()
    padding = pad_sequence([torch.zeros(len(row)) for row in rows], batch_first=True, padding_value=NEVER)
    spreads = torch.tensor([SLOT_SPREAD if trait.startswith("fill ") else SPREAD for trait in traits])

    def misfit(free: Tensor) -> Tensor:
        """`free` is the log of the network's sharpness, then each leaning in units of its spread."""
        scores = free[0].exp() * (table[..., 0] + table[..., 2:] @ (free[1:] * spreads)) + padding
        return -scores.log_softmax(-1).masked_fill(table[..., 1] == 0, -math.inf).logsumexp(-1).sum()

    fitted = dict(zip(traits, (_fit(misfit, 1 + len(traits))[1:] * spreads).tolist(), strict=True))
    fitted[NEW_NAME] = max(fitted.get(NEW_NAME, 0), 0)  # A dev set without new names must not rule them out.
    return {trait: round(leaning, 3) for trait, leaning in fitted.items()}


def calibration(follower: Follower, dev: Sequence[Dialogue]) -> list[float]:
    """Platt scaling of an uncalibrated follower's changes, drawn towards leaving them as they are."""
    dev = sample(dev)
    outcomes = [
        (log_odds(change.confidence), _same(change.value, (turn.state or {}).get(change.slot)))
        for dialogue, predictions in zip(dev, track_dialogues(follower, dev), strict=True)
        for turn, prediction in zip(dialogue.turns, predictions, strict=True)
        for change in prediction.changes
    ]
    odds, right = torch.tensor(outcomes, dtype=torch.float64).reshape(-1, 2).T

    def misfit(free: Tensor) -> Tensor:
        scores = (1 + free[0]) * odds + free[1]
        return torch.nn.functional.binary_cross_entropy_with_logits(scores, right, reduction="sum")

    steeper, intercept = _fit(misfit, 2).tolist()
    return [1 + steeper, intercept]


def sample(dev: Sequence[Dialogue]) -> list[Dialogue]:
    return Random(0).sample(dev, min(DIALOGUES, len(dev)))


def _same(value: str | None, gold: str | None) -> bool:
    return fold(value or "") == fold(gold or "")


def _decisions(follower: Follower, dev: Sequence[Dialogue]) -> Iterator[list[Option]]:
    """The options of doubtful slots after the labelled previous state, where one of them is right.

    A labelled change comes up once. A change that the labels lack comes up turn after turn, though a tracker would
    make it once, so of a slot's turns without a change only the most doubtful counts.
    """
    chooser, queries, turns = follower.chooser, [], []
    for number, dialogue in enumerate(dev):
        said, states = [(turn.system, turn.user) for turn in dialogue.turns], [t.state or {} for t in dialogue.turns]
        queries += [Query(said, at, before) for at, before in enumerate([{}, *states][:-1])]
        turns += [(number, state) for state in states]
    unchanged: dict[tuple[int, int, str | None], list[list[Option]]] = defaultdict(list)
    for (number, gold), (situation, scores) in zip(turns, follower.score(queries), strict=True):
        for slot in doubtful(scores, DOUBT):
            previous, wanted = situation.previous[slot], gold.get(chooser.names[slot])
            options = [
                Option(max(probability, NEGLIGIBLE), chooser.traits(slot, previous, value), _same(value, wanted))
                for value, probability in chooser.options(slot, situation, scores)[0].items()
                if probability > NEGLIGIBLE or value == previous
            ]
            if _same(previous, wanted):
                unchanged[number, slot, previous].append(options)
            elif any(option.right for option in options):
                yield options
    for alike in unchanged.values():
        yield min(alike, key=lambda options: sum(option.probability for option in options if option.right))


def _fit(misfit: Callable[[Tensor], Tensor], size: int) -> Tensor:
    """The likeliest `size` numbers, each with a standard normal prior. `misfit` is minus their log-likelihood."""
    free = torch.zeros(size, dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.LBFGS([free], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        total = misfit(free) + free.square().sum() / 2
        total.backward()
        return total

    optimizer.step(loss)
    return free.detach()
