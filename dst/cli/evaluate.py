"""`dst evaluate`: how good a model is, and where it goes wrong."""

from typing import Annotated

import typer


def evaluate(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A model folder.")],
    data: Annotated[str, typer.Argument(metavar="DATA", help="Labelled dialogues in any supported layout.")],
    split: Annotated[
        str | None, typer.Option(metavar="train|dev|test", help="Default: test, where the data has splits.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    report: Annotated[
        str | None, typer.Option(metavar="FILE.html", help="Also write a page of plots and mistakes.")
    ] = None,
    device: Annotated[str, typer.Option(metavar="auto|cpu|cuda", help="Where the model runs.")] = "auto",
) -> None:
    """Score a model on labelled dialogues."""
    import json
    from dataclasses import asdict

    import dst
    from dst import storage
    from dst.data import choose_split, read_dialogues
    from dst.evaluation.metrics import measure
    from dst.evaluation.predicting import predict_in_chunks
    from dst.evaluation.scorer import require_slots
    from dst.evaluation.summary import summary

    if report is not None and not report.lower().endswith((".html", ".htm")):
        raise dst.DstError(f"--report {report} does not name a web page. End the name in .html.")
    split = choose_split(data, split, default="test")
    dialogues = read_dialogues(data, split, labelled=True)
    loaded = dst.load(model, device)
    require_slots(dialogues, loaded.schema.slots, data)
    predictions = [each for _, each in predict_in_chunks(loaded.predictor, dialogues, len(dialogues))]
    scores = measure(dialogues, predictions, loaded.schema)
    source = f"{data} ({split})" if split else data
    if as_json:
        typer.echo(json.dumps({"model": loaded.id, "data": data, "split": split} | asdict(scores), indent=2))
    else:
        typer.echo(summary(scores, f"{loaded.id} on {source}"))
    if report:
        from dst.evaluation.report import render

        storage.write_bytes(report, render(scores, dialogues, predictions, loaded.id, source).encode())
        typer.echo(f"Wrote {report}", err=True)
