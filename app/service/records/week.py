"""The weekly analysis: every warehouse's air, grain and work in one calendar week."""

from datetime import UTC, date, datetime

import sqlalchemy as sa
from pydantic import BaseModel, Field

from app.advice.observation import DAY
from app.advice.pile import class_limits_c
from app.advice.records.grain_state import GrainState
from app.advice.records.operations import hours_of
from app.advice.records.prediction import AirSpread, air_spread
from app.errors import InputError
from app.grain.clock import FIRST_YEAR, end_of_day, start_of_day
from app.grain.facts import WarehouseFacts
from app.grain.log import EntryKind, FanRun, LogEntry, MoistureSample, Period
from app.grain.lots import last_sample
from app.grain.quality.air import check_air
from app.rounding import rounded
from app.service.depot import Depot
from app.service.records.books import reach
from app.service.records.figures import Figures
from app.store.log import load_entries
from app.store.readings.series import last_scan_time, load_air
from app.store.results.record_figures import alert_kinds_between
from app.store.warehouses import load_facts, warehouse_ids
from app.wording.messages import Message


class HouseWeek(BaseModel):
    id: str
    facts: WarehouseFacts = Field(description="As they were at the week's end")
    air: AirSpread = Field(description="Of the week's readings, by the warehouse's own sensors")
    grain: GrainState | None = Field(description="At the week's last usable scan; null if it had none")
    sample: MoistureSample | None = Field(description="The last of this grain by the week's end")
    class_kept: bool | None = Field(description="At that scan; null without one, or without limits")
    fan_hours: float
    other_work: list[EntryKind] = Field(description="The other kinds of entry that the log has for the week")
    alerts: list[str] = Field(description="The kinds open in the week; of notices, only an empty house")


class WeeklyAnalysis(BaseModel):
    first_day: date
    last_day: date
    warehouses: list[HouseWeek]


def weekly_analysis(depot: Depot, day: date | None = None) -> WeeklyAnalysis:
    """Of the week from Monday to Sunday that holds the day; by default this week so far."""
    now = datetime.now(UTC)
    monday = monday_of(past_day(depot, day, now))
    since, until = _span(depot, monday, now)
    with depot.store.read() as connection:
        alerts = alert_kinds_between(connection, since, until)
        houses = [
            _house(depot, connection, each, monday, now, alerts.get(each, [])) for each in warehouse_ids(connection)
        ]
    return WeeklyAnalysis(first_day=monday, last_day=depot.day(until), warehouses=houses)


def past_day(depot: Depot, day: date | None, now: datetime) -> date:
    """By default today."""
    today = depot.day(now)
    if not date(FIRST_YEAR, 1, 1) <= (day or today) <= today:
        raise InputError(
            Message(
                "no_such_report_day",
                "a report needs a day from {first} up to today, {today}",
                first=FIRST_YEAR,
                today=today,
            )
        )
    return day or today


def monday_of(day: date) -> date:
    return day - day.weekday() * DAY


def week_state(
    depot: Depot, connection: sa.Connection, warehouse_id: str, figures: Figures, monday: date, now: datetime
) -> GrainState | None:
    since, until = _span(depot, monday, now)
    last = last_scan_time(connection, warehouse_id, until)
    state = figures.state_at(last, f"week {monday}") if last and last >= since else None
    return state if state and state.scan_time >= since else None


def _span(depot: Depot, monday: date, now: datetime) -> tuple[datetime, datetime]:
    return start_of_day(monday, depot.zone), min(end_of_day(monday + 6 * DAY, depot.zone), now)


def _house(
    depot: Depot, connection: sa.Connection, warehouse_id: str, monday: date, now: datetime, alerts: list[str]
) -> HouseWeek:
    since, until = _span(depot, monday, now)
    facts, log = load_facts(connection, warehouse_id).at(until), [e for e, _ in load_entries(connection, warehouse_id)]
    grain = week_state(depot, connection, warehouse_id, Figures(depot, connection, warehouse_id), monday, now)
    limits_c = class_limits_c(facts)
    runs = ((max(run.start, since), min(reach(depot, run, now), until)) for run in log if isinstance(run, FanRun))
    return HouseWeek(
        id=warehouse_id,
        facts=facts,
        air=air_spread(check_air(load_air(connection, warehouse_id, since, until))),
        grain=grain,
        sample=last_sample(log, until),
        class_kept=grain.grain_c.mean <= limits_c[0] and grain.grain_c.highest <= limits_c[1]
        if grain and limits_c
        else None,
        fan_hours=rounded(hours_of(runs), 2),
        other_work=list(dict.fromkeys(e.kind for e in log if e.kind != "fan_run" and _falls_in(e, since, until))),
        alerts=alerts,
    )


def _falls_in(entry: LogEntry, since: datetime, until: datetime) -> bool:
    if isinstance(entry, Period):
        return entry.start <= until and (entry.end or until) >= since
    return since <= entry.time <= until
