"""One value a day: the usable scan nearest 14:00 depot time, and the day's mean air."""

from dataclasses import dataclass, replace
from datetime import date, timedelta, tzinfo
from functools import cached_property
from typing import Self

import numpy as np

from app.errors import TooFewReadingsError
from app.grain.arrays import Flags, Floats, Integers, Times
from app.grain.clock import lies_south, to_local
from app.grain.places.filling import fill_field
from app.grain.places.geometry import Geometry
from app.grain.places.layout import Layout
from app.grain.quality.scans import CheckedScans, geometry_of, padding
from app.grain.readings import AirReadings, Grid
from app.wording.messages import Message

NO_USABLE_SCAN = Message("no_usable_scan", "there is no usable scan")
DAILY_SCAN_HOUR = 14
USABLE_SHARE = 0.7
USABLE_MEMORY_DAYS = 7
FITTED_MEMORY_DAYS = 120  # as far as the advice looks back, so that a longer history has the same sensors


@dataclass(frozen=True)
class DailyHistory:
    """Consecutive depot days, with NaN for whatever was not measured."""

    first_day: date
    measured_c: Floats  # (day, row, column, layer)
    inside_c: Floats  # (day,), like the next two
    outside_c: Floats
    outside_rh_pct: Floats
    fitted: Flags | None = None  # (row, column, layer), on the last day; by default the places that have any value
    layout: Layout | None = None
    zone_is_southern: bool | None = None

    def __len__(self) -> int:
        return len(self.measured_c)

    @property
    def grid(self) -> Grid:
        return Grid(*self.measured_c.shape[1:])

    @cached_property
    def geometry(self) -> Geometry:
        sensors = np.asarray(np.isfinite(self.measured_c).any(0)) if self.fitted is None else self.fitted
        return Geometry(sensors, self.layout)

    @cached_property
    def levelled(self) -> Self:
        """With sensors of one height in one layer; see `Geometry.to_levels`. A flat house's is the history itself."""
        geometry, levelled = self.geometry, self.geometry.levelled
        if levelled is geometry:
            return self
        measured_c = geometry.to_levels(self.measured_c)
        return replace(self, measured_c=measured_c, fitted=levelled.fitted, layout=levelled.layout)

    @property
    def last_day(self) -> date:
        return self.day(len(self) - 1)

    @cached_property
    def scanned(self) -> Flags:
        return np.asarray(np.isfinite(self.measured_c).any((1, 2, 3)))

    @cached_property
    def filled_c(self) -> Floats:
        if self.levelled is not self:
            return self.geometry.to_layers(self.levelled.filled_c)
        return fill_field(self.measured_c, self.geometry)

    def day(self, index: int) -> date:
        return self.first_day + timedelta(days=int(index))

    def cut(self, start: int, stop: int) -> Self:
        """Days start to stop - 1, with a negative start read as 0. Its gaps are filled from those days alone."""
        start = max(start, 0)
        daily = ("measured_c", "inside_c", "outside_c", "outside_rh_pct")
        arrays = {name: getattr(self, name)[start:stop] for name in daily}
        return replace(self, first_day=self.day(start), **arrays)


def usable(scans: CheckedScans) -> Flags:
    """Scans with most of the points that the past week's fullest scan had.

    The grid's size is no yardstick: houses lack cables, and sensors die for good.
    """
    points = np.isfinite(scans.temperatures_c).sum((1, 2, 3))
    if not len(scans):
        return np.zeros(0, bool)
    since = np.searchsorted(scans.times, scans.times - np.timedelta64(USABLE_MEMORY_DAYS, "D"))
    spans = np.column_stack([since, np.arange(1, len(scans) + 1)]).ravel()
    fullest = np.maximum.reduceat(np.append(points, 0), spans)[::2]
    return np.asarray((points > 0) & (points >= USABLE_SHARE * fullest))


def daily_history(
    scans: CheckedScans, air: AirReadings, zone: tzinfo, last_day: date | None = None, layout: Layout | None = None
) -> DailyHistory:
    """From the first usable scan to `last_day`, by default the day of the last one. The air must be checked."""
    candidates = np.flatnonzero(usable(scans))
    local = to_local(scans.times[candidates], zone)
    days = local.astype("datetime64[D]")
    if not len(days) or (last_day and last_day < days[0].item()):
        raise TooFewReadingsError(NO_USABLE_SCAN)
    count = int((np.datetime64(last_day or days[-1], "D") - days[0]).astype(int)) + 1
    order = np.lexsort((np.abs(local - days - np.timedelta64(DAILY_SCAN_HOUR, "h")), days))
    scanned_days, nearest = np.unique(_day_index(days[order], days[0]), return_index=True)
    wanted = scanned_days < count
    measured_c = np.full((count, *scans.grid), np.nan, np.float32)
    measured_c[scanned_days[wanted]] = scans.temperatures_c[candidates[order[nearest[wanted]]]]
    air_days = _day_index(to_local(air.times, zone), days[0])
    means = (_daily_mean(values, air_days, count) for values in (air.inside_c, air.outside_c, air.outside_rh_pct))
    inside_c, outside_c, outside_rh_pct = means
    last = candidates[_day_index(days, days[0]) < count][-1]
    first = np.searchsorted(scans.times, scans.times[last] - np.timedelta64(FITTED_MEMORY_DAYS, "D"))
    lately = scans.select(slice(first, last + 1))
    sensors, measured_c[:, padding(lately, layout)] = geometry_of(lately, layout).fitted, np.nan
    southern = lies_south(zone)
    return DailyHistory(days[0].item(), measured_c, inside_c, outside_c, outside_rh_pct, sensors, layout, southern)


def _day_index(local: Times, first_day: np.datetime64) -> Integers:
    return np.asarray(local.astype("datetime64[D]") - first_day).astype(np.int64)


def _daily_mean(values: Floats, days: Integers, count: int) -> Floats:
    known = np.isfinite(values) & (days >= 0) & (days < count)
    readings = np.bincount(days[known], minlength=count)
    totals = np.bincount(days[known], values[known], count)
    return np.where(readings > 0, totals / np.maximum(readings, 1), np.nan).astype(np.float32)
