"""The `granair` command. Commands import what they need when run, so that help and `check` start at once."""

import io
import os
import sys

import typer

from app.cli import advising, exporting, importing, keeper, reporting, serving, simulating, training, upkeep, vdi
from app.errors import GranairError

cli = typer.Typer(
    help="Ventilation advice for grain depots.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
cli.command("import")(importing.import_files)
for command in (
    serving.demo,
    serving.init,
    serving.doctor,
    serving.serve,
    advising.run,
    advising.check,
    exporting.export,
    exporting.backtest,
    reporting.report,
    keeper.weather,
    simulating.simulate,
    upkeep.backup,
    upkeep.restore,
    upkeep.openapi,
):
    cli.command()(command)
cli.add_typer(keeper.warehouse_commands, name="warehouse")
cli.add_typer(keeper.log_commands, name="log")
cli.add_typer(keeper.alert_commands, name="alerts")
cli.add_typer(serving.key_commands, name="key")
cli.add_typer(training.train_commands, name="train")
cli.add_typer(training.model_commands, name="model")
cli.add_typer(vdi.vdi_commands, name="vdi")


def main() -> None:
    # NumPy's idle threads spin against torch's, which made the jobs two to three times slower.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console that cannot show a name must not stop the command
    try:
        cli()
    except (GranairError, OSError) as error:
        sys.exit(f"granair: {error}")
