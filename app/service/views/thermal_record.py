"""A warehouse's recent days and its forecast as one run of days."""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from typing import Any, Literal
from zlib import crc32

import numpy as np

from app.advice.situation import LOOKBACK_DAYS
from app.errors import NotFoundError, TooFewReadingsError
from app.grain.arrays import Flags, Floats, Integers
from app.grain.clock import to_datetime, to_datetime64
from app.grain.daily import NO_USABLE_SCAN, DailyHistory
from app.grain.field_forecast import HORIZON_DAYS
from app.grain.places.blocks import block_states
from app.grain.places.filling import fill_field
from app.grain.quality.scans import CheckedScans
from app.service.depot import Depot
from app.service.situations import load_checked
from app.service.views.day_scans import DayScans
from app.service.views.recent_readings import recent_readings
from app.store.results.forecasts import ForecastLabel, current_forecast
from app.wording.messages import Message

Basis = Literal["measured", "filled", "forecast"]


@dataclass(frozen=True)
class ThermalRecord:
    """The first axis runs over the history's days, then over the forecast days that lie after them."""

    history: DailyHistory
    scans: DayScans
    forecast: ForecastLabel | None
    fitted: Flags  # (row, column, layer), like the next
    buried: Flags
    sensors_c: Floats  # (day, row, column, layer)
    states: Floats  # (day, block_x, block_y, block_z, variable)
    vdi: Floats  # (day, block_x, block_y, block_z), like the next
    priority: Integers
    band_c: Floats  # (low or high, forecast day, block_x, block_y, block_z)
    sensor_band_c: Floats | None = None  # (low or high, forecast day, row, column, layer), if the forecast has one

    @property
    def days(self) -> list[date]:
        return [self.history.first_day + timedelta(index) for index in range(len(self.sensors_c))]

    def basis(self, index: int) -> Basis:
        return "forecast" if index >= len(self.history) else "measured" if self.history.scanned[index] else "filled"

    @property
    def checksum(self) -> int:
        """The last day's air is left out, since its mean moves with every reading."""
        return crc32(self.sensors_c.tobytes() + self.history.outside_c[:-1].tobytes(), self.scans.checksum)

    def filled(self, scans: CheckedScans, index: int) -> tuple[Floats, Floats]:
        """The `sensors_c` and `states` of a day's scans. Their gaps take that day's values, as in the advice."""
        is_measured = np.isfinite(scans.temperatures_c) & self.fitted
        sensors_c = np.where(is_measured, scans.temperatures_c, self.sensors_c[index])
        return sensors_c, block_states(sensors_c, self.history.geometry)


@dataclass(frozen=True)
class Picture:
    """The pile in one scan, or on a day without any."""

    index: int  # of its day in the record
    basis: Basis
    time: datetime | None
    sensors_c: Floats  # (row, column, layer), like the next two
    measured: Flags
    doubtful_c: Floats  # NaN for most
    states: Floats  # (block_x, block_y, block_z, variable)


def day_picture(record: ThermalRecord, index: int) -> Picture:
    history, time = record.history, record.scans.daily_time(index)
    nothing_c, scan = np.full(history.grid, np.nan), record.scans.kept_at(time) if time else None
    measured = np.isfinite(history.measured_c[index] if index < len(history) else nothing_c)
    doubtful_c = scan.doubtful_c[0] if scan else nothing_c
    return Picture(
        index, record.basis(index), time, record.sensors_c[index], measured, doubtful_c, record.states[index]
    )


def scan_picture(depot: Depot, warehouse_id: str, record: ThermalRecord, time: datetime) -> Picture:
    days, scan = record.scans.days[record.scans.times == to_datetime64(time)], record.scans.kept_at(time)
    if days.size and not scan:
        with depot.store.read() as connection:
            scan = load_checked(connection, warehouse_id, datetime.now(UTC), LOOKBACK_DAYS)[0].between(time, time)
    if not (days.size and scan):
        raise NotFoundError(
            Message(
                "no_such_scan",
                "warehouse {warehouse!r} has no recent scan of {time}",
                warehouse=warehouse_id,
                time=time.isoformat(),
            )
        )
    index, measured = int(days[0]), np.isfinite(scan.temperatures_c[0]) & record.fitted
    sensors_c, states = record.filled(scan, index)
    return Picture(index, "measured", to_datetime(scan.times[0]), sensors_c[0], measured, scan.doubtful_c[0], states[0])


def measured_record(depot: Depot, warehouse_id: str, days: int = LOOKBACK_DAYS) -> ThermalRecord:
    """Reaching `days` back from the last scan, and not beyond it."""
    if (measured := recent_readings(depot, warehouse_id, datetime.now(UTC), days).measured) is None:
        raise TooFewReadingsError(NO_USABLE_SCAN)
    history, states, demand = measured.history, measured.states, measured.demand
    series = history.filled_c, states, demand.vdi, demand.priority
    no_band_c = np.empty((2, 0, *states.shape[1:4]))
    return ThermalRecord(history, measured.scans, None, measured.fitted, measured.buried, *series, no_band_c)


def with_forecast(depot: Depot, warehouse_id: str, record: ThermalRecord) -> ThermalRecord:
    """A measured record, followed by those days of the current forecast that lie after it."""
    with depot.store.read() as connection:
        issued = current_forecast(connection, warehouse_id, depot.day(datetime.now(UTC)))
    if issued is None or not issued.field.fits(record.history.geometry):
        return record
    field, passed = issued.field, (record.history.last_day - issued.field.origin).days
    if not 0 <= passed < HORIZON_DAYS:
        return record
    ahead: dict[str, Any] = {"sensors_c": fill_field(field.sensors_c, field.geometry), "states": field.states}
    ahead |= {"vdi": issued.demand.vdi, "priority": issued.demand.priority}
    ahead = {name: np.concatenate([getattr(record, name), future[passed:]]) for name, future in ahead.items()}
    band_c = np.stack([field.mean_low_c[passed:], field.mean_high_c[passed:]])
    if (sensor_band_c := field.sensor_band_c()) is not None:
        ahead["sensor_band_c"] = sensor_band_c[:, passed:]
    return replace(record, forecast=issued.label, band_c=band_c, **ahead)
