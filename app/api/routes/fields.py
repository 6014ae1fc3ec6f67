"""The thermal field as grids that are ready to draw, day by day."""

from datetime import UTC, date, datetime
from typing import Annotated, Any

import numpy as np
from fastapi import Query
from pydantic import BaseModel, Field

from app.advice.demand.index import PRIORITIES, Priority
from app.api.access import KnownWarehouse, ThisDepot, router_for
from app.api.array_response import ArrayResponse, hundredths
from app.api.routes.blocks import Block, whereabouts
from app.errors import InputError, NotFoundError
from app.grain.arrays import Flags, Floats
from app.grain.clock import to_datetime
from app.grain.log import Moment
from app.grain.places.blocks import MEAN, VARIANCE
from app.grain.places.drawing import Drawing
from app.service.summaries import is_stale
from app.service.views.field_grids import BLOCK_NOISE_C, SENSOR_NOISE_C, positions, slopes, smooth, streamlines
from app.service.views.thermal_record import (
    Basis,
    Picture,
    ThermalRecord,
    day_picture,
    measured_record,
    scan_picture,
    with_forecast,
)
from app.wording.messages import Message

viewer = router_for("viewer", "fields")
ROUTERS = [viewer]

PAST_DAYS = 60
HOT_END_C = 25  # so that the scale's hot end is never a harmless temperature
HIGH_VARIANCE_QUANTILE, MIN_HIGH_VARIANCE = 0.9, 1.0

Grid = list[list[float]]
Line = list[tuple[float, float]]
SensorFlags = list[list[list[bool]]]


class BlockPriorities(Block):
    priority: list[Priority] = Field(description="One for each day")


class SensorReading(BaseModel):
    place: tuple[int, int, int] = Field(description="Row, column and layer, from 1")
    temperature_c: float


class DayScan(BaseModel):
    time: datetime
    complete: bool = Field(description="False if too few sensors gave a valid reading for the advice to use it")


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
    drawing: Drawing | None = Field(description="Null unless the house has a layout")
    last_scan: datetime = Field(description="The newest that has any reading")
    hottest: SensorReading | None = Field(description="Of the measured grain in the last complete scan")
    checksum: int = Field(description="It changes when a scan, a correction or a forecast changes any picture")


class Layer(BaseModel):
    temperature_c: Grid = Field(description="By row position and column position")
    streamlines: list[Line] = Field(description="Paths of (row, column) along which heat flows, from warm to cool")


class BlockLayer(Layer):
    variance: Grid = Field(description="°C², on the same positions")
    vdi: Grid = Field(description="By block x and y; not smoothed. 0 for a block without a sensor")
    priority: list[list[Priority]]


class Fields(BaseModel):
    day: date
    basis: Basis
    time: datetime | None = Field(description="Of the scan drawn; null for a day that is filled in or forecast")
    daily_scan: datetime | None = Field(description="The one nearest 14:00, which stands for the day and gives its VDI")
    scans: list[DayScan] = Field(description="The day's. The last day of readings also has any later, incomplete ones")
    doubtful: list[SensorReading] = Field(description="Rejected, but perhaps true; hottest first. The grids fill them")
    row_positions: list[float] = Field(description="In sensor steps; the cables stand at whole numbers")
    column_positions: list[float]
    sensors_c: list[Grid] = Field(description="By row, column and layer, with gaps filled, also where no sensor is")
    measured: SensorFlags = Field(description="False for a value that is filled in or forecast")
    sensor_layers: list[Layer] = Field(description="Through the sensors' values; the top one first")
    block_layers: list[BlockLayer] = Field(description="Through the blocks' means, variances and gradients")


@viewer.get("/warehouses/{warehouse_id}/fields/days")
def get_field_days(depot: ThisDepot, warehouse_id: KnownWarehouse) -> FieldDays:
    """The days that have fields, colour scales that hold for all of them, and each block's priority by day."""
    record = with_forecast(depot, warehouse_id, measured_record(depot, warehouse_id))
    first, origin = max(len(record.history) - PAST_DAYS, 0), record.forecast.origin if record.forecast else None
    sensors_c, variance = record.sensors_c[first:], record.states[first:, ..., VARIANCE]
    sensors_c = np.concatenate([sensors_c, record.filled(record.scans.of_last_day, len(record.history) - 1)[0]])
    low_c = 5 * np.floor(sensors_c.min() / 5)
    high_variance = max(round(float(np.nanquantile(variance, HIGH_VARIANCE_QUANTILE)), 1), MIN_HIGH_VARIANCE)
    priorities, geometry = np.array(PRIORITIES)[record.priority[first:]], record.history.geometry
    return FieldDays(
        days=record.days[first:],
        basis=[record.basis(index) for index in range(first, len(record.sensors_c))],
        origin=origin,
        stale=is_stale(depot, origin or record.history.last_day, depot.day(datetime.now(UTC))),
        fitted=record.fitted.tolist(),
        buried=record.buried.tolist(),
        temperature_scale_c=(low_c, max(5 * np.ceil(sensors_c.max() / 5), low_c + 10, HOT_END_C)),
        variance_scale=(0, 4 * np.ceil(max(float(np.nanmax(variance)), high_variance) / 4)),
        high_variance=high_variance,
        peak_vdi=hundredths(np.nanmax(record.vdi[first:], (1, 2, 3))).tolist(),
        vdi_threshold=depot.settings.vdi.vdi_threshold,
        blocks=[
            BlockPriorities(**whereabouts(block, geometry), priority=priorities[:, *block.at].tolist())
            for block in geometry.shown_blocks
        ],
        drawing=Drawing.of(geometry) if geometry.layout else None,
        last_scan=to_datetime(record.scans.times[-1]),
        hottest=next(iter(_hottest_first(record.scans.last_complete_c, record.buried, most=1)), None),
        checksum=record.checksum,
    )


