"""Stored readings a page at a time, newest first, each with what quality control made of it."""

from bisect import bisect_left
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from math import isnan

import numpy as np
import sqlalchemy as sa
from pydantic import BaseModel, Field

from app.grain.arrays import Floats, Integers
from app.grain.quality import Verdict, check_air, check_scans
from app.service.depot import Depot
from app.service.readings_export import air_columns
from app.service.recent_readings import KEPT_WAREHOUSES, recent_readings
from app.sources.headers import AIR
from app.store import readings, tables
from app.store.database import Store
from app.store.layout import PARTS_WITHIN
from app.store.revisions import between, count_times, moments, span_of_latest
from app.store.versions import Version

BEFORE = timedelta(days=30)  # what a verdict needs to see: a sensor counts as stuck after three weeks
AFTER = timedelta(days=3)
PAGE_POINTS = 500_000
_REASONS = [*(verdict.name.lower() for verdict in Verdict), "outside_grid"]

Limits = tuple[datetime | None, datetime | None]  # since and until


class RejectedValue(BaseModel):
    row: int
    column: int
    layer: int
    value_c: float
    reason: str = Field(description=", ".join(_REASONS[Verdict.FAULT_CODE :]), examples=["fault_code"])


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


def scans_page(depot: Depot, warehouse_id: str, asked: Limits, offset: int, limit: int) -> tuple[list[Scan], int]:
    """The page, cut short at PAGE_POINTS, and the number of scans on all pages. Its temperatures are arrays."""
    recent = recent_readings(depot, warehouse_id, datetime.now(UTC))
    span, total = _page_span(depot, tables.scans, warehouse_id, asked, offset, limit, recent.version)
    if not span:
        return [], total
    checked, verdicts = moments(recent.scan_times), recent.verdicts
    page: list[Scan] = []
    points, parts_within = 0, PARTS_WITHIN.item()
    with depot.store.read() as connection:
        groups = readings.load_scans_as_received(connection, warehouse_id, *span)
        received = [pair for group in groups for pair in zip(moments(group.times), group.temperatures_c, strict=True)]
        for time, values_c in sorted(received, key=lambda pair: pair[0], reverse=True):
            # Judged with the scans that followed, unless the grid changed in between.
            for margin in (AFTER, timedelta()):
                if not checked or not checked[0] - parts_within <= time <= checked[-1]:
                    around = span[0] - BEFORE, time + margin
                    scans = check_scans(readings.load_scans(connection, warehouse_id, *around))
                    checked, verdicts = moments(scans.times), scans.verdicts
            rejected = _rejected(values_c, verdicts[bisect_left(checked, time)])
            page.append(
                Scan.model_construct(time=time.astimezone(depot.zone), temperatures_c=values_c, rejected=rejected)
            )
            if (points := points + values_c.size) >= PAGE_POINTS:
                break
    return page, total


def air_page(depot: Depot, warehouse_id: str, asked: Limits, offset: int, limit: int) -> tuple[list[AirReading], int]:
    recent = recent_readings(depot, warehouse_id, datetime.now(UTC))
    span, total = _page_span(depot, tables.air_readings, warehouse_id, asked, offset, limit, recent.version)
    if not span:
        return [], total
    with depot.store.read() as connection:
        air, believed = readings.load_air(connection, warehouse_id, *span), recent.air.between(*span)
        if len(believed) != len(air):
            around = readings.load_air(connection, warehouse_id, span[0] - BEFORE, span[1] + AFTER)
            believed = check_air(around).between(*span)
    raw, checked = (np.transpose(air_columns(each))[::-1] for each in (air, believed))
    times = moments(air.times[::-1])
    flags = np.isnan(checked) & ~np.isnan(raw)
    page = [
        AirReading(
            time=time.astimezone(depot.zone),
            rejected=[name for name, flag in zip(AIR, rejected, strict=True) if flag],
            **{name: None if isnan(value) else value for name, value in zip(AIR, values, strict=True)},
        )
        for time, values, rejected in zip(times, raw.tolist(), flags.tolist(), strict=True)
    ]
    return page, total


def _page_span(
    depot: Depot, table: sa.Table, warehouse_id: str, asked: Limits, offset: int, limit: int, version: Version
) -> tuple[tuple[datetime, datetime] | None, int]:
    with depot.store.read() as connection:
        span = span_of_latest(connection, table, warehouse_id, between(table, *asked), limit, offset)
    return span, _total(depot.store, table, warehouse_id, asked, version)


@lru_cache(8 * KEPT_WAREHOUSES)
def _total(store: Store, table: sa.Table, warehouse_id: str, asked: Limits, _version: Version) -> int:
    """Kept, since counting reads years of rows."""
    with store.read() as connection:
        return count_times(connection, table, warehouse_id, between(table, *asked))


def _rejected(values_c: Floats, verdicts: Integers) -> list[RejectedValue]:
    """The verdicts are on the grid in force, and the values in the box that they came in."""
    if verdicts.shape != values_c.shape:
        shared, on_grid = tuple(map(slice, np.minimum(values_c.shape, verdicts.shape))), verdicts
        verdicts = np.full(values_c.shape, _REASONS.index("outside_grid"))
        verdicts[shared] = on_grid[shared]
    if not verdicts.any():
        return []
    places = ((verdicts != Verdict.GOOD.value) & ~np.isnan(values_c)).nonzero()
    return [
        RejectedValue(
            row=row + 1,
            column=column + 1,
            layer=layer + 1,
            value_c=round(float(values_c[row, column, layer]), 4),  # without float32's trailing noise
            reason=_REASONS[verdicts[row, column, layer]],
        )
        for row, column, layer in zip(*(axis.tolist() for axis in places), strict=True)
    ]
