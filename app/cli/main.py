"""The `granair` command. Commands import what they need when run, so that help and `check` start at once."""

import sys

import typer

from app.errors import GranairError

cli = typer.Typer(
    help="Ventilation advice for grain depots.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def main() -> None:
    try:
        cli()
    except (GranairError, OSError) as error:
        sys.exit(f"granair: {error}")
