"""What `dst demo` is made of: a schema to generate from, and a conversation to hold."""

from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from dst import storage
from dst.data import write_dialogues
from dst.data.generator import generate_dialogues
from dst.dialogue import domain_of
from dst.schema import read_schema

SCHEMA = Path(__file__).with_name("schema.yaml")

CONVERSATION = (
    ("", "Greetings! We're hoping to book a cheap hotel up north, with parking."),
    ("Happily. How long for, and how many of you?", "Three nights from Friday, for two grown-ups."),
    ("Juniper Court has a room free. Shall I hold it?", "Yes, that sounds delightful."),
    ("It's held from Friday.", "Oh bother, make that Saturday. And forget the parking."),
    ("Both changed. Anything else?", "A restaurant on the same day, at half past seven pm, to celebrate."),
    ("Which cuisine appeals?", "Truthfully, anything but Thai."),
    ("Would Italian do?", "Italian would be fabulous. The price hardly matters."),
    ("Your table is booked.", "Finally, a train from Ely to Cambridge, arriving by noon."),
)
"""System and user in turn. Each of the user's lines has a word that the generator never writes."""


def write_data(folder: str, train: int, dev: int) -> dict[str, str]:
    """Generate a training and a dev set into `folder`, and give the training settings that name them."""
    sources = {"schema": str(SCHEMA)}
    for seed, (split, count) in enumerate({"train": train, "dev": dev}.items()):
        sources[split] = storage.join(folder, f"generated-{split}.jsonl")
        write_dialogues(sources[split], generate_dialogues(read_schema(str(SCHEMA)), count, seed))
    if not storage.is_file(copy := storage.join(folder, SCHEMA.name)):  # The user may have edited it.
        storage.copy_in(SCHEMA, copy)
    return sources


def hold_conversation(track: Callable[[dict[str, Any]], dict[str, Any]]) -> Iterator[str]:
    """Send the chat log to `track` as it grows, and yield each turn with the changes and the state that come back."""
    messages = []
    for system, user in CONVERSATION:
        yield ""
        if system:
            messages.append({"role": "assistant", "content": system})
            yield f"assistant  {system}"
        messages.append({"role": "user", "content": user})
        yield f"user       {user}"
        answer = track({"messages": messages})
        for change in answer["changes"]:
            was = f", was {change['previous']}" if change["previous"] else ""
            yield f"           * {change['slot']}: {change['value'] or 'cleared'} ({change['confidence']:.0%}{was})"
        label = "state      "
        for domain, slots in groupby(sorted(answer["state"].items()), lambda item: domain_of(item[0])):
            yield f"{label}{domain}: " + ", ".join(f"{slot.partition('-')[2]}={value}" for slot, value in slots)
            label = " " * len(label)
