"""Readings that seem to be in another unit than °C or %: °F, tenths, or humidity as a fraction.

The signs are a level that the season cannot explain, and a leap that a change of unit explains.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from app.grain.arrays import Floats, Times
from app.grain.quality.air import FOG_OVERSHOOT_PCT, LOWEST_RH_PCT
from app.grain.quality.codes import ALL_CODES, is_any
from app.grain.quality.scans import CheckedScans
from app.grain.quality.traces import RATED_MAX_C
from app.grain.readings import AirReadings

Quantity = Literal["grain", "air", "humidity"]

# What the weather can explain in each northern month: a pile's median, and a week's median of the air.
WARMEST_PILE_C = (32, 32, 34, 35, 37, 38, 38, 38, 38, 37, 35, 32)
WARMEST_AIR_C = (33, 34, 38, 42, 48, 50, 50, 50, 48, 42, 38, 33)
COLDEST_AIR_C = (-45, -45, -38, -25, -15, -8, -8, -8, -15, -25, -38, -45)
COLDEST_PILE_C = -28.0
IMPOSSIBLE_PILE_C = 100.0  # a fire is never half of a pile
THAWED_F = 30.0  # a pile that has read less was in °C, or frozen
HEATING_C, HEATING = 5.0, np.timedelta64(14, "D")
HEADSPACE_EXTRA_C = 12.0
WEEK = np.timedelta64(7, "D")


@dataclass(frozen=True)
class UnitDoubt:
    quantity: Quantity
    value: float  # typical of what was received
    certain: bool  # if not, the readings may be true, as those of a hot pile are
    since: np.datetime64 | None = None  # when the unit changed, if that was seen


def celsius(fahrenheit: Floats | float) -> Floats:
    return np.asarray((fahrenheit - 32) / 1.8)


def unit_doubts(scans: CheckedScans, received_air: AirReadings, *, southern: bool) -> list[UnitDoubt]:
    """About the newest readings; the earlier ones are evidence."""
    levels_c = np.full(len(scans), np.nan) if scans.level_c is None else scans.level_c
    return level_doubts(scans.times, levels_c, received_air, southern=southern)


def level_doubts(scan_times: Times, levels_c: Floats, air: AirReadings, *, southern: bool) -> list[UnitDoubt]:
    """The same, from the scans' `level_c` alone."""
    scan_times, levels_c = _known(scan_times, levels_c, codes=())
    times, outside_c = _known(air.times, air.outside_c)
    grain, outside = _grain(scan_times, levels_c, southern), _outside(times, outside_c, southern)
    if grain and len(times) and abs(times[-1] - scan_times[-1]) <= WEEK:
        # Either alone may be true, but not a pile that was always this hot, in air this warm for the season.
        air_c, month = _recent_median(times, outside_c), _month(times, southern)
        always_hot = grain.value >= WARMEST_PILE_C[month] + 5 and levels_c.min() >= THAWED_F
        if (always_hot or grain.since is not None) and (outside or air_c >= WARMEST_AIR_C[month] - 7):
            certain = grain.certain or always_hot or bool(outside and outside.certain)
            grain = replace(grain, certain=certain)
            outside = outside if outside and outside.certain else UnitDoubt("air", air_c, certain)
    doubts = (
        grain,
        outside or _headspace(air, southern),
        _humidity(*_known(air.times, air.outside_rh_pct, codes=(255, 999))),
    )
    return [doubt for doubt in doubts if doubt]


def _grain(times: Times, levels_c: Floats, southern: bool) -> UnitDoubt | None:
    if not len(times):
        return None
    level_c = float(levels_c[-1])
    start, changed = _last_leap(times, levels_c, leap_c=10, slack_c=1.0, slack_c_per_day=0.3)
    if changed:  # what may be a fire is never called a wrong unit for certain
        return UnitDoubt("grain", level_c, not RATED_MAX_C <= level_c <= IMPOSSIBLE_PILE_C, times[start])
    if level_c < COLDEST_PILE_C:
        return UnitDoubt("grain", level_c, certain=True)
    if level_c < WARMEST_PILE_C[_month(times, southern)]:
        return None
    if level_c > IMPOSSIBLE_PILE_C:
        return UnitDoubt("grain", level_c, certain=bool(levels_c.min() > RATED_MAX_C))
    times, levels_c = times[start:], levels_c[start:]  # heat does not spread through a pile in one leap
    lately_c = levels_c[times >= times[-1] - HEATING].min()
    heated = levels_c.min() < THAWED_F or lately_c < min(WARMEST_PILE_C[_month(times, southern)], level_c - HEATING_C)
    return None if heated and not _whole(levels_c) else UnitDoubt("grain", level_c, certain=False)


