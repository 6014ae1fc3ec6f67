"""Large simulated depots to time things on: 7 × 10 × 4 sensors scanned every six hours, and hourly air."""

from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import numpy as np
import sqlalchemy as sa

from app.grain.facts import WarehouseFacts
from app.grain.log import FanRun, MoistureSample, Sealing
from app.grain.readings import AirReadings
from app.service.depot import Depot
from app.service.intake.weather import accept_weather
from app.service.jobs.accuracy import SETTLED_AFTER
from app.service.records.figures import Figures
from app.service.records.upkeep import store_figures
from app.simulate.climate import CLIMATES, generate_weather
from app.simulate.design import Design, Instruments
from app.simulate.events import HotSpot, SensorFault
from app.simulate.warehouse import SimulatedWarehouse, simulate
from app.simulate.weather import hourly_times
from app.store import tables
from app.store.log import add_entry
from app.store.operations.audit import audit
from app.store.operations.jobs import JobRun
from app.store.readings.series import save_air, save_scans
from app.store.readings.staging import note_new_scans
from app.store.results import thinning
from app.store.results.alerts import reconcile_alerts
from app.store.warehouses import register, save_facts

DISTINCT_HOUSES = 5
LONGEST_DAYS = 5 * 365
DAY, HOUR = timedelta(days=1), timedelta(hours=1)
AUTHOR = "benchmark"
FACTS = WarehouseFacts(
    grain="wheat", tonnes=4700, depth_m=6, fan_airflow_m3_h=33_000, fan_power_kw=9, storage_class="quasi_low"
)
COPIED = (tables.scans, tables.air_readings, tables.forecasts, tables.log_entries)
COPIED += (tables.advice, tables.alerts, tables.changes, tables.twins)


def simulated_house(number: int, days: int) -> SimulatedWarehouse:
    now = datetime.now(UTC).replace(minute=0, second=0, microsecond=0)
    region = list(CLIMATES)[1 + number % 6]
    weather = generate_weather(CLIMATES[region], now - days * DAY + HOUR, 24 * days, 7000 + number)
    events = [HotSpot(now - 20 * DAY, now, 3, 4, 2), SensorFault(now - 40 * DAY, now, 5, 5, None)][: number % 3]
    return simulate(Design(region=region), weather, events, Instruments(glitch_share=0.001), seed=7000 + number)


