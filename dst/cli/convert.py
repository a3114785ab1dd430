"""`dst convert`: any layout into the project's own."""

from collections.abc import Iterator
from typing import Annotated

import typer


def convert(
    data: Annotated[str, typer.Argument(metavar="DATA", help="A file, folder or zip in any supported layout.")],
    out: Annotated[str, typer.Option(metavar="FILE", help="A .jsonl, .json, .csv or .tsv file, with .gz to compress.")],
    split: Annotated[str | None, typer.Option(metavar="train|dev|test", help="One split only. Default: all.")] = None,
) -> None:
    """Write dialogues of any layout as JSON Lines or a table."""
    from dst.data import choose_split, iter_dialogues, write_dialogues
    from dst.data.writing import refuse_overwrite
    from dst.dialogue import Dialogue

    refuse_overwrite(data, out)
    lengths: list[int] = []
    slots: set[str] = set()

    def counted() -> Iterator[Dialogue]:
        for dialogue in iter_dialogues(data, choose_split(data, split)):
            lengths.append(len(dialogue.turns))
            slots.update(*(turn.state or () for turn in dialogue.turns))
            yield dialogue

    write_dialogues(out, counted())
    typer.echo(f"Wrote {len(lengths):,} dialogues, {sum(lengths):,} turns and {len(slots):,} slots to {out}")
