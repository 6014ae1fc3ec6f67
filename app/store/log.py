"""Moisture samples, fan runs, fumigation and handling. A correction is a new row; the old one is only withdrawn."""

from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel, Field

from app.errors import ConflictError, NotFoundError
from app.grain.log import ENTRY, SEALED, LogEntry, Sealing, as_it_counts, start_of
from app.store.pages import as_dicts
from app.store.tables import log_entries
from app.store.warehouses import input_revision, mark_changed
from app.wording.messages import Message

SOURCE_AUTHOR = "source:"  # followed by its name, as who recorded an entry

_KIND, _IS_OWN = log_entries.c.entry["kind"].as_string(), log_entries.c.warehouse_id == sa.bindparam("id")
_STANDING = sa.select(log_entries.c.entry, log_entries.c.end_unconfirmed).filter_by(withdrawn_at=None)
_ENTRIES = _STANDING.add_columns(log_entries.c.recorded_at).where(_IS_OWN).order_by("start", "id")
_MARKS = sa.select(log_entries.c.id, log_entries.c.starts_operation).where(
    _IS_OWN, log_entries.c.starts_operation.is_not(None)
)
_SINCE = sa.bindparam("since", type_=log_entries.c.recorded_at.type)
_TOUCHED = log_entries.select().where(
    _IS_OWN, (log_entries.c.withdrawn_at >= _SINCE) | (log_entries.c.recorded_at >= _SINCE)
)


class LogRecord(BaseModel):
    id: int
    entry: LogEntry
    recorded_by: str
    recorded_at: datetime
    corrects_id: int | None = Field(description="The record that this one replaces")
    withdrawn_by: str | None
    withdrawn_at: datetime | None
    end_unconfirmed: bool = Field(description="The sealing's end is only a plan, so the house still counts as sealed")


def load_log(
    connection: sa.Connection, warehouse_id: str, *, withdrawn: bool = False, kinds: Collection[str] = ()
) -> list[LogRecord]:
    """Oldest first."""
    query = log_entries.select().filter_by(warehouse_id=warehouse_id).order_by("start", "id")
    if not withdrawn:
        query = query.filter_by(withdrawn_at=None)
    if kinds:
        query = query.where(_KIND.in_(kinds))
    return [LogRecord.model_validate(row) for row in as_dicts(connection.execute(query))]


def versions(log: list[LogRecord]) -> dict[int, list[LogRecord]]:
    """By record: those that it corrects in turn, oldest first, and then itself. The log has the withdrawn ones too."""
    chains: dict[int, list[LogRecord]] = {}
    for record in sorted(log, key=lambda record: record.id):
        chains[record.id] = [*chains.get(record.corrects_id or 0, []), record]
    return chains


def load_entries(connection: sa.Connection, warehouse_id: str) -> list[tuple[LogEntry, datetime]]:
    """Those that stand, as they count and oldest first, each with when it was recorded."""
    rows = connection.execute(_ENTRIES, {"id": warehouse_id}).all()
    return [(as_it_counts(ENTRY.validate_python(entry), unconfirmed), at) for entry, unconfirmed, at in rows]


def load_sealings(connection: sa.Connection, warehouse_ids: Collection[str]) -> list[tuple[str, Sealing]]:
    """Their periods of fumigation and controlled atmosphere, as they count and oldest first."""
    if not warehouse_ids:
        return []
    query = _STANDING.add_columns(log_entries.c.warehouse_id).where(log_entries.c.warehouse_id.in_(warehouse_ids))
    rows = connection.execute(query.where(_KIND.in_(SEALED)).order_by("start", "id"))
    entries = ((name, as_it_counts(Sealing.model_validate(entry), unconfirmed)) for entry, unconfirmed, name in rows)
    return [(name, entry) for name, entry in entries if isinstance(entry, Sealing)]


