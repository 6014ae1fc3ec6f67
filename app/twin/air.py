"""Outside air at any time, from readings however sparse, with how far to trust it."""

from typing import NamedTuple

import numpy as np

from app.grain.arrays import Floats, Integers
from app.grain.exchange import humidity_kg_kg
from app.grain.readings import AirReadings
from app.twin.house import FanHours, all_to_hours

USUAL_RH_PCT = 70.0  # where humidity was never measured
HELD_H = 72  # past the last reading, the mean of these last hours goes on
_DOUBT_C = ((1, 12, 24, 96), (0.0, 1.0, 2.0, 4.0))  # by the hours between the readings on either side
_AROUND_H = np.arange(-45, 48, 6)
_DAILY = ((12, 20), (0.0, 1.0))
_WAVE_BEFORE_H, _WAVE_AFTER_H = 24 * 14, 48  # later readings must not change what a finished run taught
_SAME_DAY_H = 15  # readings this close show the daily wave
_WAVE_DOUBT = 4.0  # as many pairs of readings as it takes to believe half of it


class Steps(NamedTuple):
    """Consecutive steps of time. The air is that of a step's fan hours, where it has some."""

    hours: Floats
    fan_hours: Floats
    air_c: Floats
    air_kg_kg: Floats
    doubt_c: Floats
    daily: Floats  # 1 where the air is read about once a day, and so always at a warm or always at a cold hour
    colder_c: Floats  # than the days around it

    def select(self, which: slice | Integers) -> "Steps":
        return Steps(*(values[which] for values in self))


class OutsideAir:
    def __init__(self, readings: AirReadings) -> None:
        self._readings = readings.select(np.isfinite(readings.outside_c))
        self._times_h = all_to_hours(self._readings.times)
        humid = np.isfinite(self._readings.outside_rh_pct)
        self._humidities = (self._times_h[humid], self._readings.outside_rh_pct[humid]) if humid.any() else None

    def near(self, start_h: float, end_h: float) -> Floats:
        """The temperatures read within a day of the span."""
        first, stop = np.searchsorted(self._times_h, [start_h - 24, end_h + 24])
        return self._readings.outside_c[first:stop]

    def __bool__(self) -> bool:
        return bool(len(self._times_h))

    def steps(self, start_h: float, end_h: float, fans: FanHours, step_h: int = 1) -> Steps:
        """There must be a reading, and some time between the start and the end."""
        edges_h = np.linspace(start_h, end_h, max(round(end_h - start_h), 1) + 1)
        hours, fan_hours = np.diff(edges_h), np.diff(fans.until(edges_h))
        firsts, weights = np.arange(0, len(hours), step_h), fan_hours + 1e-6
        total = np.add.reduceat(weights, firsts)
        means = (np.add.reduceat(values * weights, firsts) / total for values in self._at(edges_h[1:] - hours / 2))
        return Steps(np.add.reduceat(hours, firsts), np.add.reduceat(fan_hours, firsts), *means)

    def _at(self, times_h: Floats) -> tuple[Floats, ...]:
        read_h, readings = self._times_h, self._readings
        straight_c = _interpolate(times_h, read_h, readings.outside_c)
        air_c = straight_c + self._missed_wave_c(times_h)
        rh_pct = _interpolate(times_h, *self._humidities) if self._humidities else USUAL_RH_PCT
        after = np.searchsorted(read_h, times_h)
        before_h, after_h = read_h.take([after - 1, after], mode="clip")
        gap_h = np.where(after_h > before_h, after_h - before_h, 4 * np.abs(times_h - after_h))
        around_c = _interpolate(times_h[:, None] + _AROUND_H, read_h, readings.outside_c).mean(1)
        doubt_c, daily = np.interp(gap_h, *_DOUBT_C), np.interp(gap_h, *_DAILY)
        # A night cools the air without drying it, down to its dew point.
        air_kg_kg = np.minimum(humidity_kg_kg(straight_c, rh_pct), humidity_kg_kg(air_c, 100.0))
        return air_c, air_kg_kg, doubt_c, daily, around_c - air_c

    def _missed_wave_c(self, times_h: Floats) -> Floats:
        """What a straight line between readings leaves out: between two afternoons lies a night.

        The daily wave is fitted to the readings around these times. Air that is read once a day shows none.
        """
        first, stop = np.searchsorted(self._times_h, [times_h[0] - _WAVE_BEFORE_H, times_h[-1] + _WAVE_AFTER_H])
        if stop - first < 2:
            return np.zeros_like(times_h)
        read_h, read_c = self._times_h[first:stop], self._readings.outside_c[first:stop]
        phases, close = _phases(read_h), np.diff(read_h) <= _SAME_DAY_H
        turns, changes_c = np.diff(phases, axis=0)[close], np.diff(read_c)[close]
        amplitudes_c = np.linalg.solve(turns.T @ turns + _WAVE_DOUBT * np.eye(2), turns.T @ changes_c)
        inside_h = times_h.clip(read_h[0], read_h[-1])
        return np.asarray(_phases(inside_h) @ amplitudes_c - np.interp(inside_h, read_h, phases @ amplitudes_c))


def _phases(times_h: Floats) -> Floats:
    angle = times_h % 24 * (np.pi / 12)
    return np.column_stack([np.cos(angle), np.sin(angle)])


def _interpolate(times_h: Floats, read_h: Floats, values: Floats) -> Floats:
    """The last reading may be a night's or a noon's, so it fades into the last days' mean."""
    if times_h.max() <= read_h[-1]:
        return np.asarray(np.interp(times_h, read_h, values))
    lately = values[read_h > read_h[-1] - HELD_H].mean()
    return np.asarray(np.interp(times_h, np.append(read_h, read_h[-1] + 12), np.append(values, lately)))
