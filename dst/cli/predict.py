"""`dst predict`: the same dialogues, with predicted states."""

from typing import Annotated

import typer


def predict(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A model folder.")],
    data: Annotated[
        str, typer.Argument(metavar="DATA", help="Dialogues in any supported layout; labels are not used.")
    ],
    out: Annotated[str, typer.Option(metavar="FILE", help="A .jsonl, .json, .csv or .tsv file, with .gz to compress.")],
    split: Annotated[str | None, typer.Option(metavar="train|dev|test", help="One split only. Default: all.")] = None,
    device: Annotated[str, typer.Option(metavar="auto|cpu|cuda", help="Where the model runs.")] = "auto",
) -> None:
    """Write dialogues with the states that a model predicts."""
    from itertools import starmap

    import dst
    from dst.data import choose_split, iter_dialogues, write_dialogues
    from dst.data.writing import refuse_overwrite
    from dst.evaluation.predicting import predict_in_chunks, with_predictions

    refuse_overwrite(data, out)
    refuse_overwrite(model, out)
    split = choose_split(data, split)
    # Reading is quick beside predicting, so a fault on the last line is found before any work is lost.
    total = sum(1 for _ in iter_dialogues(data, split, words_only=True))
    dialogues = iter_dialogues(data, split, words_only=True)
    predicted = predict_in_chunks(dst.load(model, device).predictor, dialogues, total)
    write_dialogues(out, starmap(with_predictions, predicted))
    typer.echo(f"Wrote {total:,} dialogues to {out}")
