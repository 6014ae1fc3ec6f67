"""`granair warehouse`, `log`, `alerts` and `weather`: what the keeper tells us."""

from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from app.cli.options import AnyWarehouse, Warehouse, audit_command, group, open_depot
from app.cli.output import author, depot_time, print_table
from app.errors import InputError

if TYPE_CHECKING:
    from app.service.depot import Depot

warehouse_commands = group("List warehouses, and set their grain, size, fans and targets.")
log_commands = group("Record moisture samples, fan runs, fumigation, loading and unloading.")
alert_commands = group("List and acknowledge alerts.")

WarehouseId = Annotated[str, typer.Argument(metavar="ID")]
Number = Annotated[int, typer.Argument(metavar="NUMBER", min=1, max=2**53, help="As listed")]
Kind = Literal["moisture", "fan_run", "fumigation", "controlled_atmosphere", "loading", "unloading"]
Start = Annotated[str | None, typer.Option("--start", "--time", metavar="TIME", help="In depot time")]
End = Annotated[str | None, typer.Option(metavar="TIME", help="A bare date means the end of that day")]
FanMode = Annotated[str | None, typer.Option("--mode", help="Of a fan run, such as cooling")]
Moisture = Annotated[float | None, typer.Option(help="Of a sample, % wet basis")]
Energy = Annotated[float | None, typer.Option(help="Of a fan run, as metered")]
Note = Annotated[str | None, typer.Option(metavar="TEXT")]


@warehouse_commands.command("list")
def list_warehouses() -> None:
    """Every warehouse, most urgent first."""
    from app.service.results import overview

    depot, rows = open_depot(), []
    for row in overview(depot):
        state = row.summary
        share = None if not state or state.good_share is None else f"{state.good_share:.0%}"
        figures = (state.action, state.mode, state.mean_c, state.hottest_c) if state else (None,) * 4
        last_scan = depot_time(state.last_scan if state else None, depot.zone)
        rows.append((row.id, row.facts.grain, *figures, row.open_alerts, last_scan, share))
    print_table(
        ("Warehouse", "Grain", "Action", "Mode", "Mean °C", "Hottest", "Alerts", "Last scan", "Good values"), rows
    )


@warehouse_commands.command("show")
def show_warehouse(warehouse: WarehouseId) -> None:
    """Its facts, and which can be set."""
    from app.store.warehouses import load_facts

    depot = open_depot(warehouse)
    with depot.store.read() as connection:
        recorded = load_facts(connection, warehouse)
    fields = type(recorded.facts).model_fields
    print_table(
        ("Fact", "Value", ""), [(name, value, fields[name].description or "") for name, value in recorded.facts]
    )
    if recorded.recorded_by:
        print(f"Last changed by {recorded.recorded_by} at {depot_time(recorded.recorded_at, depot.zone)}.")


@warehouse_commands.command("set")
def set_facts(
    warehouse: WarehouseId,
    facts: Annotated[list[str], typer.Argument(metavar="FACT=VALUE...", help="No value makes a fact unknown again")],
    new: Annotated[bool, typer.Option("--new", help="Register a warehouse that has had no readings yet")] = False,
) -> None:
    """Set facts, such as: granair warehouse set house-1 grain=wheat tonnes=5200 depth_m=6

    The facts are name, grain, tonnes, length_m, width_m, depth_m, fan_airflow_m3_h, fan_power_kw, duct,
    storage_class, subtropical, target_temperature_c, safe_moisture_pct and target_moisture_pct.
    """
    from app.service.keeper import change_facts

    if wrong := [pair for pair in facts if "=" not in pair]:
        raise InputError(f"{wrong[0]!r}: write FACT=VALUE, such as grain=wheat")
    changes = {name: value or None for name, value in (pair.split("=", 1) for pair in facts)}
    change_facts(depot := open_depot(), warehouse, changes, author(), create=new)
    audit_command(depot)
    show_warehouse(warehouse)


@warehouse_commands.command("forget")
def forget(
    warehouse: WarehouseId,
    entirely: Annotated[bool, typer.Option("--entirely", help="Also its facts, the keeper's log and its name")] = False,
) -> None:
    """Remove readings that were stored wrongly, with all that came of them. Stop the service first.

    A backup is made before. Sources are then read again from the start.
    """
    from app.service.upkeep import forget_warehouse

    depot = open_depot(warehouse)
    saved = forget_warehouse(depot, warehouse, entirely)
    audit_command(depot)
    print(f"Removed {'warehouse' if entirely else 'the readings of'} {warehouse}. The store as it was is in {saved}.")


