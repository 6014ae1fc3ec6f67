"""What pages and reports show of a warehouse's checked readings.

This has the API's only cache, since a page asks for the same days again at each step of its slider. It holds no advice.
"""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

import numpy as np

from app.advice.demand.index import Demand, in_grain, score_demand
from app.advice.situation import LOOKBACK_DAYS
from app.grain.arrays import Flags, Floats
from app.grain.daily import DailyHistory, daily_history, usable
from app.grain.lots import find_lots
from app.grain.places.blocks import block_states
from app.grain.quality.scans import CheckedScans
from app.grain.readings import AirReadings
from app.grain.unloading import buried_after, unloadings_in
from app.service.depot import Depot
from app.service.situations import load_checked
from app.service.views.day_scans import DayScans
from app.store.layouts import load_layout
from app.store.log import load_entries
from app.store.readings.series import last_air_time, last_scan_time
from app.store.warehouses import input_revision

CACHED_WAREHOUSES = 128  # about 1 MB each, at 280 sensors


@dataclass(frozen=True)
class Measured:
    """Each day's values, with gaps filled."""

    history: DailyHistory
    last_scan: CheckedScans  # the last usable one alone
    scans: DayScans
    buried: Flags  # (row, column, layer), like the next
    fitted: Flags
    states: Floats  # (day, block_x, block_y, block_z, variable)
    demand: Demand


@dataclass(frozen=True)
class RecentReadings:
    measured: Measured | None  # None without a usable scan
    air: AirReadings  # of the last two days


def recent_readings(depot: Depot, warehouse_id: str, until: datetime, days: int = LOOKBACK_DAYS) -> RecentReadings:
    """Reaching `days` back from the last scan."""
    if days != LOOKBACK_DAYS:  # rare, and large
        return _read(depot, warehouse_id, until, days)
    with depot.store.read() as connection:
        revision = input_revision(connection, warehouse_id)
        last_times = [find(connection, warehouse_id, until) for find in (last_scan_time, last_air_time)]
    return _read_once(depot, warehouse_id, max(filter(None, last_times), default=until), revision)


@lru_cache(CACHED_WAREHOUSES)
def _read_once(depot: Depot, warehouse_id: str, last_reading: datetime, _revision: int) -> RecentReadings:
    """Every write raises the revision, and a reading that is stamped ahead becomes the last when its time comes."""
    return _read(depot, warehouse_id, last_reading, LOOKBACK_DAYS)


def _read(depot: Depot, warehouse_id: str, until: datetime, days: int) -> RecentReadings:
    with depot.store.read() as connection:
        scans, air = load_checked(connection, warehouse_id, until, days)
        layout, entries = load_layout(connection, warehouse_id), load_entries(connection, warehouse_id)
    measured = None
    if (good := np.flatnonzero(usable(scans))).size:
        history = daily_history(scans, air, depot.zone, layout=layout)
        states = block_states(history.filled_c, history.geometry)
        demand = in_grain(score_demand(states[:1], states, depot.settings.vdi), history)
        last, by_day, fitted = scans.select(good[-1:]), DayScans.of(scans, history, depot.zone), history.geometry.fitted
        buried = buried_after(history, unloadings_in(find_lots([entry for entry, _ in entries], until), depot.zone))
        measured = Measured(history, last, by_day, buried, fitted, states, demand)
    return RecentReadings(measured, air.select(air.times >= air.times[-1:] - np.timedelta64(2, "D")))
