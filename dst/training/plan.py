"""What each optimiser step trains on, and how fast. All follows from the seed and the step, whatever the workers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from random import Random

POOL = 16
"""Examples are sorted by size within this many batches: enough to save padding, and few enough to vary the company."""
SAMPLES = 32
"""About how many steps' weights make an average."""


@dataclass(frozen=True, eq=False)
class Plan:
    seed: str
    sizes: Sequence[int]
    batch_size: int
    epochs: int
    warmup: float
    max_steps: int | None = None
    averaged: float = 0.0

    @cached_property
    def steps_per_epoch(self) -> int:
        return math.ceil(len(self.sizes) / self.batch_size)

    @cached_property
    def steps(self) -> int:
        return min(self.epochs * self.steps_per_epoch, self.max_steps or 2**63)

    def ends_epoch(self, done: int) -> bool:
        return done % self.steps_per_epoch == 0 or done == self.steps

    def epoch(self, done: int) -> int:
        """The epoch, counted from 1, of the last of `done` steps."""
        return math.ceil(done / self.steps_per_epoch)

    def batch(self, step: int) -> list[tuple[int, Random]]:
        """The numbers of a step's examples, each with its own source of chance."""
        epoch, position = divmod(step, self.steps_per_epoch)
        return [(index, Random(f"{self.seed}/{epoch}/{index}")) for index in _batches(self, epoch)[position]]

    def rate(self, step: int) -> float:
        """The share of the peak learning rate: a linear rise, then a linear fall."""
        rise = round(self.warmup * self.steps)
        return min((step + 1) / (rise + 1), (self.steps - step) / max(1, self.steps - rise))

    @cached_property
    def samples(self) -> range:
        """The numbers of steps after which the weights join the average: evenly spaced, and ending with the last."""
        span = int(self.averaged * self.steps)
        return range(self.steps, self.steps - span, -max(1, span // SAMPLES))[::-1]

    def should_stop(self, scores: Sequence[float], patience: int) -> bool:
        """Whether dev scores have stalled. Until the rate has fallen to a quarter, a stall says little."""
        return 4 * len(scores) >= 3 * self.epochs and len(scores) - 1 - scores.index(max(scores)) >= patience


@lru_cache(maxsize=1)
def _batches(plan: Plan, epoch: int) -> list[list[int]]:
    random, pool = Random(f"{plan.seed}/{epoch}"), POOL * plan.batch_size
    order = random.sample(range(len(plan.sizes)), len(plan.sizes))
    for first in range(0, len(order), pool):
        order[first : first + pool] = sorted(order[first : first + pool], key=plan.sizes.__getitem__)
    batches = [order[first : first + plan.batch_size] for first in range(0, len(order), plan.batch_size)]
    return random.sample(batches, len(batches))
