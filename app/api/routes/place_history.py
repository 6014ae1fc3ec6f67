"""The history of one place in the pile, and the logged periods to mark on it."""

from datetime import date, datetime
from typing import Annotated, Any

import numpy as np
from fastapi import Query
from pydantic import BaseModel, Field

from app.advice.situation import LOOKBACK_DAYS
from app.api.access import KnownWarehouse, ThisDepot, router_for
from app.api.array_response import hundredths
from app.api.paging import Page, Paging
from app.api.routes.blocks import Block, whereabouts
from app.errors import NotFoundError
from app.grain.arrays import Floats
from app.grain.clock import to_datetime
from app.grain.log import Period
from app.grain.places.blocks import MEAN
from app.service.intake.entries import read_log
from app.service.views.thermal_record import Basis, measured_record, with_forecast
from app.wording.messages import Message

viewer = router_for("viewer", "fields")
ROUTERS = [viewer]

Index = Annotated[int, Query(ge=1, description="Counted from 1", examples=[1])]


class Trace(BaseModel):
    temperature_c: list[float] = Field(description="One for each day")
    basis: list[Basis] = Field(description="A block counts as filled when any of its fitted sensors is")


class LastScans(BaseModel):
    """Every scan of the last day of readings. The traces have a value for each."""

    times: list[datetime]
    sensor: Trace
    block_mean: Trace


class DoubtfulReading(BaseModel):
    time: datetime
    temperature_c: float


class PlaceHistory(Block):
    days: list[date] = Field(description="The days of readings, then the forecast")
    sensor: Trace
    block_mean: Trace
    block_low_c: list[float | None] = Field(description="With block_high_c, the 90 % band; null before the forecast")
    block_high_c: list[float | None]
    sensor_low_c: list[float | None] = Field(description="Likewise; all null without a sensor, or a stored band")
    sensor_high_c: list[float | None]
    outside_c: list[float | None] = Field(description="The day's mean, where it was measured")
    times: list[datetime | None] = Field(description="Of the scan that stands for each day; null without one")
    last_scans: LastScans
    doubtful: list[DoubtfulReading] = Field(description="The sensor's rejected readings in all those scans")


class LoggedPeriod(BaseModel):
    kind: str = Field(examples=["fan_run", "fumigation"])
    start: datetime
    end: datetime | None = Field(description="Null while it goes on")


@viewer.get("/warehouses/{warehouse_id}/history")
def get_place_history(
    depot: ThisDepot,
    warehouse_id: KnownWarehouse,
    row: Index = 1,
    column: Index = 1,
    layer: Index = 1,
    days: Annotated[int, Query(ge=LOOKBACK_DAYS, le=731, description="Back from the last scan")] = LOOKBACK_DAYS,
) -> PlaceHistory:
    """One sensor and the block that holds it: a value a day, from the past to the end of the forecast."""
    record = with_forecast(depot, warehouse_id, measured_record(depot, warehouse_id, days))
    sensor = row - 1, column - 1, layer - 1
    history, grid = record.history, record.history.grid
    if any(index >= count for index, count in zip(sensor, grid, strict=True)):
        raise NotFoundError(
            Message(
                "beyond_the_sensors",
                "the sensors end at row {row}, column {column}, layer {layer}",
                row=grid.rows,
                column=grid.columns,
                layer=grid.layers,
            )
        )
    geometry = history.geometry
    if not (geometry.is_box or geometry.fitted[sensor]):
        raise NotFoundError(
            Message(
                "no_sensor_there",
                "there is no sensor at row {row}, column {column}, layer {layer}",
                row=row,
                column=column,
                layer=layer,
            )
        )
    block, cuts = holder = geometry.block_of(sensor)
    ahead, last = len(record.sensors_c) - len(history), record.scans.of_last_day

    def trace(values_c: Floats, measured_c: Floats) -> Trace:
        measured = np.isfinite(measured_c).all(1) & bool(measured_c.size)
        basis = [*np.where(measured, "measured", "filled").tolist(), *["forecast"] * (len(values_c) - len(measured_c))]
        return Trace(temperature_c=hundredths(values_c).tolist(), basis=basis)

    def traces(sensors_c: Floats, states: Floats, measured_c: Floats) -> dict[str, Any]:
        mean_c = states[:, *block, MEAN]
        if geometry.is_box:  # where a block may have no sensor
            mean_c = np.where(np.isnan(mean_c), sensors_c[:, *cuts].mean((1, 2, 3)), mean_c)
        return {
            "sensor": trace(sensors_c[:, *sensor], measured_c[:, *sensor, None]),
            "block_mean": trace(mean_c, measured_c[:, *cuts][:, record.fitted[*cuts]]),
        }

    def edges(band_c: Floats | None, place: tuple[int, ...]) -> list[list[float | None]]:
        if band_c is None:
            return [[None] * len(record.days)] * 2
        return [[None] * len(history) + _or_null(edge[:, *place]) for edge in band_c]

    doubtful = {
        to_datetime(time): value_c
        for scans in (record.scans.of_days, last)
        for time, value_c in zip(scans.times, _or_null(scans.doubtful_c[:, *sensor]), strict=True)
        if value_c is not None
    }
    low_c, high_c = edges(record.band_c, block)
    sensor_low_c, sensor_high_c = edges(record.sensor_band_c, sensor)
    return PlaceHistory(
        **whereabouts(holder, geometry),
        days=record.days,
        **traces(record.sensors_c, record.states, history.measured_c),
        block_low_c=low_c,
        block_high_c=high_c,
        sensor_low_c=sensor_low_c,
        sensor_high_c=sensor_high_c,
        outside_c=_or_null(history.outside_c) + [None] * ahead,
        times=[record.scans.daily_time(day) for day in range(len(record.sensors_c))],
        last_scans=LastScans(
            times=list(map(to_datetime, last.times)),
            **traces(*record.filled(last, len(history) - 1), last.temperatures_c),
        ),
        doubtful=[DoubtfulReading(time=time, temperature_c=value_c) for time, value_c in sorted(doubtful.items())],
    )


def _or_null(values_c: Floats) -> list[float | None]:
    return [None if np.isnan(value) else value for value in hundredths(values_c).tolist()]


@viewer.get("/warehouses/{warehouse_id}/periods")
def list_periods(depot: ThisDepot, warehouse_id: KnownWarehouse, paging: Paging) -> Page[LoggedPeriod]:
    """The log's periods, newest first, to mark on a history. Quicker than the log, which judges each fan run."""
    entries = (record.entry for record in read_log(depot, warehouse_id))
    return paging.cut([LoggedPeriod(**dict(entry)) for entry in entries if isinstance(entry, Period)])