def fill_depot(depot: Depot, warehouses: int, days: int) -> None:
    """As if it had been served until two days ago. Past the first few, warehouses are copies made inside the store."""
    now = datetime.now(UTC)
    for number in range(warehouses):
        name, original = house_name(number), house_name(number % DISTINCT_HOUSES)
        with depot.store.write() as connection:
            register(connection, name)
            save_facts(connection, name, FACTS, AUTHOR)
            if name == original:
                house = simulated_house(number, LONGEST_DAYS)  # so that depots of any age have the same recent days
                save_scans(connection, name, house.scans.between(now - days * DAY, now))
                save_air(connection, name, house.air.between(now - days * DAY, now))
                _keep_a_log(connection, name, now, days)
            else:
                for table in COPIED:
                    _copy(connection, table, table.c.warehouse_id == original, warehouse_id=name)
                note_new_scans(connection, [name])
                figures = tables.record_figures  # last, since new scans void them, and the warm days are summed again
                _copy(connection, figures, figures.c.warehouse_id == original, warehouse_id=name)
        if name == original:
            _add_earlier_results(depot, name, now - 2 * DAY, days)
    accept_weather(depot, coming_week(now))
    with depot.store.write() as connection:
        hours = [now - 2 * DAY - ago * HOUR for ago in range(thinning.JOB_RUNS // HOUR, 0, -1)]
        runs = [{"job": job, "started_at": at} for at in hours for job in ("forecast", "advise", *["pull"] * 12)]
        connection.execute(tables.job_runs.insert().values(state="done", failures={}, finished_at=hours[-1]), runs)
        for number in range(1000):
            audit(connection, AUTHOR, f"POST /api/v1/warehouses/{house_name(number % warehouses)}/log 201")


def store_all_figures(depot: Depot) -> None:
    """The records' figures, which would take a worker twenty minutes. Here a copy gets those of its original."""
    known, figure = {}, Figures._figure

    def as_the_original(figures, kind, name, since, until, inputs, work_out):
        def once():
            key = (original, kind, since, until)
            return known.get(key) or known.setdefault(key, work_out())

        return figure(figures, kind, name, since, until, inputs, once)

    with patch.object(Figures, "_figure", as_the_original):
        for number, name in enumerate(depot.warehouses()):
            original = number % DISTINCT_HOUSES
            store_figures(depot, name, datetime.now(UTC))


def coming_week(now: datetime) -> AirReadings:
    """Cold enough to give every house that needs cooling hours to choose from."""
    weather = generate_weather(CLIMATES["temperate_dry"], datetime(2025, 1, 1, tzinfo=UTC), 192, 1)
    times, unknown = hourly_times(now.replace(minute=0, second=0, microsecond=0), 192), weather.rh_pct * np.nan
    return AirReadings(times, unknown, unknown, weather.temperature_c, weather.rh_pct, weather.rain_mm)


def is_earlier_run(run: JobRun) -> bool:
    return run.started_at is not None and run.started_at < datetime.now(UTC) - DAY


def _keep_a_log(connection: sa.Connection, name: str, now: datetime, days: int) -> None:
    """Ten fan runs, a dozen moisture samples and a fumigation a year."""
    for days_ago in range(days - 10, 10, -1):
        start = (now - days_ago * DAY).replace(microsecond=0)
        for every_days, entry in (
            (36, FanRun(start=start, end=start + 2 * DAY, mode="cooling")),
            (30, MoistureSample(time=start, moisture_pct=12)),
            (301, Sealing(kind="fumigation", start=start, end=start + 14 * DAY)),
        ):
            if days_ago % every_days == 0:
                add_entry(connection, name, entry, AUTHOR)


def _add_earlier_results(depot: Depot, name: str, then: datetime, days: int) -> None:
    """A month of forecasts to score and of hourly advice, and an alert a month that has closed since."""
    from app.advice.alerts.findings import Finding
    from app.advice.reasons import Reason
    from app.service.jobs.daily_forecast import update_forecast
    from app.service.jobs.hourly_advice import update_advice
    from app.service.models.networks import Networks

    networks = Networks(depot)
    with depot.store.write() as connection:
        for days_ago in range(days, 30, -30):
            finding = Finding(
                key="stale:scans", kind="stale", severity="warning", reason=Reason.of("no_grain_readings")
            )
            reconcile_alerts(connection, name, [finding], then - days_ago * DAY, replay=False)
            reconcile_alerts(connection, name, [], then - (days_ago - 1) * DAY, replay=False)
    update_forecast(depot, networks, name, then)
    update_advice(depot, networks, name, then)
    with depot.store.write() as connection:
        forecast, advice = (
            table.c.id == connection.scalar(sa.select(table.c.id).filter_by(warehouse_id=name))
            for table in (tables.forecasts, tables.advice)
        )
        for days_ago in range(1, SETTLED_AFTER.days - 1):
            _copy(connection, tables.forecasts, forecast, origin=depot.day(then - days_ago * DAY))
        for hours_ago in range(thinning.HOURLY_ADVICE // HOUR, -1, -1):
            thinned = {"details": None} if hours_ago > 24 else {}
            _copy(connection, tables.advice, advice, time=then - hours_ago * HOUR, **thinned)


def _copy(connection: sa.Connection, table: sa.Table, which: sa.ColumnElement[bool], **changes: object) -> None:
    columns = [column for column in table.c if column.name != "id"]
    values = (sa.literal(changes[each.name], each.type) if each.name in changes else each for each in columns)
    connection.execute(
        table.insert().from_select(columns, sa.select(*values).where(which).order_by(*table.primary_key))
    )


def house_name(number: int) -> str:
    return f"house-{number + 1:04}"
