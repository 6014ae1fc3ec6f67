"""What each warehouse's twin has learned from its fan runs, its air and its past, and how its estimates have done."""

from datetime import datetime

import sqlalchemy as sa
from pydantic import BaseModel

from app.advice.climate import AirByMonth
from app.advice.fan_effects.moisture_score import MoistureCheck
from app.grain.ageing import Ageing
from app.store.results.record_figures import StoredFigure, load_figure, save_figures
from app.store.tables import record_figures, twins
from app.twin.learned import Learned

WATCH = "scans behind the warm days"  # an empty figure, which a late or corrected scan deletes like any other
_OWN = sa.select(twins.c.learned, twins.c.moisture_checks, twins.c.air_by_month, twins.c.ageing).filter_by(
    warehouse_id=sa.bindparam("id")
)


class TwinRecord(BaseModel):
    learned: Learned = Learned()
    moisture_checks: list[MoistureCheck] = []
    air_by_month: AirByMonth = {}
    ageing: Ageing | None = None


def load_twin_record(connection: sa.Connection, warehouse_id: str) -> TwinRecord:
    row = connection.execute(_OWN, {"id": warehouse_id}).first()
    return TwinRecord() if row is None else TwinRecord.model_validate(row, from_attributes=True)


def save_twin_record(connection: sa.Connection, warehouse_id: str, record: TwinRecord) -> None:
    connection.execute(twins.delete().filter_by(warehouse_id=warehouse_id))
    connection.execute(twins.insert(), record.model_dump(mode="json") | {"warehouse_id": warehouse_id})


def watch_old_scans(connection: sa.Connection, warehouse_id: str, until: datetime) -> None:
    save_figures(connection, warehouse_id, [StoredFigure(WATCH, "", until, {})])


def extend_watch(connection: sa.Connection, warehouse_id: str, until: datetime) -> None:
    """One that a scan has ended meanwhile stays ended."""
    connection.execute(record_figures.update().filter_by(warehouse_id=warehouse_id, name=WATCH).values(until=until))


def old_scans_unchanged(connection: sa.Connection, warehouse_id: str) -> bool:
    return load_figure(connection, warehouse_id, WATCH, "") is not None
