"""What pages and reports show of a warehouse's checked readings, kept in memory until those change."""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

import numpy as np

from app.advice.demand import Demand, score_demand
from app.advice.situation import LOOKBACK_DAYS
from app.grain.arrays import Flags, Floats, Integers, Times
from app.grain.blocks import block_states
from app.grain.buried import buried_sensors
from app.grain.coverage import fitted
from app.grain.daily import DailyHistory, daily_history, usable
from app.grain.quality import CheckedScans
from app.grain.readings import AirReadings
from app.service.depot import Depot
from app.service.situations import load_checked
from app.store.database import Store
from app.store.versions import Version, inputs_version

KEPT_WAREHOUSES = 128  # about 0.5 MB each at 280 sensors
KEPT_READINGS = 100  # a first page


@dataclass(frozen=True)
class Measured:
    """Each day's values, with gaps filled."""

    history: DailyHistory
    last_scan: CheckedScans  # the last usable one alone
    buried: Flags  # (row, column, layer), like the next
    fitted: Flags
    states: Floats  # (day, block_x, block_y, block_z, variable)
    demand: Demand


@dataclass(frozen=True)
class RecentReadings:
    version: Version
    measured: Measured | None  # None without a usable scan
    air: AirReadings  # checked: the last readings, and at least two days of them
    scan_times: Times  # of the last scans
    verdicts: Integers  # (scan, row, column, layer), of the same


def recent_readings(depot: Depot, warehouse_id: str, now: datetime, days: int = LOOKBACK_DAYS) -> RecentReadings:
    """Reaching `days` back from the last scan."""
    with depot.store.read() as connection:
        inputs = inputs_version(connection, warehouse_id, now), days
    shelf = _shelf(depot.store, warehouse_id, days > LOOKBACK_DAYS)
    if (readings := shelf.get(inputs)) is None:
        readings = readings_until(depot, warehouse_id, now, days)
        shelf.clear()
        shelf[inputs] = readings
    return readings


def readings_until(depot: Depot, warehouse_id: str, until: datetime, days: int = LOOKBACK_DAYS) -> RecentReadings:
    """The same for any moment, and not kept. What it takes from long series it copies, so that those are freed."""
    with depot.store.read() as connection:
        version = inputs_version(connection, warehouse_id, until)
        scans, air = load_checked(connection, warehouse_id, until, days)
    measured = None
    if (good := np.flatnonzero(usable(scans))).size:
        history = daily_history(scans, air, depot.zone)
        states = block_states(history.filled_c)
        demand = score_demand(states[:1], states, depot.settings.vdi)
        measured = Measured(history, scans.select(good[-1:]), buried_sensors(history), fitted(scans), states, demand)
    lately = air.times >= air.times[-1:] - np.timedelta64(2, "D")
    lately[-KEPT_READINGS:] = True
    scan_times, verdicts = scans.times[-KEPT_READINGS:].copy(), scans.verdicts[-KEPT_READINGS:].copy()
    return RecentReadings(version, measured, air.select(lately), scan_times, verdicts)


@lru_cache(KEPT_WAREHOUSES)
def _shelf(_store: Store, _warehouse_id: str, _is_long: bool) -> dict[tuple[Version, int], RecentReadings]:
    """Holds the newest alone, so that memory does not grow with each scan."""
    return {}
