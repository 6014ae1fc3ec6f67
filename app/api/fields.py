"""The thermal field as grids that are ready to draw, day by day, and the history of one place in the pile."""

from datetime import UTC, date, datetime
from typing import Annotated, Any

import numpy as np
from fastapi import Query
from pydantic import BaseModel, Field

from app.advice.demand import PRIORITIES, Priority
from app.advice.facts import MoistureSample
from app.advice.situation import LOOKBACK_DAYS
from app.api.access import KnownWarehouse, ThisDepot, router_for
from app.api.forecasts import Block
from app.api.paging import Page, Paging
from app.errors import NotFoundError
from app.grain.arrays import Floats
from app.grain.blocks import MEAN, VARIANCE, axis_groups
from app.service.field_grids import BLOCK_NOISE_C, SENSOR_NOISE_C, Line, positions, slopes, smooth, streamlines
from app.service.keeper import read_log
from app.service.summaries import is_stale
from app.service.thermal_record import Basis, ThermalRecord, thermal_record

viewer = router_for("viewer", "fields")
ROUTERS = [viewer]

PAST_DAYS = 60
HOT_END_C = 25  # so that the scale's hot end is never a harmless temperature
HIGH_VARIANCE_QUANTILE, MIN_HIGH_VARIANCE = 0.9, 1.0

Grid = list[list[float]]
SensorFlags = list[list[list[bool]]]
Index = Annotated[int, Query(ge=1, description="Counted from 1", examples=[1])]


class BlockPriorities(Block):
    priority: list[Priority] = Field(description="One for each day")


class FieldDays(BaseModel):
    days: list[date] = Field(description=f"Up to {PAST_DAYS} days of readings, then the forecast")
    basis: list[Basis] = Field(description="Of each day; filled means that it had no usable scan")
    origin: date | None = Field(description="Of the forecast; null without one")
    stale: bool = Field(description="The last scan, or the forecast's origin, is too old to act on")
    fitted: SensorFlags = Field(description="By row, column and layer: whether there is a sensor")
    buried: SensorFlags = Field(description="Whether it lies in the grain now, not in the air above")
    temperature_scale_c: tuple[float, float] = Field(description="Holds every day's values")
    variance_scale: tuple[float, float] = Field(description="°C²")
    high_variance: float = Field(description="The contour's level: the top tenth of all block-days, at least 1 °C²")
    peak_vdi: list[float] = Field(description="Each day's highest")
    vdi_threshold: float = Field(description="A warming block triggers above it")
    blocks: list[BlockPriorities]


class Layer(BaseModel):
    temperature_c: Grid = Field(description="By row position and column position")
    streamlines: list[Line] = Field(description="Paths of (row, column) along which heat flows, from warm to cool")


class BlockLayer(Layer):
    variance: Grid = Field(description="°C², on the same positions")
    vdi: Grid = Field(description="By block x and y; not smoothed")
    priority: list[list[Priority]]


class Fields(BaseModel):
    day: date
    basis: Basis
    row_positions: list[float] = Field(description="In sensor steps; the cables stand at whole numbers")
    column_positions: list[float]
    sensors_c: list[Grid] = Field(description="By row, column and layer, with gaps filled")
    measured: SensorFlags = Field(description="False for a value that is filled in or forecast")
    sensor_layers: list[Layer] = Field(description="Through the sensors' values; the top one first")
    block_layers: list[BlockLayer] = Field(description="Through the blocks' means, variances and gradients")


class Trace(BaseModel):
    temperature_c: list[float] = Field(description="One for each day")
    basis: list[Basis] = Field(description="A block counts as filled when any of its fitted sensors is")


class PlaceHistory(Block):
    days: list[date] = Field(description="The days of readings, then the forecast")
    sensor: Trace
    block_mean: Trace
    block_low_c: list[float | None] = Field(description="With block_high_c, the 90 % band; null before the forecast")
    block_high_c: list[float | None]
    outside_c: list[float | None] = Field(description="The day's mean, where it was measured")


class LoggedPeriod(BaseModel):
    kind: str = Field(examples=["fan_run", "fumigation"])
    start: datetime
    end: datetime | None = Field(description="Null while it goes on")


@viewer.get("/warehouses/{warehouse_id}/fields/days")
def get_field_days(depot: ThisDepot, warehouse_id: KnownWarehouse) -> FieldDays:
    """The days that have fields, colour scales that hold for all of them, and each block's priority by day."""
    record = thermal_record(depot, warehouse_id)
    first, origin = max(len(record.history) - PAST_DAYS, 0), record.forecast.origin if record.forecast else None
    sensors_c, variance = record.sensors_c[first:], record.states[first:, ..., VARIANCE]
    low_c = 5 * np.floor(sensors_c.min() / 5)
    high_variance = max(round(float(np.quantile(variance, HIGH_VARIANCE_QUANTILE)), 1), MIN_HIGH_VARIANCE)
    priorities = np.array(PRIORITIES)[record.priority[first:]]
    return FieldDays(
        days=record.days[first:],
        basis=[record.basis(index) for index in range(first, len(record.sensors_c))],
        origin=origin,
        stale=is_stale(depot, origin or record.history.last_day, depot.day(datetime.now(UTC))),
        fitted=record.fitted.tolist(),
        buried=record.buried.tolist(),
        temperature_scale_c=(low_c, max(5 * np.ceil(sensors_c.max() / 5), low_c + 10, HOT_END_C)),
        variance_scale=(0, 4 * np.ceil(max(variance.max(), high_variance) / 4)),
        high_variance=high_variance,
        peak_vdi=_listed(record.vdi[first:].max((1, 2, 3))),
        vdi_threshold=depot.settings.vdi.vdi_threshold,
        blocks=[
            BlockPriorities(**_place(record, block), priority=priorities[:, *block].tolist())
            for block in np.ndindex(*priorities.shape[1:])
        ],
    )


