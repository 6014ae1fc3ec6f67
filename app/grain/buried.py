"""Which sensors lie in the grain: cables are often longer than the pile is deep, so top points hang in the air."""

import numpy as np

from app.grain.arrays import Flags, Floats
from app.grain.daily import DailyHistory

MEMORY_DAYS = 120
MIN_SCANS = 5
WEATHER_DAYS = 3
AIR_JITTER_C = 0.55  # a hand's depth of grain already smooths the weather to less than this
AIR_JITTER_RATIO = 3  # against the calmest layer, whose jitter is the sensors' own noise
NEAR_AIR_C = 2.0
FAR_FROM_BOTTOM_C = 3.0


def buried_sensors(history: DailyHistory) -> Flags:
    """(row, column, layer), judged from the last MEMORY_DAYS. The history needs at least one scan.

    A point is in the air only if all above it are, and the bottom layer always counts as buried.
    """
    days = np.flatnonzero(history.scanned)
    days = days[days > days[-1] - MEMORY_DAYS]
    fields_c = history.filled_c[days]
    if len(days) >= MIN_SCANS:
        in_air = _jitters_like_air(fields_c, days.astype(np.float32))
    else:
        air_c = np.where(np.isnan(history.inside_c), history.outside_c, history.inside_c)[days]
        in_air = _reads_like_air(fields_c, air_c)
    in_air[..., -1] = False
    return ~np.logical_and.accumulate(in_air, axis=-1)


def _jitters_like_air(fields_c: Floats, days: Floats) -> Flags:
    """Jitter is a scan's distance from the line between scans a few days before and after it."""
    span_days = min(WEATHER_DAYS, len(days) // MIN_SCANS)
    before, after = np.searchsorted(days, days - span_days, "right") - 1, np.searchsorted(days, days + span_days)
    middle = np.flatnonzero((before >= 0) & (after < len(days)))
    before, after = before[middle], after[middle]
    share = ((days[middle] - days[before]) / (days[after] - days[before]))[:, None, None, None]
    jitter_c = np.abs(fields_c[middle] - fields_c[before] - share * (fields_c[after] - fields_c[before]))
    calmest_c = jitter_c.mean((1, 2)).min(1)
    # Fans and an empty house shake every layer, so such scans tell nothing.
    typical_c = jitter_c[calmest_c <= 2 * np.quantile(calmest_c, 0.25) + 0.05].mean(0)
    restless = typical_c > AIR_JITTER_RATIO * max(float(typical_c.mean((0, 1)).min()), 0.05)
    # In a calm season the air itself moves little; but no grain lies above a point that moves as much as the top one.
    undamped = typical_c > 0.75 * typical_c[..., :1]
    undamped[..., 0] = undamped[..., 1:2].any(-1)
    return np.asarray(restless & ((typical_c > AIR_JITTER_C) | undamped))


def _reads_like_air(fields_c: Floats, air_c: Floats) -> Flags:
    """With too few scans to see movement: at the air's temperature, while the bottom of the cable is not."""
    near_air = np.abs(fields_c - air_c[:, None, None, None]) < NEAR_AIR_C
    return np.asarray((near_air & (np.abs(fields_c - fields_c[..., -1:]) > FAR_FROM_BOTTOM_C)).mean(0) >= 0.5)