@log_commands.command("add")
def add_entry(
    kind: Annotated[Kind, typer.Argument()],
    warehouse: Warehouse,
    start: Start = None,
    end: End = None,
    mode: FanMode = None,
    moisture: Moisture = None,
    energy_kwh: Energy = None,
    note: Note = None,
) -> None:
    """Record a sample or a period. It starts now unless you say otherwise, and without an end it goes on."""
    fields = {"kind": kind, "mode": mode, "moisture_pct": moisture, "energy_kwh": energy_kwh, "note": note}
    _record(open_depot(), warehouse, None, kind, start or _now(), end, fields)


@log_commands.command("correct")
def correct_entry(
    number: Number,
    warehouse: Warehouse,
    start: Start = None,
    end: End = None,
    mode: FanMode = None,
    moisture: Moisture = None,
    energy_kwh: Energy = None,
    note: Note = None,
) -> None:
    """Change what you name. The result has a new number; the old record is kept as withdrawn."""
    from app.store.keeper_log import load_record

    depot = open_depot(warehouse)
    with depot.store.read() as connection:
        kind = load_record(connection, warehouse, number).entry.kind
    fields = {"mode": mode, "moisture_pct": moisture, "energy_kwh": energy_kwh, "note": note}
    _record(depot, warehouse, number, kind, start, end, fields)


@log_commands.command("end")
def end_entry(number: Number, warehouse: Warehouse, end: End = None, energy_kwh: Energy = None) -> None:
    """End a fan run or another period, by default now."""
    correct_entry(number, warehouse, end=end or _now(), energy_kwh=energy_kwh)


@log_commands.command("withdraw")
def withdraw_entry(number: Number, warehouse: Warehouse) -> None:
    """Take back a record that should not be there."""
    from app.service import keeper

    keeper.withdraw_entry(depot := open_depot(), warehouse, number, author())
    audit_command(depot)
    print(f"Record {number} no longer counts.")


@log_commands.command("list")
def list_entries(
    warehouse: Warehouse, withdrawn: Annotated[bool, typer.Option("--all", help="Withdrawn ones too")] = False
) -> None:
    """Newest first, with what each fan run achieved."""
    from app.cli.log_text import print_log
    from app.service.fan_run_results import with_results
    from app.service.keeper import read_log

    depot = open_depot(warehouse)
    print_log(with_results(depot, warehouse, read_log(depot, warehouse, withdrawn=withdrawn)), depot.zone)


@alert_commands.command("list")
def list_open_alerts(warehouse: AnyWarehouse = None) -> None:
    """The open ones, newest first."""
    from app.advice.reasons import describe
    from app.store.alerts import list_alerts

    depot = open_depot(warehouse)
    with depot.store.read() as connection:
        alerts, _ = list_alerts(connection, warehouse, "open")
    rows = [
        (
            a.id,
            a.warehouse_id,
            a.finding.kind,
            a.finding.severity,
            depot_time(a.opened_at, depot.zone),
            a.acknowledged_by,
            describe(a.finding.reason),
        )
        for a in alerts
    ]
    print_table(("Number", "Warehouse", "Kind", "Severity", "Opened", "Acknowledged by", "Why"), rows)


@alert_commands.command("acknowledge")
def acknowledge_alert(number: Number, warehouse: Warehouse) -> None:
    """Record that you have seen it. It closes by itself when its cause is gone."""
    from app.store.alerts import acknowledge

    depot = open_depot(warehouse)
    with depot.store.write() as connection:
        alert = acknowledge(connection, warehouse, number, author())
    audit_command(depot)
    print(f"Alert {number} is acknowledged by {alert.acknowledged_by}.")


def weather(
    file: Annotated[Path, typer.Argument(help="time, outside_temperature, outside_humidity, precipitation")],
) -> None:
    """Read an hourly weather forecast for the fan plans."""
    from app.service.weather import accept_weather
    from app.sources.weather import read_weather_file

    depot = open_depot()
    print(f"Took {accept_weather(depot, read_weather_file(file, depot.zone))} hours of weather forecast.")
    audit_command(depot)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _record(
    depot: "Depot",
    warehouse: str,
    corrects: int | None,
    kind: str,
    start: str | None,
    end: str | None,
    fields: dict[str, Any],
) -> None:
    from app.cli.log_text import print_log
    from app.service.keeper import record_entry

    fields["time" if kind == "moisture" else "start"] = depot.parse_time(start) if start else None
    fields["end"] = depot.parse_time(end, date_as_end=True) if end else None
    stated = {name: value for name, value in fields.items() if value is not None}
    print_log([record_entry(depot, warehouse, stated, author(), corrects)], depot.zone)
    audit_command(depot)
