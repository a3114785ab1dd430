"""Labelled training dialogues from a schema alone."""

from collections.abc import Iterator
from random import Random

from dst.data.generator.conversation import Conversation
from dst.data.generator.moves import converse
from dst.data.generator.topics import prepare
from dst.data.generator.wording import ENGLISH, Wording
from dst.dialogue import Dialogue
from dst.documents import read_document
from dst.errors import DstError
from dst.schema import Schema


def generate_dialogues(schema: Schema, count: int, seed: int = 0, wording: str | None = None) -> Iterator[Dialogue]:
    """`count` dialogues, the same for the same seed, in the stock of wordings at the path `wording` or in English."""
    if not schema.slots:
        raise DstError("The schema declares no slot to talk about. List some under `slots`.")
    stock = read_document(wording or str(ENGLISH), Wording)
    if stock.language != schema.language:
        raise DstError(
            f"The schema's language is {schema.language!r} and the wording's is {stock.language!r}. "
            f"Translate a copy of {ENGLISH} and give it as --wording, or change the schema's `language`."
        )
    domains = prepare(schema, stock)

    def dialogue(name: str) -> Dialogue:
        talk = Conversation(domains, stock, Random(name))
        converse(talk)
        return Dialogue(name, tuple(talk.turns))

    return (dialogue(f"generated-{seed}-{number}") for number in range(count))
