"""Enters in a warehouse's log what a source, file or push reports of it."""

from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from app.grain.clock import to_datetime
from app.grain.log import SEALED
from app.sources.collector import Delivery
from app.sources.headers import STATES
from app.sources.table_reader import STANDING_MOISTURE
from app.sources.topics import RAIN, RAIN_MATTERS
from app.store.reported_states import Feed, Reread, State, drop_unless_repeated, load_states, save_states
from app.store.source_log import FOR_EVER, SourceLog, Spans
from app.store.warehouses import register

CLOCK_SLACK = timedelta(minutes=2)


def save_reported_log(
    connection: sa.Connection, warehouse_id: str, delivery: Delivery, source: str, *, all_periods: bool = False
) -> int:
    """Returns the number of changes. `source` owns the entries; with `all_periods`, it has no others any more."""
    logs = []
    for meaning in delivery.observed.keys() & {"moisture", STANDING_MOISTURE}:
        logs.append(log := SourceLog(connection, warehouse_id, source, "moisture"))
        log.put_samples(*delivery.observed[meaning], only_changes=meaning == STANDING_MOISTURE)
    for kind, reported in reported_states(delivery).items():
        if kind in STATES:
            logs.append(log := SourceLog(connection, warehouse_id, source, kind))
            log.put_states(reported)
        else:
            register(connection, warehouse_id)
            stored = load_states(connection, feed := Feed.of(warehouse_id, source, kind), min(reported), max(reported))
            save_states(connection, feed, {t: state for t, state in reported.items() if state != "off" or t in stored})
    if delivery.periods:
        logs.append(log := SourceLog(connection, warehouse_id, source, delivery.periods[0][0]))
        log.put_periods(_longest_spans(delivery), complete=all_periods)
    return sum(log.changes for log in logs)


def drop_vanished_states(
    connection: sa.Connection, source: str, reread: Reread, deliveries: dict[str, Delivery]
) -> None:
    """`deliveries` are all that the source now has in the span, so any other "off" was deleted or moved."""
    repeated = {
        Feed.of(warehouse_id, source, kind): set(reported)
        for warehouse_id, delivery in deliveries.items()
        for kind, reported in reported_states(delivery).items()
    }
    for feed, first in drop_unless_repeated(connection, source, reread, repeated).items():
        if feed.kind in STATES:
            SourceLog(connection, feed.warehouse_id, source, feed.kind).follow_states(first)


def reported_states(delivery: Delivery) -> dict[str, dict[datetime, State]]:
    """By kind and time. Of air and scans, only the unreadable ones are states.

    Recent rain is one too: the air's table holds one value for each time, and another source may write 0 over it.
    """
    now = datetime.now(UTC)
    found: dict[str, dict[datetime, State]] = {
        kind: dict.fromkeys(map(to_datetime, times), "unreadable") for kind, times in delivery.unreadable.items()
    }
    for kind in delivery.observed.keys() & STATES:
        states, (times, values) = found.setdefault(kind, {}), delivery.observed[kind]
        for time, is_on in zip(map(to_datetime, times), values.tolist(), strict=True):
            if is_on:
                states[time] = "on"
            else:
                states.setdefault(time, "planned_off" if kind in SEALED and time > now + CLOCK_SLACK else "off")
    air = delivery.air.between(now - RAIN_MATTERS, now + RAIN_MATTERS)
    for time, rain_mm in zip(map(to_datetime, air.times), air.precipitation_mm.tolist(), strict=True):
        if rain_mm == 0:
            found.setdefault(RAIN, {}).setdefault(time, "off")
        elif rain_mm > 0:
            found.setdefault(RAIN, {})[time] = "on"
    return found


def _longest_spans(delivery: Delivery) -> Spans:
    """Of rows that share a start, the one that lasts longest counts."""
    by_end = sorted(delivery.periods, key=lambda period: period[2] or FOR_EVER)
    return dict(sorted({start: end for _, start, end in by_end}.items()))