def taken_back_since(
    connection: sa.Connection, warehouse_id: str, since: datetime
) -> list[tuple[LogRecord, LogRecord | None]]:
    """The records that were withdrawn or corrected from then on, each with its correction if it has one."""
    rows = as_dicts(connection.execute(_TOUCHED, {"id": warehouse_id, "since": since}))
    records = [LogRecord.model_validate(row) for row in rows]
    corrections = {record.corrects_id: record for record in records}
    return [(record, corrections.get(record.id)) for record in records if record.withdrawn_at]


def load_record(connection: sa.Connection, warehouse_id: str, record_id: int) -> LogRecord:
    row = connection.execute(log_entries.select().filter_by(warehouse_id=warehouse_id, id=record_id)).mappings().first()
    if row is None:
        raise NotFoundError(
            Message(
                "no_such_record",
                "warehouse {warehouse!r} has no log record {record}",
                warehouse=warehouse_id,
                record=record_id,
            )
        )
    return LogRecord.model_validate(dict(row))


def add_entry(
    connection: sa.Connection,
    warehouse_id: str,
    entry: LogEntry,
    author: str,
    *,
    corrects_id: int | None = None,
    source_key: str | None = None,
    end_unconfirmed: bool = False,
) -> LogRecord:
    input_revision(connection, warehouse_id, lock=True)
    if corrects_id is not None:
        withdraw(connection, warehouse_id, corrects_id, author)
    row = _row(warehouse_id, entry, author, source_key, end_unconfirmed)
    insert = log_entries.insert().values(**row, corrects_id=corrects_id)
    record_id = connection.execute(insert).lastrowid
    mark_changed(connection, warehouse_id)
    return load_record(connection, warehouse_id, record_id)


def add_entries(
    connection: sa.Connection, warehouse_id: str, entries: list[tuple[LogEntry, bool]], author: str, source_key: str
) -> None:
    """Many new ones at once, each with whether its end is unconfirmed. The caller has locked the warehouse."""
    if entries:
        rows = [_row(warehouse_id, entry, author, source_key, unconfirmed) for entry, unconfirmed in entries]
        connection.execute(log_entries.insert(), rows)
        mark_changed(connection, warehouse_id)


def withdraw(connection: sa.Connection, warehouse_id: str, record_id: int, author: str) -> LogRecord:
    input_revision(connection, warehouse_id, lock=True)
    if earlier := load_record(connection, warehouse_id, record_id).withdrawn_by:
        raise ConflictError(
            Message(
                "record_already_changed",
                "log record {record} was already corrected or withdrawn by {author}",
                record=record_id,
                author=earlier,
            )
        )
    update = log_entries.update().filter_by(id=record_id)
    connection.execute(update.values(withdrawn_by=author, withdrawn_at=datetime.now(UTC)))
    mark_changed(connection, warehouse_id)
    return load_record(connection, warehouse_id, record_id)


def load_operation_marks(connection: sa.Connection, warehouse_id: str) -> dict[int, bool]:
    """By a fan run's first record: whether the keeper has said that it starts an operation, or that it does not."""
    return {row.id: row.starts_operation for row in connection.execute(_MARKS, {"id": warehouse_id})}


def mark_operation(connection: sa.Connection, warehouse_id: str, first_record_id: int, starts: bool | None) -> None:
    """It is no correction of the entry, which would keep a source from bringing the run up to date."""
    input_revision(connection, warehouse_id, lock=True)
    own = log_entries.update().filter_by(warehouse_id=warehouse_id, id=first_record_id)
    connection.execute(own.values(starts_operation=starts))
    mark_changed(connection, warehouse_id)


def _row(
    warehouse_id: str, entry: LogEntry, author: str, source_key: str | None, end_unconfirmed: bool
) -> dict[str, Any]:
    """The end of a sealing is also unconfirmed if it lies in the future."""
    now = datetime.now(UTC)
    return {
        "warehouse_id": warehouse_id,
        "start": start_of(entry),
        "entry": entry.model_dump(mode="json"),
        "recorded_by": author,
        "recorded_at": now,
        "source_key": source_key,
        "end_unconfirmed": isinstance(entry, Sealing)
        and entry.end is not None
        and (end_unconfirmed or entry.end > now),
    }