def _outside(times: Times, values_c: Floats, southern: bool) -> UnitDoubt | None:
    if not len(times):
        return None
    start, changed = _last_leap(times, values_c, leap_c=20, slack_c=3.0, slack_c_per_day=4.0)
    if changed:
        return UnitDoubt("air", float(values_c[-1]), True, times[start])
    recent, month = times >= times[-1] - WEEK, _month(times, southern)
    if start and _put_right(values_c[start - 1], values_c[start:]):
        recent[:start] = False
    times, values_c = times[recent], values_c[recent]
    coldest_c, warmest_c = COLDEST_AIR_C[month], WARMEST_AIR_C[month]
    wild = (values_c < coldest_c - 10) | (values_c > warmest_c + 15)
    often_wild = len(np.unique(values_c[wild])) >= max(3, len(np.unique(values_c)) / 10)
    if (often_wild and (wild[-1] or _whole(values_c[-3:]))) or _swings_tenfold(times, values_c):
        return UnitDoubt("air", float(values_c[np.abs(values_c).argmax()]), certain=True)
    median_c = float(np.median(values_c))
    if coldest_c <= median_c <= warmest_c:
        return None
    return UnitDoubt("air", median_c, certain=not coldest_c <= median_c <= warmest_c + 7)


def _put_right(before_c: float, since_c: Floats) -> bool:
    """Whether a leap of the air led from °F or tenths back to °C."""
    if np.ptp(since_c) > 30 or abs(since_c[0]) > abs(before_c):
        return False
    return not _whole(since_c) or bool(np.abs(since_c[0] - np.array([celsius(before_c), before_c / 10])).min() <= 3)


def _whole(values: Floats) -> bool:
    """As tenths are."""
    return bool(np.abs(values - values.round()).max() < 0.01)


def _headspace(air: AirReadings, southern: bool) -> UnitDoubt | None:
    """Never certain, since a fire heats it too."""
    times, values_c = _known(air.times, air.inside_c)
    if not len(times) or times[-1] < air.times[-1] - np.timedelta64(1, "D"):
        return None
    limit_c = WARMEST_AIR_C[_month(times, southern)] + HEADSPACE_EXTRA_C
    start, changed = _last_leap(times, values_c, leap_c=25, slack_c=2.0, slack_c_per_day=2.0)
    if changed or min(values_c[-1], _recent_median(times, values_c)) > limit_c:
        return UnitDoubt("air", float(values_c[-1]), False, times[start] if changed else None)
    return None


def _humidity(times: Times, rh_pct: Floats) -> UnitDoubt | None:
    """A fraction is a sign at once. Too much may be a fault code, unless it varies or nothing else was ever read."""
    if not len(times):
        return None
    fraction = (rh_pct > 0) & (rh_pct < LOWEST_RH_PCT)
    wrong = fraction if fraction[-1] else rh_pct > FOG_OVERSHOOT_PCT
    start = int(np.flatnonzero(~wrong).max(initial=-1)) + 1
    if not wrong[-1] or not (fraction[-1] or start == 0 or np.ptp(rh_pct[start:]) > 0):
        return None
    return UnitDoubt("humidity", float(rh_pct[-1]), True, times[start] if start else None)


def _last_leap(
    times: Times, values_c: Floats, *, leap_c: float, slack_c: float, slack_c_per_day: float
) -> tuple[int, bool]:
    """The reading after the last leap, or 0; and whether the values since go on smoothly if read as °F or tenths."""
    leaps = np.flatnonzero(np.abs(np.diff(values_c)) >= leap_c) + 1
    if not len(leaps):
        return 0, False
    start = int(leaps[-1])
    days = (times[start] - times[start - 1]) / np.timedelta64(1, "D")
    last_c, after_c, drift_c = values_c[start - 1], values_c[start:], slack_c_per_day * min(days, 2)
    usual_c = np.median(values_c[:start][times[:start] >= times[start - 1] - WEEK])
    came_back = (np.abs(after_c - usual_c) < leap_c / 2).sum() >= 2
    if days > 7 or came_back or abs(after_c[0] - last_c) < leap_c + drift_c:
        return start, False
    fahrenheit = abs(celsius(after_c[0]) - last_c) <= slack_c + drift_c
    tenths = abs(after_c[0] / 10 - last_c) <= min(slack_c + drift_c, 0.2 + abs(last_c) / 2)
    return start, bool(fahrenheit or (tenths and (_whole(after_c) or abs(after_c[0]) > RATED_MAX_C)))


def _swings_tenfold(times: Times, values_c: Floats) -> bool:
    """Whole numbers that mostly change faster than weather, from hour to hour or from one day to the next."""
    gaps_h = np.diff(times) / np.timedelta64(1, "h")
    steps_c = np.abs(np.diff(values_c))[(gaps_h <= 1) | (np.abs(gaps_h - 24) <= 1)]
    return bool(len(steps_c) >= 4 and _whole(values_c) and (steps_c > 10).mean() > 0.7)


def _known(times: Times, values: Floats, codes: tuple[float, ...] = ALL_CODES) -> tuple[Times, Floats]:
    known = np.isfinite(values) & (values != 0) & (np.abs(values) < 10_000) & ~is_any(values, codes)
    return times[known], values[known]


def _recent_median(times: Times, values_c: Floats) -> float:
    return float(np.median(values_c[times >= times[-1] - WEEK]))


def _month(times: Times, southern: bool) -> int:
    """The northern month, from 0, that has the season of the last time."""
    return (int(times[-1].astype("datetime64[M]").astype(int)) + 6 * southern) % 12
