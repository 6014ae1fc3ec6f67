"""The air to expect beyond the weather forecast: that of a climate region, corrected by the depot's own readings."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np

from app.grain.arrays import Floats
from app.grain.clock import has_southern_seasons
from app.grain.psychrometrics import saturation_pressure_mmhg
from app.grain.readings import AirReadings
from app.simulate.climate import CLIMATES, Climate, Region

SUBTROPICAL: tuple[Region, ...] = ("temperate_humid", "south_west", "hot_humid")
LEAST_DAYS, WHOLE_DAYS = 10, 25  # with readings, for a month to count, and to replace an earlier year's
MID_MONTHS = 15 + 30.44 * np.arange(12)  # days of the year

# Equally likely cases, in standard deviations: of a few days' temperature, and of an hour's dampness.
SPELLS = np.array([-1.28, -0.52, 0, 0.52, 1.28])
DAMPNESS = np.array([-1.15, -0.32, 0.32, 1.15])
HOURS_OF_DAY = np.array([1, 5, 9, 13, 17, 21])


class MonthlyAir(NamedTuple):
    mean_c: float
    rh_pct: float
    days: int


AirByMonth = dict[int, MonthlyAir]


def day_of_year(day: date) -> int:
    return day.timetuple().tm_yday


def air_by_month(air: AirReadings, earlier: AirByMonth) -> AirByMonth:
    """Adds the readings' months to those that were known before."""
    air = air.select(np.isfinite(air.outside_c + air.outside_rh_pct))
    months, found = air.times.astype("datetime64[M]"), dict(earlier)
    for month in np.unique(months):
        own, number = air.select(months == month), month.item().month
        days = len(np.unique(own.times.astype("datetime64[D]")))
        if days >= (min(found[number].days, WHOLE_DAYS) if number in found else LEAST_DAYS):
            means = round(float(own.outside_c.mean()), 1), round(float(own.outside_rh_pct.mean()))
            found[number] = MonthlyAir(*means, days)
    return found


@dataclass(frozen=True)
class LocalClimate:
    region: Region
    southern: bool  # the region's seasons come half a year later
    months_measured: int
    monthly_c: Floats  # (month,), like the next
    monthly_rh_pct: Floats

    @property
    def coldest_day(self) -> int:
        """Of the year. By a sine through the months, since one month's readings may have been unusual."""
        phase = float(np.angle(np.fft.rfft(self.monthly_c)[1]))
        return round(15 + 365 * (np.pi - phase) / (2 * np.pi))

    def days_since_coldest(self, day: date) -> int:
        return (day_of_year(day) - self.coldest_day) % 365

    def mean_c(self, days_of_year: Floats) -> Floats:
        return np.asarray(np.interp(days_of_year, MID_MONTHS, self.monthly_c, period=365))

    def followed_c(self, start_c: float, first_day: int, lag_days: float, years: int) -> Floats:
        """The daily course of something that closes two thirds of its gap to the air in `lag_days`."""
        waves = np.fft.rfft(self.mean_c(first_day + np.arange(365.0)))
        yearly_c = np.fft.irfft(waves / (1 + 2j * np.pi * np.fft.rfftfreq(365) * lag_days), 365)
        fading_c = (start_c - yearly_c[0]) * np.exp(-np.arange(365 * years) / lag_days)
        return np.asarray(np.tile(yearly_c, years) + fading_c)

    def likely_air(self, days_of_year: Floats) -> tuple[Floats, Floats]:
        """Temperature and humidity, as (day, spell, hour of the day, dampness). It varies as the simulator's does."""
        climate, days = CLIMATES[self.region], days_of_year[:, None, None, None]
        # A mean of some days varies less than one day.
        spell_c = 0.75 * _seasonal(climate, climate.anomaly_c, days, self.southern) * SPELLS[:, None, None]
        mean_c = self.mean_c(days) + spell_c
        swing_c = climate.daily_swing_c * (1 - 0.35 * DAMPNESS)
        air_c = mean_c + swing_c / 2 * np.cos(2 * np.pi * (HOURS_OF_DAY[:, None] - 15) / 24)
        usual = np.interp(days, MID_MONTHS, self.monthly_rh_pct, period=365) / 100
        mean_rh = 1 / (1 + (1 / usual - 1) * np.exp(-0.62 * DAMPNESS))
        rh = mean_rh * (saturation_pressure_mmhg(mean_c) / saturation_pressure_mmhg(air_c)) ** 0.8
        return air_c, 100 * rh.clip(0.05, 1)


def local_climate(
    measured: AirByMonth, region: Region | None, subtropical: bool | None, zone_is_southern: bool | None = None
) -> LocalClimate:
    """One year's month may have been unusual, so only half of its own difference from the region is believed."""
    index = np.array(list(measured), int) - 1
    own = np.array([month[:2] for month in measured.values()]).reshape(-1, 2).T
    days = np.array([month.days for month in measured.values()], float)
    southern = has_southern_seasons(np.cos(2 * np.pi * (index - 6) / 12), own[0], days, zone_is_southern)

    def misfit(name: Region) -> float:
        off_c, off_pct = own - _normals(CLIMATES[name], southern)[:, index]
        return float((off_c**2 + (off_pct / 5) ** 2).sum())

    fitting = [name for name in CLIMATES if subtropical is None or (name in SUBTROPICAL) == subtropical]
    usual: Region = "temperate_humid" if subtropical else "temperate_dry"
    region = region or min([usual, *fitting], key=misfit)
    normals = _normals(CLIMATES[region], southern)
    offsets = own - normals[:, index]
    common = offsets.sum(1, keepdims=True) / (len(index) + 3)
    corrected = normals + common
    corrected[:, index] += (offsets - common) / 2
    return LocalClimate(region, southern, len(index), corrected[0], corrected[1].clip(10, 95))


def _normals(climate: Climate, southern: bool) -> Floats:
    """(temperature or humidity, month)"""
    return np.stack([_seasonal(climate, pair, MID_MONTHS, southern) for pair in (climate.mean_c, climate.rh_pct)])


def _seasonal(climate: Climate, january_and_july: tuple[float, float], days_of_year: Floats, southern: bool) -> Floats:
    coldest_day = 15 + climate.lag_days + southern * 365 / 2
    summer = (1 - np.cos(2 * np.pi * (days_of_year - coldest_day) / 365)) / 2
    return np.asarray(january_and_july[0] + (january_and_july[1] - january_and_july[0]) * summer)
