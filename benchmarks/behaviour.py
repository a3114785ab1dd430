"""Score a trained model on conversations that each test one behaviour: python benchmarks/behaviour.py MODEL."""

from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import Annotated, Literal

import typer
from pydantic import BaseModel

import dst
from dst.cli import run
from dst.dialogue import State, fold
from dst.documents import read_document
from dst.errors import DstError
from dst.model import Model

SUITE = Path(__file__).with_suffix(".yaml")

Changes = dict[str, str | None]
Written = tuple[str, str, Changes] | tuple[str, str, Changes, Changes] | int


@dataclass(frozen=True)
class Step:
    system: str
    user: str
    changes: Changes
    edit: Changes | None = None
    """What the caller does to the state before this turn."""


class Half(BaseModel):
    kinds: dict[str, list[list[Written]]]
    small_talk: list[tuple[str, str]]

    def conversations(self, kind: str) -> list[list[Step]]:
        """The kind's conversations, each with its small talk in an order of its own."""
        conversations = []
        for number, written in enumerate(self.kinds[kind]):
            chat = cycle(Step(*pair, {}) for pair in Random(number).sample(self.small_talk, len(self.small_talk)))
            parts = (islice(chat, turn) if isinstance(turn, int) else [Step(*turn)] for turn in written)
            conversations.append([step for part in parts for step in part])
        return conversations


class Suite(BaseModel):
    slots: list[str]
    dev: Half
    test: Half


def changed(state: State, changes: Changes | None) -> State:
    return {slot: value for slot, value in (state | (changes or {})).items() if value is not None}


def first_fault(model: Model, steps: list[Step], slots: list[str]) -> str | None:
    """Track as an application does, handing back the model's own state, and describe the first wrong turn."""
    messages: list[dict[str, str]] = []
    state: State = {}
    gold: State = {}
    for number, step in enumerate(steps, 1):
        messages += [{"role": "assistant", "content": step.system}] if step.system else []
        messages.append({"role": "user", "content": step.user})
        state = model.track(messages, changed(state, step.edit))["state"]
        gold = changed(changed(gold, step.edit), step.changes)
        if wrong := [slot for slot in slots if fold(state.get(slot, "")) != gold.get(slot, "")]:
            faults = "; ".join(f"{slot} is {state.get(slot)!r}, not {gold.get(slot)!r}" for slot in wrong)
            return f"turn {number}, {step.system!r} {step.user!r}: {faults}"
    return None


def behaviour(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A model with MultiWOZ's slot names, or the demo's.")],
    half: Annotated[Literal["dev", "test"], typer.Option(help="Study dev. Score test when a model is final.")] = "dev",
    failures: Annotated[bool, typer.Option("--failures", help="Show each failure's first wrong turn.")] = False,
) -> None:
    """Print how many conversations of each kind have the right state after every turn."""
    suite, tracker = read_document(str(SUITE), Suite), dst.load(model)
    if missing := set(suite.slots) - tracker.schema.slots.keys():
        raise DstError(f"{model} has no slot {min(missing)!r}. Give a model trained on MultiWOZ or by `dst demo`.")
    chosen: Half = getattr(suite, half)
    results = {
        kind: [first_fault(tracker, steps, suite.slots) for steps in chosen.conversations(kind)]
        for kind in chosen.kinds
    }
    print(f"{tracker.id} on the {half} half (model-labelled)")
    for kind, faults in results.items():
        print(f"{kind:<24}{faults.count(None):>3} of {len(faults)}")
        for fault in filter(None, faults if failures else []):
            print(f"    {fault}")
    everything = [fault for faults in results.values() for fault in faults]
    print(f"{'all':<24}{everything.count(None):>3} of {len(everything)}")


if __name__ == "__main__":
    run(behaviour)
