"""Large simulated depots to time things on: 7 × 10 × 4 sensors scanned every six hours, and hourly air."""

from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from app.advice.facts import WarehouseFacts
from app.service.accuracy import SETTLED_AFTER
from app.service.depot import Depot
from app.simulate.climate import CLIMATES, generate_weather
from app.simulate.design import Design, Instruments
from app.simulate.events import HotSpot, SensorFault
from app.simulate.warehouse import SimulatedWarehouse, simulate
from app.store import tables
from app.store.readings import save_air, save_scans
from app.store.warehouses import register, save_facts

DISTINCT_HOUSES = 5
DAY = timedelta(days=1)


def simulated_house(number: int, days: int) -> SimulatedWarehouse:
    now = datetime.now(UTC).replace(minute=0, second=0, microsecond=0)
    region = list(CLIMATES)[1 + number % 6]
    weather = generate_weather(CLIMATES[region], now - days * DAY + timedelta(hours=1), 24 * days, 7000 + number)
    events = [HotSpot(now - 20 * DAY, now, 3, 4, 2), SensorFault(now - 40 * DAY, now, 5, 5, None)][: number % 3]
    return simulate(Design(region=region), weather, events, Instruments(glitch_share=0.001), seed=7000 + number)


def fill_depot(depot: Depot, warehouses: int, days: int) -> None:
    """With a month of earlier forecasts to score. Past the first few, warehouses are copies made inside the store."""
    from app.service.forecasting import update_forecast
    from app.service.networks import Networks

    networks, now = Networks(depot), datetime.now(UTC)
    facts = WarehouseFacts(grain="wheat", tonnes=4700, depth_m=6, fan_airflow_m3_h=33_000, storage_class="quasi_low")
    for number in range(warehouses):
        name, original = house_name(number), house_name(number % DISTINCT_HOUSES)
        with depot.store.write() as connection:
            register(connection, name)
            save_facts(connection, name, facts, "benchmark")
            if name == original:
                house = simulated_house(number, days)
                save_scans(connection, name, house.scans)
                save_air(connection, name, house.air)
            else:
                for table in (tables.scans, tables.air_readings, tables.forecasts):
                    _copy(connection, table, table.c.warehouse_id == original, warehouse_id=name)
        if name == original:
            update_forecast(depot, networks, name, now - 2 * DAY)
            with depot.store.write() as connection:
                first_id = connection.scalar(sa.select(tables.forecasts.c.id).filter_by(warehouse_id=name))
                for days_ago in range(3, SETTLED_AFTER.days + 1):
                    origin = depot.day(now - days_ago * DAY)
                    _copy(connection, tables.forecasts, tables.forecasts.c.id == first_id, origin=origin)


def _copy(connection: sa.Connection, table: sa.Table, which: sa.ColumnElement[bool], **changes: object) -> None:
    names = [column.name for column in table.c if column.name != "id"]
    values = (sa.literal(changes[name]) if name in changes else table.c[name] for name in names)
    connection.execute(table.insert().from_select(names, sa.select(*values).where(which)))


def house_name(number: int) -> str:
    return f"house-{number + 1:04}"