@viewer.get("/warehouses/{warehouse_id}/fields")
def get_fields(
    depot: ThisDepot,
    warehouse_id: KnownWarehouse,
    day: Annotated[date | None, Query(description="One of fields/days; by default that of the last scan")] = None,
) -> Fields:
    """Every layer on one day, smoothed by a cubic spline (of lower order along an axis with under four nodes)."""
    record = thermal_record(depot, warehouse_id)
    history, days = record.history, record.days
    index = ((day or history.last_day) - history.first_day).days
    if not 0 <= index < len(days):
        raise NotFoundError(f"warehouse {warehouse_id!r} has fields from {days[0]} to {days[-1]}")
    size = history.grid.rows, history.grid.columns
    sensors_c = smooth(record.sensors_c[index], *size)
    means_c, variances, *gradients = (smooth(part, *size) for part in np.moveaxis(record.states[index], -1, 0)[:4])
    measured = np.isfinite(history.measured_c[index]) if index < len(history) else np.zeros(history.grid, bool)
    return Fields(
        day=days[index],
        basis=record.basis(index),
        row_positions=positions(size[0]).tolist(),
        column_positions=positions(size[1]).tolist(),
        sensors_c=_listed(record.sensors_c[index]),
        measured=measured.tolist(),
        sensor_layers=[
            Layer(temperature_c=_listed(grid), streamlines=lines)
            for grid, lines in zip(sensors_c, streamlines(slopes(sensors_c, *size), *size, SENSOR_NOISE_C), strict=True)
        ],
        block_layers=[
            BlockLayer(
                temperature_c=_listed(means_c[z]),
                streamlines=lines,
                variance=_listed(variances[z]),
                vdi=_listed(record.vdi[index, ..., z]),
                priority=np.array(PRIORITIES)[record.priority[index, ..., z]].tolist(),
            )
            for z, lines in enumerate(streamlines(np.stack(gradients[:2]), *size, BLOCK_NOISE_C))
        ],
    )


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
    record, sensor = thermal_record(depot, warehouse_id, days), (row - 1, column - 1, layer - 1)
    history, grid = record.history, record.history.grid
    if any(index >= count for index, count in zip(sensor, grid, strict=True)):
        raise NotFoundError(f"the sensors end at row {grid.rows}, column {grid.columns}, layer {grid.layers}")
    groups = [axis_groups(count) for count in grid]
    block = tuple(sum(cut.stop <= index for cut in along) for index, along in zip(sensor, groups, strict=True))
    cuts = [along[index] for index, along in zip(block, groups, strict=True)]
    ahead = len(record.sensors_c) - len(history)

    def trace(values_c: Floats, measured_c: Floats) -> Trace:
        measured = np.isfinite(measured_c).all(1) & bool(measured_c.size)
        basis = [*np.where(measured, "measured", "filled").tolist(), *["forecast"] * ahead]
        return Trace(temperature_c=_listed(values_c), basis=basis)

    low_c, high_c = ([None] * len(history) + _listed(edge[:, *block]) for edge in record.band_c)
    return PlaceHistory(
        **_place(record, block),
        days=record.days,
        sensor=trace(record.sensors_c[:, *sensor], history.measured_c[:, *sensor, None]),
        block_mean=trace(record.states[:, *block, MEAN], history.measured_c[:, *cuts][:, record.fitted[*cuts]]),
        block_low_c=low_c,
        block_high_c=high_c,
        outside_c=[None if np.isnan(value) else value for value in _listed(history.outside_c)] + [None] * ahead,
    )


@viewer.get("/warehouses/{warehouse_id}/periods")
def list_periods(depot: ThisDepot, warehouse_id: KnownWarehouse, paging: Paging) -> Page[LoggedPeriod]:
    """The log's periods, newest first, to mark on a history. Quicker than the log, which judges each fan run."""
    entries = (record.entry for record in read_log(depot, warehouse_id))
    return paging.cut([LoggedPeriod(**dict(entry)) for entry in entries if not isinstance(entry, MoistureSample)])


def _place(record: ThermalRecord, block: tuple[int, ...]) -> dict[str, Any]:
    cuts = [axis_groups(count)[index] for count, index in zip(record.history.grid, block, strict=True)]
    return {"block": [index + 1 for index in block], "sensors": [(cut.start + 1, cut.stop) for cut in cuts]}


def _listed(values: Floats) -> Any:
    return values.astype(float).round(2).tolist()
