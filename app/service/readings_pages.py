"""Stored readings a page at a time, newest first, each with what quality control made of it."""

from datetime import datetime, timedelta, tzinfo
from math import isnan

import numpy as np
import sqlalchemy as sa
from pydantic import BaseModel, Field

from app.grain.arrays import Floats
from app.grain.clock import to_datetime
from app.grain.quality import CheckedScans, Verdict, check_air, check_scans
from app.service.depot import Depot
from app.service.readings_export import air_columns
from app.sources.headers import AIR
from app.store import readings, tables
from app.store.layout import PARTS_WITHIN
from app.store.revisions import between, count_times, latest_times

SCANS_BEFORE = timedelta(days=30)  # what a verdict needs to see: a sensor counts as stuck after three weeks
AIR_BEFORE = AFTER = timedelta(days=3)
PAGE_POINTS = 500_000


class RejectedValue(BaseModel):
    row: int
    column: int
    layer: int
    value_c: float
    reason: str = Field(
        description=", ".join(verdict.name.lower() for verdict in list(Verdict)[2:]) + " or outside_grid",
        examples=["fault_code"],
    )


class Scan(BaseModel):
    time: datetime
    temperatures_c: list[list[list[float | None]]] = Field(
        description="As received, by row, column and layer (top first); null where a point reported nothing"
    )
    rejected: list[RejectedValue] = Field(description="The values that are not used")


class AirReading(BaseModel):
    time: datetime
    inside_temperature: float | None = Field(description="°C, in the headspace")
    inside_humidity: float | None = Field(description="% RH")
    outside_temperature: float | None
    outside_humidity: float | None
    precipitation: float | None = Field(description="mm")
    rejected: list[str] = Field(description="The fields whose value is not used")


def scans_page(
    depot: Depot, warehouse_id: str, since: datetime | None, until: datetime | None, offset: int, limit: int
) -> tuple[list[Scan], int]:
    """The page, cut short at PAGE_POINTS, and the number of scans on all pages."""
    with depot.store.read() as connection:
        times, total = _page_times(connection, tables.scans, warehouse_id, since, until, offset, limit)
        groups = readings.load_scans_as_received(connection, warehouse_id, times[-1], times[0]) if times else []
        received = [pair for group in groups for pair in zip(group.times, group.temperatures_c, strict=True)]
        page: list[Scan] = []
        checked, points = None, 0
        for time, values_c in sorted(received, key=lambda pair: pair[0], reverse=True):
            # Judged with the scans that followed, unless the grid changed in between.
            for margin in (AFTER, timedelta()):
                if checked is None or not len(checked) or time < checked.times[0] - PARTS_WITHIN:
                    end = to_datetime(time) + margin
                    checked = check_scans(readings.load_scans(connection, warehouse_id, times[-1] - SCANS_BEFORE, end))
            assert checked is not None
            page.append(_scan(time, values_c, checked, depot.zone))
            if (points := points + values_c.size) >= PAGE_POINTS:
                break
    return page, total


def air_page(
    depot: Depot, warehouse_id: str, since: datetime | None, until: datetime | None, offset: int, limit: int
) -> tuple[list[AirReading], int]:
    with depot.store.read() as connection:
        times, total = _page_times(connection, tables.air_readings, warehouse_id, since, until, offset, limit)
        if not times:
            return [], total
        air = readings.load_air(connection, warehouse_id, times[-1] - AIR_BEFORE, times[0] + AFTER)
    raw, checked = (
        np.transpose(air_columns(each.between(times[-1], times[0])))[::-1] for each in (air, check_air(air))
    )
    page = [
        AirReading(
            time=time.astimezone(depot.zone),
            rejected=[name for name, flag in zip(AIR, rejected, strict=True) if flag],
            **{name: None if isnan(value) else value for name, value in zip(AIR, values, strict=True)},
        )
        for time, values, rejected in zip(times, raw.tolist(), np.isnan(checked) & ~np.isnan(raw), strict=True)
    ]
    return page, total


def _page_times(
    connection: sa.Connection,
    table: sa.Table,
    warehouse_id: str,
    since: datetime | None,
    until: datetime | None,
    offset: int,
    limit: int,
) -> tuple[list[datetime], int]:
    when = between(table, since, until)
    total = count_times(connection, table, warehouse_id, when)
    return latest_times(connection, table, warehouse_id, when, limit, offset), total


def _scan(time: np.datetime64, values_c: Floats, checked: CheckedScans, zone: tzinfo) -> Scan:
    outside_grid = len(Verdict)
    verdicts = np.full(values_c.shape, outside_grid)
    shared = tuple(map(slice, np.minimum(values_c.shape, checked.grid)))
    verdicts[shared] = checked.verdicts[np.searchsorted(checked.times, time)][shared]
    shown_c = values_c.astype(np.float64).round(4)  # without float32's trailing noise
    rejected = [
        RejectedValue(
            row=row + 1,
            column=column + 1,
            layer=layer + 1,
            value_c=shown_c[row, column, layer],
            reason="outside_grid"
            if (code := verdicts[row, column, layer]) == outside_grid
            else Verdict(code).name.lower(),
        )
        for row, column, layer in np.argwhere((verdicts != Verdict.GOOD) & ~np.isnan(values_c)).tolist()
    ]
    silent = np.isnan(shown_c)
    nested = (np.where(silent, np.array(None), shown_c) if silent.any() else shown_c).tolist()
    return Scan.model_construct(time=to_datetime(time).astimezone(zone), temperatures_c=nested, rejected=rejected)
