from typing import Annotated

import typer


def generate(
    schema: Annotated[str, typer.Argument(metavar="SCHEMA", help="A schema file, or a model folder.")],
    out: Annotated[str, typer.Option(metavar="FILE", help="Where to write the dialogues, as JSON Lines.")],
    dialogues: Annotated[int, typer.Option(min=1, help="How many to write.")] = 2000,
    seed: Annotated[int, typer.Option(help="Another seed gives other dialogues, as for a dev set.")] = 0,
    wording: Annotated[str | None, typer.Option(metavar="FILE", help="A stock of wordings to use instead.")] = None,
) -> None:
    """Write labelled training dialogues from a schema."""
    from dst import storage
    from dst.data import write_dialogues
    from dst.data.generator import generate_dialogues
    from dst.data.writing import refuse_overwrite
    from dst.schema import read_schema

    refuse_overwrite(schema, out)
    if storage.is_file(inside := storage.join(schema, "schema.json")):
        schema = inside
    write_dialogues(out, generate_dialogues(read_schema(schema), dialogues, seed, wording))
    typer.echo(f"Wrote {dialogues:,} generated dialogues to {out}")
