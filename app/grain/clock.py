"""Between UTC and depot time. Arrays hold naive datetime64[s]; single moments are aware datetimes."""

from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cache
from importlib.resources import files

import numpy as np

from app.grain.arrays import Floats, Times

FIRST_YEAR = 1990  # older times are placeholders, or a clock that lost its battery
PLAIN_SEASONS_C_DAYS = 60.0  # as two months of spring or autumn bring


def to_datetime64(moment: datetime) -> np.datetime64:
    return np.datetime64(moment.astimezone(UTC).replace(tzinfo=None), "s")


def to_datetime(time_utc: np.datetime64) -> datetime:
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=int(time_utc.astype("datetime64[s]").astype(np.int64)))


def start_of_day(day: date, zone: tzinfo) -> datetime:
    return datetime.combine(day, time(), zone).astimezone(UTC)


def end_of_day(day: date, zone: tzinfo) -> datetime:
    return datetime.combine(day, time(23, 59, 59), zone).astimezone(UTC)


def wall_time(moment: datetime, zone: tzinfo) -> str:
    return f"{moment.astimezone(zone):%Y-%m-%d %H:%M}"


def to_local(times_utc: Times, zone: tzinfo) -> Times:
    return times_utc + _offsets(times_utc, lambda moment: moment.replace(tzinfo=UTC).astimezone(zone))


def to_utc(times_local: Times, zone: tzinfo) -> Times:
    """The hour that daylight saving repeats is read as its first pass."""
    return times_local - _offsets(times_local, lambda moment: moment.replace(tzinfo=zone))


def lies_south(zone: tzinfo) -> bool | None:
    """Of the equator, by the zone's own city. UTC and fixed offsets have none, and nor have most old names."""
    name = str(zone)
    return _lies_south_by_zone().get(name, False if name.startswith(("Asia/", "PRC")) else None)


def has_southern_seasons(northern_summer: Floats, air_c: Floats, days: Floats, zone_is_southern: bool | None) -> bool:
    """The air decides only where the zone cannot, since a monsoon or a bad sensor can pass for the other hemisphere.

    Each temperature is the mean of so many `days`, at a season between -1 in January and 1 in July.
    """
    if zone_is_southern is not None or not len(air_c):
        return bool(zone_is_southern)
    northern_c_days = float((days * (northern_summer - np.average(northern_summer, weights=days))) @ air_c)
    return northern_c_days < -PLAIN_SEASONS_C_DAYS


@cache
def _lies_south_by_zone() -> dict[str, bool]:
    lines = (files("tzdata.zoneinfo") / "zone.tab").read_text("utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {name: coordinates.startswith("-") for _, coordinates, name, *_ in rows}


def _offsets(times: Times, place: Callable[[datetime], datetime]) -> np.typing.NDArray[np.timedelta64]:
    """Asks the zone twice a day, and for each time only on a day when the clocks change."""

    def ask(moments: Times) -> np.typing.NDArray[np.timedelta64]:
        return np.array([place(moment).utcoffset() for moment in moments.astype("datetime64[s]").tolist()], "m8[s]")

    days, day_of = np.unique(times.astype("datetime64[D]"), return_inverse=True)
    at_start = ask(days)
    offsets = at_start[day_of]
    changing = (at_start != ask(days + np.timedelta64(86_399, "s")))[day_of]
    offsets[changing] = ask(times[changing])
    return offsets
