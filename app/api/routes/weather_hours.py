"""Outside air by the hour, as requests give it, and the units that a request's air may be in."""

from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from fastapi import Depends, Query
from pydantic import Field

from app.grain.clock import to_datetime64
from app.grain.log import Moment
from app.grain.readings import AirReadings
from app.sources.settings import ReadOptions, UnitOptions
from app.sources.units import Unit, rain_in_mm
from app.strict import Strict


def _air_units(
    air_unit: Annotated[str | None, Query(description="C (the default) or F")] = None,
    air_scale: Annotated[float | None, Query(description="0.1 for tenths")] = None,
    humidity_scale: Annotated[float | None, Query(description="100 for fractions, 0.1 for tenths")] = None,
    rain_scale: Annotated[float | None, Query(description="0.1 for tenths of a millimetre, 25.4 for inches")] = None,
) -> dict[str, Any]:
    return dict(locals())


AirUnits = Annotated[dict[str, Any], Depends(_air_units)]


def _weather_options(units: AirUnits) -> ReadOptions:
    return UnitOptions.from_command(None, None, **units)


WeatherOptions = Annotated[ReadOptions, Depends(_weather_options)]


class WeatherHour(Strict):
    time: Moment
    outside_temperature: float
    outside_humidity: float
    precipitation: float | None = Field(None, description="mm")


def as_readings(hours: list[WeatherHour]) -> AirReadings:
    hours = sorted(hours, key=lambda hour: hour.time)
    values = [(None, None, hour.outside_temperature, hour.outside_humidity, hour.precipitation) for hour in hours]
    return AirReadings(np.array([to_datetime64(hour.time) for hour in hours]), *np.array(values, float).T)


def converted(air: AirReadings, options: ReadOptions) -> AirReadings:
    return replace(
        air,
        outside_c=Unit.of("air", options).converted(air.outside_c),
        outside_rh_pct=Unit.of("humidity", options).converted(air.outside_rh_pct),
        precipitation_mm=rain_in_mm(air.precipitation_mm, options),
    )
