"""Teaches a warehouse's twin the fan runs and warm days that are older than a situation's readings, and stores them."""

from dataclasses import replace

import sqlalchemy as sa

from app.advice.fan_effects.following import follow_pile, house_of
from app.advice.fan_effects.moisture_score import check_moisture
from app.advice.situation import Situation
from app.advice.storage_life import continues, settled_ageing
from app.grain.daily import daily_history
from app.service.depot import Depot
from app.service.situations import load_checked
from app.store.readings.series import first_scan_time
from app.store.results.twins import TwinRecord, load_twin_record, save_twin_record
from app.twin.learned import basis
from app.twin.state import Twin

LEARNS_FROM_DAYS = 400  # so that last winter counts
LONGEST_STORAGE_DAYS = 6 * 365


def with_its_past(depot: Depot, connection: sa.Connection, warehouse_id: str, situation: Situation) -> Situation:
    situation = with_earlier_runs(depot, connection, warehouse_id, situation)
    return _with_earlier_ageing(depot, connection, warehouse_id, situation)


def with_earlier_runs(depot: Depot, connection: sa.Connection, warehouse_id: str, situation: Situation) -> Situation:
    """Reads the longer history only if nothing that was learned holds: at first, and after the facts have changed."""
    settings, learned = depot.settings.advice, situation.learned
    if learned and learned.basis == basis(house_of(situation, settings)):
        return situation
    scans, air = load_checked(connection, warehouse_id, situation.now, LEARNS_FROM_DAYS)
    if len(scans) <= len(situation.scans) or scans.grid != situation.scans.grid:
        return situation
    longer = replace(situation, scans=scans, air=air)
    followed = follow_pile(longer, settings)
    return replace(situation, learned=followed.twin.learned if followed else learned, earlier_air=longer.air_by_month)


def _with_earlier_ageing(depot: Depot, connection: sa.Connection, warehouse_id: str, situation: Situation) -> Situation:
    """Reads back to the loading only if the stored record does not reach from there to the situation's readings."""
    history, known, first_scan = situation.history, situation.ageing, first_scan_time(connection, warehouse_id)
    if history is None or first_scan is None:
        return situation
    first_day = depot.day(first_scan)
    if known and known.first_scan == first_day and continues(known, situation):
        return situation
    longer, begins = replace(situation, ageing=None), max(situation.filled_on or first_day, first_day)
    if begins < history.first_day:
        days = min((history.last_day - begins).days + 1, LONGEST_STORAGE_DAYS)
        scans, air = load_checked(connection, warehouse_id, situation.now, days)
        if scans.grid == situation.scans.grid:
            longer = replace(longer, history=daily_history(scans, air, depot.zone, layout=history.layout))
    ageing = settled_ageing(longer)
    return replace(situation, ageing=ageing and ageing.model_copy(update={"first_scan": first_day}))


def remember(connection: sa.Connection, warehouse_id: str, twin: Twin, situation: Situation) -> None:
    stored = load_twin_record(connection, warehouse_id)
    checks = check_moisture(twin, situation.log, stored.moisture_checks)
    record = TwinRecord(
        learned=twin.learned,
        moisture_checks=checks,
        air_by_month=situation.air_by_month,
        ageing=settled_ageing(situation),
    )
    if record != stored:
        save_twin_record(connection, warehouse_id, record)
