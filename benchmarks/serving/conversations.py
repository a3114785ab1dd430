"""Real conversations as requests, in words that no cache has seen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from dst.dialogue import Dialogue, Turn
from dst.schema import Schema

LONG = 50
"""The turns of a long conversation."""


@dataclass
class Conversations:
    dialogues: Sequence[Dialogue]
    schema: Schema

    def __post_init__(self) -> None:
        self._serial = count(1)

    def short(self) -> Iterator[list[Turn]]:
        """The conversations of two turns or more, in order and over again."""
        while True:
            yield from (self.unseen(each.turns) for each in self.dialogues if len(each.turns) > 1)

    def lengthen(self, ending: Sequence[Turn], others: Iterator[list[Turn]]) -> list[Turn]:
        """Conversations one after another, with their states adding up, so that `ending` stops at turn LONG."""
        turns: list[Turn] = []
        while len(turns) < LONG - len(ending):
            turns += _after(turns, next(others))[: LONG - len(ending) - len(turns)]
        return self.unseen([*turns, *_after(turns, ending)])

    def unseen(self, turns: Sequence[Turn]) -> list[Turn]:
        """Caches go by text and BERT's tokenizer drops white space, so a number written in it makes a turn new."""
        mark = f"{next(self._serial):b}".replace("0", " ").replace("1", "\t")
        return [
            Turn(
                turn.system, turn.user.rstrip() + mark, {k: v for k, v in turn.state.items() if k in self.schema.slots}
            )
            for turn in turns
        ]


def _after(earlier: Sequence[Turn], turns: Sequence[Turn]) -> list[Turn]:
    return [replace(turn, state=(earlier[-1].state if earlier else {}) | turn.state) for turn in turns]


def request(turns: Sequence[Turn], with_state: bool = True) -> dict[str, Any]:
    """The request for the last of `turns`. Its state is the labelled one of the turn before."""
    said = [pair for turn in turns for pair in (("assistant", turn.system), ("user", turn.user))]
    messages = [{"role": role, "content": words} for role, words in said[not turns[0].system :]]
    return {"messages": messages, **({"state": turns[-2].state if len(turns) > 1 else {}} if with_state else {})}


def replay(turns: Sequence[Turn], with_state: bool = True) -> list[dict[str, Any]]:
    return [request(turns[:length], with_state) for length in range(1, len(turns) + 1)]
