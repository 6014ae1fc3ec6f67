"""A warehouse's daily report."""

from datetime import UTC, date, datetime

from app.advice.plan.fan_plan import FanPlan
from app.advice.records.grain_state import grain_state
from app.advice.situation import Situation
from app.advice.summer.reports import EquipmentAdvice
from app.errors import NotFoundError
from app.grain.clock import end_of_day, wall_time
from app.grain.facts import WarehouseFacts
from app.grain.lots import last_sample
from app.language import translate
from app.locale.labels import headline, label
from app.rounding import rounded
from app.service.depot import Depot
from app.service.records.week import past_day
from app.service.reports.daily_report_tables import air_table, forecast_table, layer_table, sensor_tables
from app.service.reports.sheet import Sheet, keeper_and_checker, made_now
from app.service.views.current_advice import warehouse_advice
from app.service.views.recent_readings import recent_readings
from app.store.log import load_entries
from app.store.results.advice import Summary, last_summary
from app.store.results.forecasts import current_forecast
from app.store.warehouses import load_facts

FEWEST_COLUMNS = 10  # what the table of air takes


def daily_report(depot: Depot, warehouse_id: str, day: date | None = None) -> Sheet:
    """Today's so far, or an earlier day's as it ended."""
    now = datetime.now(UTC)
    day, today = past_day(depot, day, now), depot.day(now)
    until = now if day == today else end_of_day(day, depot.zone)
    with depot.store.read() as connection:
        issued, facts = current_forecast(connection, warehouse_id, day), load_facts(connection, warehouse_id).at(until)
        sample = last_sample([entry for entry, _ in load_entries(connection, warehouse_id)], until)
    readings, state = recent_readings(depot, warehouse_id, until), None
    if measured := readings.measured:
        situation = Situation(until, depot.zone, facts, [], measured.last_scan, readings.air, measured.history)
        state = grain_state(situation, depot.settings.advice)
    action, advice = _advice(depot, warehouse_id, day, today)
    sensors = sensor_tables(measured, day, depot.zone)
    columns = max([FEWEST_COLUMNS, *(sum(cell.span for cell in line) for table in sensors for line in table.header)])
    return Sheet(
        title=translate("Daily grain report"),
        name=facts.name or warehouse_id,
        days=str(day),
        file_name=f"{warehouse_id}-{day}",
        widths=[1] * columns,
        facts=_facts(warehouse_id, facts, f"{sample.moisture_pct:g} % ({depot.day(sample.time)})" if sample else None),
        headline=action,
        sentences=advice,
        tables=sensors,
        small_tables=[
            layer_table(state),
            air_table(readings.air, day, depot.zone),
            forecast_table(issued.field if issued else None, measured, day),
        ],
        signatures=keeper_and_checker(),
        footer=made_now(depot.zone),
    )


def _facts(warehouse_id: str, facts: WarehouseFacts, moisture: str | None) -> list[tuple[str, str]]:
    stated = {
        translate("Warehouse"): warehouse_id,
        translate("Grain"): facts.grain and label("grain", facts.grain),
        translate("Quantity"): facts.tonnes and f"{rounded(facts.tonnes, 0):,.0f} t",
        translate("Pile depth"): facts.depth_m and f"{facts.depth_m:g} m",
        translate("Storage class"): facts.storage_class and label("storage_class", facts.storage_class),
        translate("Moisture"): moisture,
    }
    return [(name, str(value or "–")) for name, value in stated.items()]


def _advice(depot: Depot, warehouse_id: str, day: date, today: date) -> tuple[str, list[tuple[str, str]]]:
    summary, parts = _advice_now(depot, warehouse_id) if day == today else _advice_then(depot, warehouse_id, day)
    if summary is None:
        return label("action", "no_advice"), [(translate("Why"), translate("No advice had been given by this day."))]
    when = wall_time(summary.time, depot.zone)
    if depot.day(summary.time) < day:
        when = translate("{time}, the last on record by this day").format(time=when)
    return headline(summary.action, summary.mode, summary.why, summary.gas_warning), [
        (translate("Advised at"), when),
        *([(translate("Valid until"), wall_time(summary.valid_until, depot.zone))] if summary.valid_until else []),
        *((name, " ".join(texts)) for name, texts in parts.items() if texts),
        *((label("entry", each.kind), _equipment(each)) for each in summary.equipment),
    ]


def _advice_now(depot: Depot, warehouse_id: str) -> tuple[Summary | None, dict[str, list[str]]]:
    try:
        advice = warehouse_advice(depot, warehouse_id)  # it withholds a go-ahead that no longer holds
    except NotFoundError:
        return None, {}
    said, findings = [reason.text for reason in advice.reasons], [alert.finding for alert in advice.alerts]
    return advice.summary, {
        translate("Why"): said,
        translate("Check first"): [reason.text for reason in advice.unchecked],
        translate("What helps"): [reason.text for reason in advice.remedies],
        translate("Other alerts"): [finding.text for finding in findings if finding.reason.text not in said],
        translate("Fan plan"): _plan(depot, advice.fan_plan) if advice.fan_plan else [],
    }


def _advice_then(depot: Depot, warehouse_id: str, day: date) -> tuple[Summary | None, dict[str, list[str]]]:
    """An earlier day has only the summary. After some weeks only the hours at which the advice changed are kept."""
    with depot.store.read() as connection:
        summary = last_summary(connection, warehouse_id, end_of_day(day, depot.zone))
    return summary, {translate("Why"): [summary.why.text]} if summary else {}


def _equipment(advice: EquipmentAdvice) -> str:
    setpoint = [] if advice.setpoint_c is None else [f"{advice.setpoint_c:g} °C"]
    return " · ".join([label("equipment_action", advice.action), *setpoint, *(why.text for why in advice.reasons[:1])])


def _plan(depot: Depot, plan: FanPlan) -> list[str]:
    windows = [
        f"{wall_time(window.start, depot.zone)[5:]} – {wall_time(window.end, depot.zone)[5:]} "
        f"{label('mode', window.mode)};"
        for window in plan.windows
    ]
    caveat = translate("These hours are expectations. When they come, the advice on the measured air decides.")
    return [*windows, *(reason.text for reason in plan.reasons), caveat] if windows else []
