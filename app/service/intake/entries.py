"""What the keeper enters in a warehouse's log."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np
import sqlalchemy as sa
from pydantic import ValidationError

from app.advice.rules.modes import fans_of
from app.errors import ConflictError, InputError, explain_invalid
from app.grain.clock import wall_time
from app.grain.log import ENTRY, FanRun, Handling, Inspection, LogEntry, Period, Sealing, start_of
from app.grain.places.geometry import Geometry
from app.grain.quality.coverage import fitted
from app.grain.quality.scans import check_scans
from app.service.depot import Depot
from app.store.layouts import load_layout
from app.store.log import LogRecord, add_entry, load_log, load_record, withdraw
from app.store.readings.series import LAYOUT_MEMORY, last_scan_time, load_scans
from app.store.results.changes import record_change
from app.store.warehouses import input_revision
from app.wording.callers import NotForKeepers, Option
from app.wording.messages import Message, Term

__all__ = ["LogRecord", "cable_named", "cable_names", "read_log", "read_record", "record_entry", "withdraw_entry"]

CLOCK_SLACK = timedelta(minutes=10)
_SPOKEN = {"moisture": Term("moisture sample")}


def record_entry(
    depot: Depot,
    warehouse_id: str,
    stated: Mapping[str, Any],
    author: str,
    corrects_id: int | None = None,
    *,
    end_open: bool = False,
) -> LogRecord:
    """A correction keeps the fields that it does not name. Sending an entry twice records it once.

    With `end_open`, a period of the same kind that has no end gets one: this entry's start.
    """
    now = datetime.now(UTC)
    with depot.store.write() as connection:
        input_revision(connection, warehouse_id, lock=True)
        old = None if corrects_id is None else load_record(connection, warehouse_id, corrects_id)
        entry, log = _validated(stated, old, now), load_log(connection, warehouse_id)
        if isinstance(entry, Inspection):
            _refuse_unknown_place(connection, warehouse_id, entry)
        same = next((record for record in log if record.entry == entry and corrects_id in (None, record.id)), None)
        if same and not (old and "end" in stated and _confirms_its_end(old, now)):
            record = same
        else:
            for other in _open_beside(entry, old, log, now):
                _end_or_refuse(depot, connection, warehouse_id, other, entry, author if end_open else None)
            keeps_plan = old is not None and old.end_unconfirmed and not same and _end_of(old.entry) == _end_of(entry)
            record = add_entry(
                connection, warehouse_id, entry, author, corrects_id=corrects_id, end_unconfirmed=keeps_plan
            )
            record_change(connection, warehouse_id, "log_changed")
    return record


def withdraw_entry(depot: Depot, warehouse_id: str, record_id: int, author: str) -> LogRecord:
    with depot.store.write() as connection:
        record = withdraw(connection, warehouse_id, record_id, author)
        _reopen_what_it_ended(connection, warehouse_id, record.entry, author)
        record_change(connection, warehouse_id, "log_changed")
    return record


def read_log(
    depot: Depot, warehouse_id: str, *, withdrawn: bool = False, kind: str | None = None, going_on: bool = False
) -> list[LogRecord]:
    """Newest first."""
    with depot.store.read() as connection:
        records = load_log(connection, warehouse_id, withdrawn=withdrawn)[::-1]
    return [each for each in records if kind in (None, each.entry.kind) and (not going_on or _goes_on(each))]


def cable_names(depot: Depot, warehouse_id: str) -> dict[tuple[int, int], str]:
    """By row and column, for the cables that have one."""
    with depot.store.read() as connection:
        geometry = _sensors(connection, warehouse_id, datetime.now(UTC))
    if geometry is None:
        return {}
    places = (divmod(cable, geometry.grid.columns) for cable in geometry.cables.tolist())
    return {(row + 1, column + 1): name for row, column in places if (name := geometry.cable_name(row, column))}


def cable_named(depot: Depot, warehouse_id: str, name: str) -> tuple[int, int]:
    """Its row and column."""
    places = {each: place for place, each in cable_names(depot, warehouse_id).items()}
    if name not in places:
        known = f"there are: {', '.join(places)}" if places else "its cables have no names, so give --row and --column"
        raise InputError(f"warehouse {warehouse_id!r} has no cable {name!r}; {known}")
    return places[name]


def read_record(depot: Depot, warehouse_id: str, record_id: int) -> LogRecord:
    with depot.store.read() as connection:
        return load_record(connection, warehouse_id, record_id)


def _validated(stated: Mapping[str, Any], old: LogRecord | None, now: datetime) -> LogEntry:
    known = old.entry.model_dump() if old and stated.get("kind", old.entry.kind) == old.entry.kind else {}
    try:
        entry = ENTRY.validate_python({**known, **stated})
    except ValidationError as error:
        raise InputError(explain_invalid(error.errors())) from None
    if not isinstance(entry, Sealing | Handling) and start_of(entry) > now + CLOCK_SLACK:  # those may be planned
        raise InputError(Message("entry_in_future", "the {kind} cannot be dated in the future", kind=_spoken(entry)))
    return entry


def _sensors(connection: sa.Connection, warehouse_id: str, moment: datetime) -> Geometry | None:
    """Those that the warehouse had then; None without a scan."""
    if (last := last_scan_time(connection, warehouse_id, moment)) is None:
        return None
    layout = load_layout(connection, warehouse_id)
    scans = check_scans(load_scans(connection, warehouse_id, last - LAYOUT_MEMORY, last), layout)
    return Geometry(fitted(scans), layout)


def _refuse_unknown_place(connection: sa.Connection, warehouse_id: str, entry: Inspection) -> None:
    """An inspection answers the alert at its place, so a mistyped one would be lost."""
    if geometry := _sensors(connection, warehouse_id, entry.time):
        place = tuple(slice(at - 1, at) if at else slice(None) for at in (entry.row, entry.column, entry.layer))
        within = np.arange(geometry.grid.layers) < geometry.cable_lengths[..., None]  # a dead sensor is still a place
        if not (within if geometry.layout else np.ones(geometry.grid, bool))[place].any():
            raise InputError(
                Message(
                    "no_such_sensor",
                    "warehouse {warehouse!r} has no such sensor: check the cable and the layer",
                    warehouse=warehouse_id,
                )
            )


def _goes_on(record: LogRecord) -> bool:
    entry, now = record.entry, datetime.now(UTC)
    begun = isinstance(entry, Period) and entry.start <= now + CLOCK_SLACK and not record.withdrawn_at
    return begun and (record.end_unconfirmed or (end := _end_of(entry)) is None or end > now)


def _confirms_its_end(record: LogRecord, now: datetime) -> bool:
    """Whether sending the record again as it is says that its planned end came about."""
    return record.end_unconfirmed and (_end_of(record.entry) or now) <= now


def _open_beside(entry: LogEntry, old: LogRecord | None, log: list[LogRecord], now: datetime) -> list[LogRecord]:
    """The periods under way that this entry would double. One that is only planned never keeps out a real one."""

    def doubles(other: LogEntry) -> bool:
        if isinstance(entry, FanRun) and isinstance(other, FanRun) and fans_of(entry.mode) != fans_of(other.mode):
            return False
        return other.kind == entry.kind and all(isinstance(e, Period) and e.end is None for e in (entry, other))

    if old and doubles(old.entry):  # it was open already
        return []
    return [record for record in log if doubles(record.entry) and start_of(record.entry) <= now + CLOCK_SLACK]


def _end_or_refuse(
    depot: Depot, connection: sa.Connection, warehouse_id: str, other: LogRecord, entry: LogEntry, ender: str | None
) -> None:
    began, begins = start_of(other.entry), start_of(entry)
    problem = Message(
        "still_open",
        "the {kind} of {start} (record {record}) is still open",
        kind=_spoken(entry),
        start=wall_time(began, depot.zone),
        record=other.id,
    )
    if begins < began:
        raise ConflictError(
            Message(
                "later_period_open",
                "{problem}, and starts after this one: correct that record instead",
                problem=problem,
            )
        )
    if ender is None:
        other_way = Message(
            "or_end_open", ", or have it ended at this one's start with {option}", option=Option("end_open")
        )
        raise ConflictError(
            Message(
                "earlier_period_open",
                "{problem}: log its end{other_way}",
                problem=problem,
                other_way=NotForKeepers(other_way),
            )
        )
    add_entry(connection, warehouse_id, other.entry.model_copy(update={"end": begins}), ender, corrects_id=other.id)


def _reopen_what_it_ended(connection: sa.Connection, warehouse_id: str, entry: LogEntry, author: str) -> None:
    for other in load_log(connection, warehouse_id):
        if other.corrects_id and other.entry.kind == entry.kind and _end_of(other.entry) == start_of(entry):
            before = load_record(connection, warehouse_id, other.corrects_id).entry
            if _end_of(before) is None:
                add_entry(connection, warehouse_id, before, author, corrects_id=other.id)


def _end_of(entry: LogEntry) -> datetime | None:
    return entry.end if isinstance(entry, Period) else None


def _spoken(entry: LogEntry) -> Term:
    return _SPOKEN.get(entry.kind, Term(entry.kind.replace("_", " ")))