@viewer.get("/warehouses/{warehouse_id}/fields", response_model=Fields)
def get_fields(
    depot: ThisDepot,
    warehouse_id: KnownWarehouse,
    day: Annotated[date | None, Query(description="One of fields/days; by default that of the last scan")] = None,
    scan: Annotated[Moment | None, Query(description="In place of a day: `last_scan`, or one of `scans`")] = None,
) -> ArrayResponse:
    """Every layer on one day or in one scan, smoothed by a cubic spline (of lower order with under four nodes).

    Unless the house is a box, nothing is smoothed: it has no positions and no `sensor_layers`, and the grids of its
    `block_layers` go by block x and y, with 0 where there is no block.
    """
    if day and scan:
        raise InputError(Message("day_or_scan", "give a day or a scan, not both"))
    record = measured_record(depot, warehouse_id)
    if day and not record.history.first_day <= day <= record.history.last_day:
        record = with_forecast(depot, warehouse_id, record)
    history, days, scans = record.history, record.days, record.scans
    index = ((day or history.last_day) - history.first_day).days
    if not 0 <= index < len(days):
        raise NotFoundError(
            Message(
                "day_without_field",
                "warehouse {warehouse!r} has fields from {first} to {last}",
                warehouse=warehouse_id,
                first=days[0],
                last=days[-1],
            )
        )
    picture = scan_picture(depot, warehouse_id, record, scan) if scan else day_picture(record, index)
    fields = Fields.model_construct(
        day=days[picture.index],
        basis=picture.basis,
        time=picture.time,
        daily_scan=scans.daily_time(picture.index),
        scans=[
            DayScan(time=to_datetime(scans.times[each]), complete=bool(scans.complete[each]))
            for each in np.flatnonzero(scans.days == picture.index)
        ],
        doubtful=_hottest_first(picture.doubtful_c, record.fitted),
        sensors_c=hundredths(picture.sensors_c),
        measured=picture.measured.tolist(),
        **(_smoothed(record, picture) if history.geometry.is_box else _by_block(record, picture)),
    )
    return ArrayResponse(fields)


def _hottest_first(field_c: Floats, among: Flags, most: int | None = None) -> list[SensorReading]:
    known = among & np.isfinite(field_c)
    places, values_c = np.argwhere(known) + 1, hundredths(field_c[known])
    order = np.argsort(-values_c, kind="stable")[:most]
    return [SensorReading(place=places[each].tolist(), temperature_c=values_c[each]) for each in order]


def _smoothed(record: ThermalRecord, picture: Picture) -> dict[str, Any]:
    size, geometry, index = record.history.grid[:2], record.history.geometry, picture.index
    sensors_c = smooth(picture.sensors_c, geometry)
    means_c, variances, *gradients = (smooth(x, geometry) for x in np.moveaxis(picture.states, -1, 0)[:4])
    return {
        "row_positions": positions(size[0]).tolist(),
        "column_positions": positions(size[1]).tolist(),
        "sensor_layers": [
            Layer.model_construct(temperature_c=hundredths(grid), streamlines=lines)
            for grid, lines in zip(sensors_c, streamlines(slopes(sensors_c, *size), *size, SENSOR_NOISE_C), strict=True)
        ],
        "block_layers": [
            _block_layer(record, index, z, means_c[z], variances[z], lines)
            for z, lines in enumerate(streamlines(np.stack(gradients[:2]), *size, BLOCK_NOISE_C))
        ],
    }


def _by_block(record: ThermalRecord, picture: Picture) -> dict[str, Any]:
    index, by_depth = picture.index, enumerate(np.moveaxis(np.nan_to_num(picture.states), 2, 0))
    layers = [_block_layer(record, index, z, states[..., MEAN], states[..., VARIANCE], []) for z, states in by_depth]
    return {"row_positions": [], "column_positions": [], "sensor_layers": [], "block_layers": layers}


def _block_layer(
    record: ThermalRecord, index: int, z: int, mean_c: Floats, variance: Floats, lines: list[Any]
) -> BlockLayer:
    return BlockLayer.model_construct(
        temperature_c=hundredths(mean_c),
        streamlines=lines,
        variance=hundredths(variance),
        vdi=hundredths(np.nan_to_num(record.vdi[index, ..., z])),
        priority=np.array(PRIORITIES)[record.priority[index, ..., z]].tolist(),
    )
