"""The `dst` command. Each subcommand has a file, and imports what is heavy only when it runs."""

import sys
from collections.abc import Callable
from importlib import import_module

import typer

from dst.errors import DstError

COMMANDS = ("demo", "train", "predict", "evaluate", "serve", "convert", "check", "generate", "download", "reproduce")


def run(*commands: Callable[..., None]) -> None:
    """Run a command line made of `commands`, with one message and no traceback for a user's mistake."""
    app = typer.Typer(
        help="A dialogue state tracker: it reads a conversation and says what the user wants so far.",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for command in commands:
        app.command()(command)
    try:
        app()
    except DstError as error:
        sys.exit(f"Error: {error}")


def main() -> None:
    run(*(getattr(import_module(f"{__name__}.{name}"), name) for name in COMMANDS))
