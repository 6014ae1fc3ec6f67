"""A warehouse's recent days and its forecast as one run of days."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any, Literal

import numpy as np

from app.advice.situation import LOOKBACK_DAYS
from app.errors import TooFewReadingsError
from app.grain.arrays import Flags, Floats, Integers
from app.grain.daily import DailyHistory
from app.grain.field_forecast import HORIZON_DAYS
from app.service.depot import Depot
from app.service.recent_readings import recent_readings
from app.store.forecasts import ForecastLabel, current_forecast

Basis = Literal["measured", "filled", "forecast"]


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
    """Reaching `days` back from the last scan."""
    now = datetime.now(UTC)
    if (measured := recent_readings(depot, warehouse_id, now, days).measured) is None:
        raise TooFewReadingsError("there is no usable scan")
    with depot.store.read() as connection:
        issued = current_forecast(connection, warehouse_id, depot.day(now))
    history = measured.history
    series: list[Any] = [history.filled_c, measured.states, measured.demand.vdi, measured.demand.priority]
    label, band_c = None, np.empty((2, 0, *measured.states.shape[1:4]))
    if issued and issued.field.sensors_c.shape[1:] == history.grid:
        field, passed = issued.field, (history.last_day - issued.field.origin).days
        if 0 <= passed < HORIZON_DAYS:
            ahead = (field.sensors_c, field.states, issued.demand.vdi, issued.demand.priority)
            series = [np.concatenate([past, future[passed:]]) for past, future in zip(series, ahead, strict=True)]
            label, band_c = issued.label, np.stack([field.mean_low_c[passed:], field.mean_high_c[passed:]])
    sensors_c, states, vdi, priority = series
    return ThermalRecord(history, label, measured.fitted, measured.buried, sensors_c, states, vdi, priority, band_c)
