"""`dst download`: a public corpus, from its publisher."""

from typing import Annotated

import typer


def download(
    corpus: Annotated[str, typer.Argument(metavar="CORPUS", help="multiwoz-2.1, multiwoz-2.4 or woz-2.0.")],
    out: Annotated[str | None, typer.Option(metavar="FOLDER", help="Also copy the files here, local or s3://.")] = None,
    mirror: Annotated[
        str | None,
        typer.Option(metavar="URL", envvar="DST_MIRROR", help="A web folder that holds the publisher's files."),
    ] = None,
) -> None:
    """Fetch a public corpus, and print the path to give as DATA."""
    from dst import storage
    from dst.data.download import CORPORA, fetch

    folder = fetch(corpus, mirror)
    if out:
        for name in CORPORA[corpus].files:
            storage.copy_in(folder / name, storage.join(out, name))
    typer.echo(CORPORA[corpus].credit, err=True)
    typer.echo(out or folder)
