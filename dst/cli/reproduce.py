"""`dst reproduce`: the papers' tables, with our figures beside theirs."""

from typing import Annotated

from typer import Argument, Option


def reproduce(
    names: Annotated[
        list[str] | None,
        Argument(metavar="NAME...", help="Recipes, tables such as ds-dst-table-2, or all. None lists them."),
    ] = None,
    train: Annotated[str | None, Option(metavar="DATA", help="Training dialogues.")] = None,
    dev: Annotated[str | None, Option(metavar="DATA", help="Dev dialogues.")] = None,
    test: Annotated[str | None, Option(metavar="DATA", help="Test dialogues.")] = None,
    out: Annotated[str | None, Option(metavar="FOLDER", help="Each recipe's run is FOLDER/RECIPE.")] = None,
    encoder: Annotated[str | None, Option(metavar="NAME_OR_PATH", help="In place of each recipe's own.")] = None,
    schema: Annotated[str | None, Option(metavar="FILE", help="An ontology, descriptions or questions.")] = None,
    workers: Annotated[int | None, Option(metavar="N", help="Data-parallel workers.")] = None,
    epochs: Annotated[int | None, Option(metavar="N", help="In place of each recipe's own.")] = None,
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Any other setting. May be repeated.")
    ] = None,
) -> None:
    """Run the papers' recipes, and print our figures beside theirs. The same command resumes."""
    from dst.errors import DstError
    from dst.recipes.published import FIGURES, select
    from dst.recipes.reproduction import comparison, reproduce_figures
    from dst.training.config import parse_assignments

    if not names:
        print(comparison(FIGURES, {}))
        return
    figures = select(names)
    if not (train and dev and test and out):
        raise DstError("Give --train, --dev, --test and --out. A corpus with splits may stand for the first three.")
    flags = {"train": train, "dev": dev, "encoder": encoder, "schema": schema, "workers": workers, "epochs": epochs}
    overrides = parse_assignments(assignments or []) | {key: each for key, each in flags.items() if each is not None}

    from ray_jobs import run

    print(comparison(figures, reproduce_figures(figures, overrides, test, out, run.train)))
