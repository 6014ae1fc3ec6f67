"""A warehouse's daily report as titled tables in the current language, which print and xlsx both lay out."""

from dataclasses import dataclass
from datetime import UTC, date, datetime

import sqlalchemy as sa

from app.advice.facts import MoistureSample
from app.advice.fan_plan import FanPlan
from app.advice.situation import Situation
from app.errors import InputError
from app.grain.clock import end_of_day
from app.language import translate
from app.locale.labels import label
from app.service.daily_report_tables import Table, air_table, clock, forecast_table, grain_tables
from app.service.depot import Depot
from app.service.results import warehouse_advice
from app.service.situations import load_situation
from app.store import tables
from app.store.advice import Summary
from app.store.forecasts import current_forecast


@dataclass(frozen=True)
class DailyReport:
    name: str
    day: date
    facts: list[tuple[str, str]]
    action: str
    advice: list[tuple[str, str]]  # a heading and its sentences
    grain: list[Table]
    layers: Table
    air: Table
    forecast: Table
    footer: str


def daily_report(depot: Depot, warehouse_id: str, day: date | None = None) -> DailyReport:
    """Today's so far, or an earlier day's as it ended."""
    now = datetime.now(UTC)
    today = depot.day(now)
    day = day or today
    if not date(1990, 1, 1) <= day <= today:
        raise InputError(f"a report needs a day from 1990 up to today, {today}")
    with depot.store.read() as connection:
        issued = current_forecast(connection, warehouse_id, day)
    until = now if day == today else end_of_day(day, depot.zone)
    situation = load_situation(depot, warehouse_id, until, issued.field if issued else None)
    action, advice = _advice(depot, warehouse_id, until, now)
    grain, layers = grain_tables(situation)
    return DailyReport(
        name=situation.facts.name or warehouse_id,
        day=day,
        facts=_facts(warehouse_id, situation),
        action=action,
        advice=advice,
        grain=grain,
        layers=layers,
        air=air_table(situation),
        forecast=forecast_table(situation),
        footer=translate("Made by Granair at {time}. Times are depot time ({zone}).").format(
            time=clock(now, depot.zone), zone=depot.zone.key
        ),
    )


def _facts(warehouse_id: str, situation: Situation) -> list[tuple[str, str]]:
    facts, samples = situation.facts, [entry for entry in situation.log if isinstance(entry, MoistureSample)]
    moisture = samples and f"{samples[-1].moisture_pct:g} % ({samples[-1].time.astimezone(situation.zone).date()})"
    stated = {
        translate("Warehouse"): warehouse_id,
        translate("Grain"): facts.grain and label("grain", facts.grain),
        translate("Quantity"): facts.tonnes and f"{facts.tonnes:,.0f} t",
        translate("Pile depth"): facts.depth_m and f"{facts.depth_m:g} m",
        translate("Storage class"): facts.storage_class and label("storage_class", facts.storage_class),
        translate("Moisture"): moisture,
    }
    return [(name, str(value or "–")) for name, value in stated.items()]


def _advice(depot: Depot, warehouse_id: str, until: datetime, now: datetime) -> tuple[str, list[tuple[str, str]]]:
    """An earlier day has only the summary. After some weeks only the hours at which the advice changed are kept."""
    given = sa.select(tables.advice.c.summary).filter_by(warehouse_id=warehouse_id, replay=False)
    with depot.store.read() as connection:
        stored = connection.scalar(
            given.where(tables.advice.c.time <= until).order_by(tables.advice.c.id.desc()).limit(1)
        )
    if stored is None:
        return label("action", "no_advice"), [(translate("Why"), translate("No advice had been given by this day."))]
    if until < now:
        summary = Summary.model_validate(stored)
        parts = {translate("Why"): [summary.why.text]}
    else:
        advice = warehouse_advice(depot, warehouse_id)  # it withholds a go-ahead that no longer holds
        summary, said = advice.summary, [reason.text for reason in advice.reasons]
        alerts = [alert.finding.reason.text for alert in advice.alerts]
        parts = {
            translate("Why"): said,
            translate("Check first"): [reason.text for reason in advice.unchecked],
            translate("What helps"): [reason.text for reason in advice.remedies],
            translate("Other alerts"): [text for text in alerts if text not in said],
            translate("Fan plan"): _plan(depot, advice.fan_plan) if advice.fan_plan else [],
        }
    when = clock(summary.time, depot.zone)
    if depot.day(summary.time) < depot.day(until):
        when = translate("{time}, the last on record by this day").format(time=when)
    action = label("action", summary.action) + ("" if summary.mode == "none" else f" · {label('mode', summary.mode)}")
    return action, [
        (translate("Advised at"), when),
        *((name, " ".join(texts)) for name, texts in parts.items() if texts),
    ]


def _plan(depot: Depot, plan: FanPlan) -> list[str]:
    windows = [
        f"{clock(window.start, depot.zone)[5:]} – {clock(window.end, depot.zone)[5:]} {label('mode', window.mode)};"
        for window in plan.windows
        if not window.optional
    ]
    caveat = translate("These hours are expectations. When they come, the advice on the measured air decides.")
    return [*windows, *(reason.text for reason in plan.reasons), caveat] if windows else []
