"""Minus the log of the total probability of all routes that give the gold value."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from dst.trackers.onepass.inputs import Route
from dst.trackers.onepass.network import NEVER
from dst.trackers.onepass.targets import SPANS, Targets

ROUTE_WEIGHT = 0.5
"""Of the losses of classify and find themselves, added for a new value so that both keep learning."""


def route_loss(scores: Sequence[Tensor], batch: Sequence[Targets]) -> Tensor:
    """The loss of `Decoder.forward`'s scores, summed over dialogues, turns and slots."""
    gate, known, start, end, source = scores
    values = [(row, value) for row, targets in enumerate(batch) for value in targets.values]
    routes = np.full(gate.shape[:3], -1)
    for row, targets in enumerate(batch):
        routes[row, : len(targets.route)] = targets.route
    cells = np.array([(row, value.turn, value.slot) for row, value in values], dtype=int).reshape(-1, 3).T
    rows = np.array([value.known for _, value in values], dtype=int)[:, None]
    spans = np.full((len(values), SPANS, 2), -1)
    sources = np.full((len(values), gate.shape[2]), -1)
    for at, (_, value) in enumerate(values):
        spans[at, : len(value.spans)] = np.reshape(value.spans, (-1, 2))
        sources[at, : len(value.sources)] = value.sources

    def tensor(array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(gate.device)

    def pick(log_probabilities: Tensor, choices: np.ndarray) -> Tensor:
        """Each choice's log-probability, and `NEVER` for a choice of -1."""
        index = tensor(choices)
        return log_probabilities.gather(-1, index.clamp(min=0)).masked_fill(index < 0, NEVER)

    where = tuple(tensor(cells))
    by_gate = pick(gate, routes[..., None])[..., 0]  # (B, T, S)
    classify = pick(known[where], rows)[:, 0]  # (values)
    find = (pick(start[where], spans[..., 0]) + pick(end[where], spans[..., 1])).logsumexp(-1)
    copy = pick(source[where], sources).logsumexp(-1)
    by_value = gate[where][:, Route.CLASSIFY :] + torch.stack([classify, find, copy], -1)
    total = by_gate.index_put(where, torch.logaddexp(by_gate[where], by_value.logsumexp(-1)))

    def possible(log_probabilities: Tensor) -> Tensor:
        """Padding, and golds that no route can give, teach nothing."""
        return log_probabilities * (log_probabilities > NEVER / 2)

    new = tensor(np.array([value.new for _, value in values], dtype=bool))
    return -possible(total).sum() - ROUTE_WEIGHT * (new * (possible(classify) + possible(find))).sum()
