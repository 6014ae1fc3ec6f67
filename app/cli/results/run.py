"""`granair run` and `granair check`."""

from datetime import UTC, datetime
from typing import Annotated

import typer

from app.cli.options import AnyWarehouse, AsJson, open_depot
from app.errors import GranairError, NotFoundError
from app.loading import importing


def run(
    warehouse: AnyWarehouse = None,
    as_of: Annotated[
        str | None, typer.Option(metavar="TIME", help="Replay a past moment, or a day's last reading")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Forecast and advise once, and print the advice."""
    depot = open_depot(warehouse)
    if not (warehouse_ids := depot.warehouses(warehouse)):
        raise NotFoundError("there are no warehouses yet: `granair import` their readings, or `granair serve` a source")
    if as_of:
        depot.parse_time(as_of)  # before the slow imports

    with importing():
        from pydantic import TypeAdapter

        from app.cli.results.advice_text import print_advice
        from app.service.jobs.run_once import run_live, run_replay
        from app.service.models.networks import Networks
        from app.service.views.current_advice import WarehouseAdvice, warehouse_advice

    networks = Networks(depot)
    if as_of:
        outcome = run_replay(depot, networks, warehouse_ids, as_of)
    else:
        outcome = run_live(depot, networks, warehouse_ids, datetime.now(UTC))
    results = [warehouse_advice(depot, each, replay=bool(as_of)) for each in outcome.advised]
    if as_json:
        print(TypeAdapter(list[WarehouseAdvice]).dump_json(results, indent=2).decode())
    else:
        for result in results:
            print_advice(result, depot.zone)
        scan = "" if networks.device.type == "cpu" else f", with the {networks.scan_backend} scan"
        print(f"Computed on {networks.device}{scan}.")
    if outcome.failures:
        raise GranairError("; ".join(f"{each} failed: {cause}" for each, cause in outcome.failures.items()))


def check(
    grain: Annotated[str, typer.Option(help="wheat, paddy, japonica_paddy, corn, soybean or milled_rice")],
    moisture: Annotated[float, typer.Option(help="% wet basis")],
    grain_temperature: Annotated[float, typer.Option(help="°C")],
    air_temperature: Annotated[float, typer.Option(help="°C, outside")],
    air_humidity: Annotated[float, typer.Option(help="% RH, outside")],
    headspace_temperature: Annotated[float | None, typer.Option(help="°C, to judge heat dissipation")] = None,
    subtropical: Annotated[bool | None, typer.Option(help="Overrides the setting", show_default=False)] = None,
    as_json: AsJson = False,
) -> None:
    """May the fans run? Judges the air alone, for a shallow and even pile."""
    from app.advice.rules.check import check_modes
    from app.cli.results.advice_text import print_check
    from app.service.settings import load_settings

    settings = load_settings()
    readings = (moisture, grain_temperature, air_temperature, air_humidity)
    subtropical = settings.subtropical if subtropical is None else subtropical
    result = check_modes(grain.lower(), *readings, subtropical, settings.advice, headspace_temperature)
    if as_json:
        print(result.model_dump_json(indent=2))
    else:
        print_check(result)
