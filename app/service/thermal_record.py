"""A warehouse's recent days and its forecast as one run of days, kept in memory until either changes."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from app.advice.demand import score_demand
from app.advice.situation import LOOKBACK_DAYS
from app.grain.arrays import Flags, Floats, Integers
from app.grain.blocks import block_states
from app.grain.buried import buried_sensors
from app.grain.coverage import fitted
from app.grain.daily import DailyHistory, daily_history
from app.grain.field_forecast import HORIZON_DAYS
from app.service.depot import Depot
from app.service.situations import load_checked
from app.store.database import Store
from app.store.forecasts import ForecastLabel, IssuedForecast, current_forecast
from app.store.readings import last_scan_time
from app.store.warehouses import input_revision

Basis = Literal["measured", "filled", "forecast"]
KEPT_RECORDS = 128  # about 0.7 MB each at 280 sensors


@dataclass(frozen=True)
class ThermalRecord:
    """The first axis runs over the history's days, then over the forecast days that lie after them."""

    history: DailyHistory
    forecast: ForecastLabel | None
    fitted: Flags  # (row, column, layer), like the next
    buried: Flags
    sensors_c: Floats  # (day, row, column, layer)
    states: Floats  # (day, block_x, block_y, block_z, variable)
    vdi: Floats  # (day, block_x, block_y, block_z), like the next
    priority: Integers
    band_c: Floats  # (low or high, forecast day, block_x, block_y, block_z)

    @property
    def days(self) -> list[date]:
        return [self.history.first_day + timedelta(index) for index in range(len(self.sensors_c))]

    def basis(self, index: int) -> Basis:
        return "forecast" if index >= len(self.history) else "measured" if self.history.scanned[index] else "filled"


def thermal_record(depot: Depot, warehouse_id: str, days: int = LOOKBACK_DAYS) -> ThermalRecord:
    """Reaching `days` back from the last scan. Raises TooFewReadingsError without a usable one."""
    now = datetime.now(UTC)
    with depot.store.read() as connection:
        revision, scanned = input_revision(connection, warehouse_id), last_scan_time(connection, warehouse_id, now)
        issued = current_forecast(connection, warehouse_id, depot.day(now))
    inputs = revision, scanned, issued and issued.id, days
    shelf = _shelf(depot.store, warehouse_id, days > LOOKBACK_DAYS)
    if (record := shelf.get(inputs)) is None:
        record = _build(depot, warehouse_id, now, days, issued)
        shelf.clear()
        shelf[inputs] = record
    return record


@lru_cache(KEPT_RECORDS)
def _shelf(_store: Store, _warehouse_id: str, _is_long: bool) -> dict[object, ThermalRecord]:
    """Holds the newest record alone, so that memory does not grow with each scan."""
    return {}


def _build(depot: Depot, warehouse_id: str, now: datetime, days: int, issued: IssuedForecast | None) -> ThermalRecord:
    with depot.store.read() as connection:
        scans, air = load_checked(connection, warehouse_id, now, days)
    history = daily_history(scans, air, depot.zone)
    states = block_states(history.filled_c)
    demand = score_demand(states[:1], states, depot.settings.vdi)
    series: list[Any] = [history.filled_c, states, demand.vdi, demand.priority]
    label, band_c = None, np.empty((2, 0, *states.shape[1:4]))
    if issued and issued.field.sensors_c.shape[1:] == history.grid:
        field, passed = issued.field, (history.last_day - issued.field.origin).days
        if 0 <= passed < HORIZON_DAYS:
            ahead = (field.sensors_c, field.states, issued.demand.vdi, issued.demand.priority)
            series = [np.concatenate([past, future[passed:]]) for past, future in zip(series, ahead, strict=True)]
            label, band_c = issued.label, np.stack([field.mean_low_c[passed:], field.mean_high_c[passed:]])
    sensors_c, states, vdi, priority = series
    return ThermalRecord(
        history, label, fitted(scans), buried_sensors(history), sensors_c, states, vdi, priority, band_c
    )
