"""Which sensors a logged unloading has left in the air, before their movement can show it."""

from collections.abc import Sequence
from datetime import date, tzinfo
from typing import NamedTuple

import numpy as np

from app.grain.arrays import Flags, Floats
from app.grain.buried import MIN_SCANS, NEAR_AIR_C, buried_sensors, nearest_air_c
from app.grain.daily import DailyHistory
from app.grain.lots import Lot, oldest_loading

SURE_SCANS = 8  # daily ones since an unloading, by which the freed sensors have shown themselves
JUMP_C = 1.0
TREND_DAYS = 7
STRAY_SHARE = 0.05  # of the sensors, whose jumps may be noise
MEAN_DOUBT_C = 0.5  # by which sensors in doubt may move the mean without withholding a go-ahead


class Unloading(NamedTuple):
    first_day: date
    last_day: date


class _Gap(NamedTuple):
    """Days of the history on which the level may have changed."""

    start: int
    stop: int


def unloadings_in(lots: Sequence[Lot], zone: tzinfo) -> list[Unloading]:
    """The finished ones since the oldest loading. A small loading after one need not cover what it freed."""
    loading, now = oldest_loading(lots), lots[-1].until
    return [
        Unloading(each.start.astimezone(zone).date(), each.end.astimezone(zone).date())
        for lot in lots
        for each in lot.unloadings
        if each.end and each.end <= now and (loading is None or each.start >= loading.start)
    ]


def buried_after(history: DailyHistory, unloadings: Sequence[Unloading]) -> Flags:
    """Like `buried_sensors`, but what a sensor did before an unloading no longer shows that it is buried.

    So the later scans are also judged alone. While they are few, only a sensor that jumped can count as freed,
    since a warm top layer or a hot spot may well read as the air does.
    """
    buried = buried_sensors(history)
    gaps = [gap for gap in _gaps(history, unloadings) if history.scanned[gap.stop :].any()]
    if settled := [gap.stop for gap in gaps if history.scanned[gap.stop :].sum() >= MIN_SCANS]:
        buried = _any_of(buried & buried_sensors(history.cut(max(settled), len(history))), buried)
    if fresh := _fresh(history, gaps, MIN_SCANS):
        later = history.cut(fresh.stop, len(history))
        airy = buried & ~buried_sensors(later)
        jumped = airy & _jumped(history, fresh, later.filled_c[later.scanned][0])
        freed = airy & np.logical_or.accumulate(jumped[..., ::-1], axis=-1)[..., ::-1]
        buried = _any_of(buried & ~freed, buried)
    return buried


def rests_on_freed_sensors(history: DailyHistory, unloadings: Sequence[Unloading], buried_c: Floats) -> bool:
    """Whether the grain's mean depends on sensors that a recent unloading may have freed, unnoticed so far.

    Such a one jumped then or since, or has read as the air does ever since, like all above it.
    `buried_c` is the newest scan, with NaN for the sensors in the air.
    """
    if not (fresh := _fresh(history, _gaps(history, unloadings), SURE_SCANS)):
        return False
    days, air_c, buried = np.flatnonzero(history.scanned), nearest_air_c(history), np.isfinite(buried_c)
    days = days[days >= fresh.stop]
    since_c, air_c = np.array([*history.filled_c[days], buried_c]), air_c[[*days, -1], None, None, None]
    jumped, like_air = _jumped(history, fresh, since_c[0]), (np.abs(since_c - air_c) < NEAR_AIR_C).all(0)
    moved = _jumped(history, _Gap(fresh.start, len(history) - 1), buried_c)
    moved &= (buried & ~moved).any(-1, keepdims=True)  # fans, not the level, move a whole cable
    sure = np.logical_or.accumulate(buried & ~(jumped | moved | like_air), axis=-1) & buried
    if not sure.any():  # grain at the air's temperature reads alike, wherever its surface lies
        return bool(jumped[buried].mean() > STRAY_SHARE)
    return bool(abs(history.geometry.mean(buried_c, buried) - history.geometry.mean(buried_c, sure)) > MEAN_DOUBT_C)


def _jumped(history: DailyHistory, gap: _Gap, after_c: Floats) -> Flags:
    """Those that neither kept their value across the gap nor went on as before it; all, without an earlier scan."""
    days = np.flatnonzero(history.scanned)
    if not len(before := days[days < gap.start]):
        return np.ones(after_c.shape, bool)
    last, next_day = before[-1], min(days[days >= gap.stop], default=days[-1])
    earlier = max(before[before <= last - TREND_DAYS], default=before[0])
    before_c, change_c = history.filled_c[last], after_c - history.filled_c[last]
    trend_c = (before_c - history.filled_c[earlier]) * (next_day - last) / max(last - earlier, TREND_DAYS)
    return np.asarray(np.minimum(np.abs(change_c), np.abs(change_c - trend_c)) > JUMP_C)


def _gaps(history: DailyHistory, unloadings: Sequence[Unloading]) -> list[_Gap]:
    origin = history.first_day
    gaps = (_Gap((each.first_day - origin).days, (each.last_day - origin).days + 1) for each in unloadings)
    return [gap for gap in gaps if gap.stop > 0]


def _fresh(history: DailyHistory, gaps: list[_Gap], scans: int) -> _Gap | None:
    """One gap across all those with fewer scans since."""
    fresh = [gap for gap in gaps if history.scanned[gap.stop :].sum() < scans]
    return _Gap(min(gap.start for gap in fresh), max(gap.stop for gap in fresh)) if fresh else None


def _any_of(left: Flags, buried: Flags) -> Flags:
    """A house is never left without a buried sensor."""
    return left if left.any() else buried
