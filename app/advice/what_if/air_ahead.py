"""The outside air that a what-if runs on."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

import numpy as np

from app.advice.observation import DAY
from app.advice.plan.hourly_air import daily_cycle_air
from app.advice.situation import Situation
from app.errors import InputError, TooFewReadingsError
from app.grain.clock import to_datetime64
from app.grain.field_forecast import HORIZON_DAYS
from app.grain.quality.air import check_air
from app.grain.readings import AirReadings
from app.twin.house import all_to_hours, to_hours
from app.twin.what_if import LONGEST_H
from app.wording.messages import Message, Term

WeatherBasis = Literal["given", "forecast", "recent_air"]
MOST_FAULTY_SHARE = 0.15
NEAR_H = 13  # so that one reading a day is enough


def believed_weather(given: AirReadings, now: datetime) -> AirReadings:
    """Past readings have their odd fault, which is left out. Many impossible values mean a wrong unit."""
    ahead = given.between(now - DAY, now + HORIZON_DAYS * DAY)
    impossible = {
        Term("temperatures outside −55 to 55 °C"): np.abs(ahead.outside_c) > 55,
        Term("humidities outside 1 to 100 %"): (ahead.outside_rh_pct > 0) & (np.abs(ahead.outside_rh_pct - 53) >= 52),
    }
    for fault, rows in impossible.items():
        if rows.sum() > MOST_FAULTY_SHARE * len(rows):
            raise InputError(
                Message("weather_unit", "the weather has many {values}; it must be in °C and %", values=fault)
            )
    checked = check_air(given, measured=False)
    return checked.select(np.isfinite(checked.outside_c))


def hours_without_air(weather: AirReadings, fans: Sequence[tuple[datetime, datetime]]) -> int:
    """The fan hours that lie far from any of the weather's times."""
    hours_h = np.concatenate([np.arange(to_hours(start), to_hours(end)) for start, end in fans])
    known_h = np.concatenate([[-np.inf], all_to_hours(weather.times), [np.inf]])
    after = np.searchsorted(known_h, hours_h)
    return int((np.minimum(known_h[after] - hours_h, hours_h - known_h[after - 1]) > NEAR_H).sum())


def air_ahead(situation: Situation, weather_is_given: bool) -> tuple[WeatherBasis, AirReadings]:
    if situation.weather is not None:
        return "given" if weather_is_given else "forecast", situation.weather
    if not np.isfinite(situation.air.between(situation.now - DAY, situation.now).outside_c).any():
        raise TooFewReadingsError(
            Message(
                "no_weather", "there is no weather forecast, and no outside air from the last day: give the weather"
            )
        )
    return "recent_air", _repeated_day(situation.air, situation.now) or situation.air


def _repeated_day(readings: AirReadings, now: datetime) -> AirReadings | None:
    """The recent daily cycle, over and over, so that night hours get night air."""
    day = daily_cycle_air(readings, now)
    if not day:
        return None
    values = [(None, None, air and air.temperature_c, air and air.rh_pct, None) for air in day]
    hours = np.arange(LONGEST_H + 1)
    return AirReadings(to_datetime64(now) + hours * np.timedelta64(3600, "s"), *np.array(values, float)[hours % 24].T)
