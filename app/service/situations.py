"""From the store to what was known at a moment. Live runs, replays and backtests all read through here."""

from datetime import UTC, date, datetime, timedelta

import numpy as np
import sqlalchemy as sa

from app.advice.reading_doubts import reading_doubts
from app.advice.situation import LOOKBACK_DAYS, DepotNews, Situation, UnreadableReport
from app.errors import InputError, TooFewReadingsError
from app.grain.clock import lies_south, to_datetime
from app.grain.daily import DailyHistory, daily_history
from app.grain.log import Handling, Sealing, start_of
from app.grain.places.geometry import Geometry
from app.grain.quality.scans import CheckedScans, check_air, check_scans, geometry_of
from app.grain.readings import AirReadings
from app.service.depot import Depot
from app.service.depot_news import depot_news, unreadable_reports
from app.service.intake.facts import effective_facts
from app.sources.topics import RAIN, RAIN_MATTERS
from app.store import tables
from app.store.layouts import load_layout
from app.store.log import load_entries
from app.store.readings.early import last_early_time
from app.store.readings.series import (
    air_stamped_ahead,
    last_air_time,
    last_scan_time,
    load_air,
    load_scans,
    next_reading_time,
)
from app.store.readings.weather import load_weather
from app.store.reported_states import times_on
from app.store.results.forecasts import IssuedForecast
from app.wording.messages import Message

ALL_DAYS = 100 * 365
SECOND = timedelta(seconds=1)


def load_checked(
    connection: sa.Connection, warehouse_id: str, until: datetime, days: int
) -> tuple[CheckedScans, AirReadings]:
    """Reaching `days` back from the last scan. Quality control, too, sees nothing after `until`."""
    scans, air = _load_received(connection, warehouse_id, until, days)
    return scans, check_air(air)


def past_moment(depot: Depot, warehouse_id: str, as_of: str) -> datetime:
    """A bare date means the warehouse's last reading of that day."""
    start, now = depot.parse_time(as_of), datetime.now(UTC)
    if start > now:
        raise InputError(
            Message("replay_in_future", "{moment} lies in the future; only a past moment can be replayed", moment=as_of)
        )
    end = min(depot.parse_time(as_of, date_as_end=True), now)
    with depot.store.read() as connection:
        times = [last(connection, warehouse_id, end) for last in (last_scan_time, last_air_time)]
    return max((time for time in times if time and time >= start), default=end)


def load_history(
    depot: Depot, warehouse_id: str, until: datetime, days: int, last_day: date | None = None
) -> DailyHistory:
    with depot.store.read() as connection:
        scans, air = load_checked(connection, warehouse_id, until, days)
        layout = load_layout(connection, warehouse_id)
    return daily_history(scans, air, depot.zone, last_day, layout)


def whole_history(depot: Depot, warehouse_id: str) -> DailyHistory:
    return load_history(depot, warehouse_id, datetime.now(UTC), ALL_DAYS)


def load_situation(
    depot: Depot,
    connection: sa.Connection,
    warehouse_id: str,
    now: datetime,
    issued: IssuedForecast | None = None,
    news: DepotNews | None = None,
) -> Situation:
    """All from one snapshot. A forecast of the grid or the layout that the house had before is left out."""
    scans, received_air = _load_received(connection, warehouse_id, now, LOOKBACK_DAYS)
    news = news or depot_news(depot, connection, [warehouse_id], now)[warehouse_id]
    unreadable, stations = unreadable_reports(depot, connection, warehouse_id, now), [warehouse_id]
    rain_times = times_on(connection, warehouse_id, RAIN, now - RAIN_MATTERS, now)
    if news.air_lender:
        rain_times += filter(None, [news.air_lender.last_rain])
        stations.append(lender := news.air_lender.warehouse_id)
        received_air = received_air.with_outside_of(load_air(connection, lender, now - timedelta(LOOKBACK_DAYS), now))
        unreadable += [
            each for each in unreadable_reports(depot, connection, lender, now) if each.kind in ("air", RAIN)
        ]
    air, entries = check_air(received_air), load_entries(connection, warehouse_id)
    known = (entry for entry, recorded_at in entries if recorded_at <= now)
    layout = load_layout(connection, warehouse_id)
    try:
        history = daily_history(scans, air, depot.zone, layout=layout)
    except TooFewReadingsError:
        history = None
    if issued and not issued.field.fits(history.geometry if history else Geometry.full(scans.grid)):
        issued = None
    next_reading = min(filter(None, (next_reading_time(connection, each, now) for each in stations)), default=None)
    return Situation(
        now=now,
        zone=depot.zone,
        facts=effective_facts(depot, connection, warehouse_id, now),
        log=[entry for entry, _ in entries if start_of(entry) <= now],
        scans=scans,
        air=air,
        history=history,
        forecast=issued.field if issued else None,
        demand=issued.demand if issued else None,
        weather=load_weather(connection, now),
        weather_by_open_meteo=depot.settings.open_meteo is not None,
        prices=depot.settings.prices,
        max_power_kw=depot.settings.depot.max_power_kw,
        climate_region=depot.settings.depot.climate_region,
        coming=[entry for entry in known if isinstance(entry, Sealing | Handling) and entry.start > now],
        news=news,
        reading_doubts=reading_doubts(
            received_air,
            scans,
            air,
            history.geometry if history else geometry_of(scans, layout),
            southern=bool(lies_south(depot.zone)),
        ),
        rain_times=rain_times,
        unreadable=[*unreadable, *_impossible_rain(received_air, air)],
        air_stamped_ahead=air_stamped_ahead(connection, stations[-1], now),
        next_reading_time=next_reading,
        early_air=_early_air(connection, stations, now) if next_reading else None,
        early_scans=_early_scans(connection, warehouse_id, now) if next_reading else None,
        layout=layout,
    )


def _load_received(
    connection: sa.Connection, warehouse_id: str, until: datetime, days: int
) -> tuple[CheckedScans, AirReadings]:
    """The air is not yet checked."""
    since = (last_scan_time(connection, warehouse_id, until) or until) - timedelta(days=days)
    scans = load_scans(connection, warehouse_id, since, until)
    return check_scans(scans, load_layout(connection, warehouse_id)), load_air(connection, warehouse_id, since, until)


def _impossible_rain(received: AirReadings, checked: AirReadings) -> list[UnreadableReport]:
    """Such as a gauge's fault code, which quality control rejects."""
    rejected = received.times[~np.isnan(received.precipitation_mm) & np.isnan(checked.precipitation_mm)]
    return [UnreadableReport("precipitation", "", to_datetime(time)) for time in rejected[-1:]]


def _early_air(connection: sa.Connection, stations: list[str], now: datetime) -> AirReadings | None:
    """The last station is the one that measures the outside air."""
    lasts = {each: last_early_time(connection, tables.air_readings, each, now) for each in stations}
    if not any(lasts.values()):
        return None
    airs = [load_air(connection, each, now + SECOND, until or now) for each, until in lasts.items()]
    return airs[0].with_outside_of(airs[-1])


def _early_scans(connection: sa.Connection, warehouse_id: str, now: datetime) -> CheckedScans | None:
    until = last_early_time(connection, tables.scans, warehouse_id, now)
    return (
        load_checked(connection, warehouse_id, until, LOOKBACK_DAYS)[0].between(now + SECOND, until) if until else None
    )
