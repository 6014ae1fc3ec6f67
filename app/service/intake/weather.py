"""Taking in a weather forecast, from wherever it comes."""

from datetime import UTC, datetime, timedelta

import numpy as np

from app.errors import InputError
from app.grain.readings import AirReadings
from app.service.depot import Depot
from app.service.intake.unit_check import check_weather_units
from app.sources.settings import ReadOptions
from app.store.readings.weather import save_weather
from app.wording.messages import Message

REACH = timedelta(days=31)


def accept_weather(depot: Depot, weather: AirReadings, read_with: ReadOptions | None = None) -> int:
    """Keeps the hours still to come that have a temperature and a humidity, and returns how many those are.

    A forecast that a user sends comes with the options that it was read with, and its units are checked.
    """
    now = datetime.now(UTC)
    weather = weather.select(np.argsort(weather.times)).between(now - timedelta(hours=1), now + REACH)
    weather = weather.select(np.isfinite(weather.outside_c) & np.isfinite(weather.outside_rh_pct))
    if not len(weather):
        raise InputError(
            Message(
                "forecast_without_hours",
                "the weather forecast has no temperature and humidity for the next {days} days",
                days=REACH.days,
            )
        )
    if read_with:
        check_weather_units(depot, weather, read_with)
    humidity_pct, rain_mm = weather.outside_rh_pct, weather.precipitation_mm
    faults = {
        Message("hour_twice", "repeats an hour"): np.append(False, weather.times[1:] == weather.times[:-1]),
        Message("odd_temperature", "has a temperature outside −55 to 55 °C"): np.abs(weather.outside_c) > 55,
        Message("odd_humidity", "has a humidity outside 1 to 100 %"): (humidity_pct <= 1) | (humidity_pct > 100),
        Message("odd_rain", "has a precipitation outside 0 to 500 mm"): (rain_mm < 0) | (rain_mm > 500),
    }
    for fault, hours in faults.items():
        if hours.any():
            raise InputError(
                Message(
                    "forecast_faulty",
                    "the weather forecast {fault} at {time} UTC",
                    fault=fault,
                    time=str(weather.times[hours][0]),
                )
            )
    with depot.store.write() as connection:
        save_weather(connection, weather)
    return len(weather)
