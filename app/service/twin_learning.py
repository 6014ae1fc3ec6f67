"""Teaches a warehouse's twin the fan runs and warm days that are older than a situation's readings, and stores them."""

from dataclasses import replace

import sqlalchemy as sa

from app.advice.fan_effects.following import follow_pile, house_of
from app.advice.fan_effects.moisture_score import check_moisture
from app.advice.situation import Situation
from app.advice.storage_life import continues, settled_ageing
from app.grain.clock import start_of_day
from app.grain.daily import daily_history
from app.service.depot import Depot
from app.service.situations import load_checked
from app.store.readings.series import first_scan_time
from app.store.results.twins import (
    TwinRecord,
    extend_watch,
    load_twin_record,
    old_scans_unchanged,
    save_twin_record,
    watch_old_scans,
)
from app.store.warehouses import input_revision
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
    """Reads back to the loading only if the stored record does not reach the readings, or its scans have changed."""
    history, known = situation.history, situation.ageing
    if history is None or (known and continues(known, situation) and old_scans_unchanged(connection, warehouse_id)):
        return situation
    first_day = depot.day(first_scan_time(connection, warehouse_id) or situation.now)
    longer = replace(situation, ageing=None)
    begins = max(longer.filled_on or first_day, first_day)
    if begins < history.first_day:
        days = min((history.last_day - begins).days + 1, LONGEST_STORAGE_DAYS)
        scans, air = load_checked(connection, warehouse_id, situation.now, days)
        if scans.grid == situation.scans.grid:
            longer = replace(longer, history=daily_history(scans, air, depot.zone, layout=history.layout))
    ageing, revision = settled_ageing(longer), input_revision(connection, warehouse_id)
    return replace(situation, ageing=ageing and ageing.model_copy(update={"begun_at_revision": revision}))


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
    if (ageing := record.ageing) and ageing != stored.ageing:
        is_up_to_date = ageing.begun_at_revision == input_revision(connection, warehouse_id)
        watch = watch_old_scans if is_up_to_date else extend_watch
        watch(connection, warehouse_id, start_of_day(ageing.until, situation.zone))
