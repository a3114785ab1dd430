from typing import Annotated

from typer import Option


def train(
    train: Annotated[list[str] | None, Option(metavar="DATA", help="Training dialogues. May be repeated.")] = None,
    dev: Annotated[str | None, Option(metavar="DATA", help="Dialogues that choose the best epoch.")] = None,
    out: Annotated[str | None, Option(metavar="RUN", help="The run's folder. The model is RUN/model.")] = None,
    tracker: Annotated[str | None, Option(metavar="NAME", help="The kind of tracker; onepass by default.")] = None,
    encoder: Annotated[str | None, Option(metavar="NAME_OR_PATH", help="The encoder; MiniLM by default.")] = None,
    schema: Annotated[str | None, Option(metavar="FILE", help="Slot descriptions, types, values, aliases.")] = None,
    config: Annotated[str | None, Option(metavar="FILE", help="A YAML file of settings, or a recipe's name.")] = None,
    init: Annotated[str | None, Option(metavar="MODEL", help="A model to continue from.")] = None,
    trusted: Annotated[str | None, Option(metavar="DATA", help="A small, sound set to train on last.")] = None,
    workers: Annotated[int | None, Option(metavar="N", help="Data-parallel workers.")] = None,
    epochs: Annotated[int | None, Option(metavar="N", help="Passes over the training set.")] = None,
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Any other setting. May be repeated.")
    ] = None,
) -> None:
    """Train a tracker. The same command resumes a run that was stopped."""
    flags = {key: value for key, value in locals().items() if value is not None}

    from dst import storage
    from dst.training.config import load_config, parse_assignments
    from ray_jobs import run

    settings = load_config(flags.pop("config", None), parse_assignments(flags.pop("assignments", [])) | flags)
    manifest = run.train(settings)
    print(f"The model {manifest.id} is in {storage.join(settings.out, 'model')}. Dev JGA: {manifest.scores['dev_jga']}")
