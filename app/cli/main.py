"""The `granair` command. Commands import what they need when run, so that help and `check` start at once."""

import io
import sys

import typer

from app.cli import (
    advising,
    alerts,
    backtesting,
    exporting,
    importing,
    keeper_log,
    keys,
    models,
    reporting,
    serving,
    setting_up,
    simulating,
    training,
    upkeep,
    vdi,
    warehouses,
    weather,
)
from app.errors import GranairError
from app.threads import limit_threads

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
    setting_up.init,
    setting_up.doctor,
    serving.serve,
    advising.run,
    advising.check,
    exporting.export,
    backtesting.backtest,
    reporting.report,
    weather.weather,
    simulating.simulate,
    upkeep.backup,
    upkeep.restore,
    upkeep.openapi,
):
    cli.command()(command)
cli.add_typer(warehouses.warehouse_commands, name="warehouse")
cli.add_typer(keeper_log.log_commands, name="log")
cli.add_typer(alerts.alert_commands, name="alerts")
cli.add_typer(keys.key_commands, name="key")
cli.add_typer(training.train_commands, name="train")
cli.add_typer(models.model_commands, name="model")
cli.add_typer(vdi.vdi_commands, name="vdi")


def main() -> None:
    limit_threads()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console that cannot show a name must not stop the command
    try:
        cli()
    except (GranairError, OSError) as error:
        sys.exit(f"granair: {error}")
