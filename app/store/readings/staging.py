"""Long imports. Their readings are written in many short transactions, hidden, and then shown in one.

A staged row carries its import's number. It is hidden while `pending_imports` has that number for its warehouse, so
showing millions of rows takes one small deletion. A hidden row is always the last revision of its time.
Only the holder of the store's import lock stages, so whatever is pending while that lock is free was left by a crash.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

import sqlalchemy as sa

from app.errors import ConflictError
from app.store import tables
from app.store.notes import read_note, write_note
from app.store.tables import pending_imports
from app.wording.messages import Message

STAGED_TABLES = (tables.scans, tables.air_readings)
_INTERRUPTED = Message("import_interrupted", "the import was interrupted, and nothing of it was stored; run it again")
_NUMBERS = sa.select(pending_imports.c.number).correlate_except(pending_imports)
_PENDING = pending_imports.select().filter_by(warehouse_id=sa.bindparam("id")).with_for_update()
_WAREHOUSE = sa.select(tables.warehouses.c.id).filter_by(id=sa.bindparam("id")).with_for_update()


@dataclass(frozen=True)
class Staging:
    number: int
    began_at: dict[str, int]  # each warehouse's input revision when the import arrived; what came since is newer


def visible(table: sa.Table, warehouse_id: str | sa.ColumnElement[str]) -> sa.ColumnElement[bool]:
    """The warehouse's rows, without those of an unfinished import. Every query of readings needs this."""
    number = _pending_number(warehouse_id)
    # With nothing pending the row itself is not looked at, so SQLite still counts in its index alone.
    return (table.c.warehouse_id == warehouse_id) & (number.is_(None) | table.c.import_number.is_distinct_from(number))


def _pending_number(warehouse_id: str | sa.ColumnElement[str]) -> sa.ScalarSelect[int]:
    return _NUMBERS.where(pending_imports.c.warehouse_id == warehouse_id).scalar_subquery()


# Of each row of the warehouses. Not EXISTS, which MySQL may answer by reading every scan.
HAS_SCANS = (
    sa.select(tables.scans.c.time).where(visible(tables.scans, tables.warehouses.c.id)).limit(1).scalar_subquery()
).is_not(None)


def note_new_scans(
    connection: sa.Connection, warehouse_ids: list[str], times: tuple[datetime, datetime] | None = None
) -> None:
    """For every transaction that makes scans show. `times` are the first and last, if they are known."""
    houses, results = tables.warehouses, tables.record_figures
    unmarked = houses.update().where(houses.c.id.in_(warehouse_ids), ~houses.c.known_to_have_scans)
    connection.execute(unmarked.where(HAS_SCANS).values(known_to_have_scans=True))
    touched = results.c.until >= times[0] if times else sa.true()
    connection.execute(results.delete().where(results.c.warehouse_id.in_(warehouse_ids), touched))


def lock_pending(connection: sa.Connection, warehouse_id: str) -> int | None:
    """The number that hides rows of this warehouse. Its import waits for this transaction."""
    pending = connection.execute(_PENDING, {"id": warehouse_id}).first()
    return pending.number if pending else None


def begin_staging(connection: sa.Connection, warehouse_ids: Iterable[str], began_at: dict[str, int]) -> Staging:
    number = (read_note(connection, "last long import") or 0) + 1
    write_note(connection, "last long import", number)
    rows = [{"warehouse_id": each, "number": number, "abandoned": False} for each in warehouse_ids]
    connection.execute(pending_imports.insert(), rows)
    return Staging(number, began_at)


def lock_staged(connection: sa.Connection, warehouse_id: str, staging: Staging) -> None:
    """Takes the locks in the order of every other writer. The warehouse need not be registered yet."""
    connection.execute(_WAREHOUSE, {"id": warehouse_id})
    pending = connection.execute(_PENDING, {"id": warehouse_id}).first()
    if not pending or pending.abandoned or pending.number != staging.number:
        raise ConflictError(_INTERRUPTED)


def register_all(connection: sa.Connection, warehouse_ids: list[str]) -> None:
    """Like `register`, in a few statements however many there are, since their writers wait."""
    houses = tables.warehouses
    locking = sa.select(houses.c.id).where(houses.c.id.in_(warehouse_ids)).order_by(houses.c.id).with_for_update()
    if new := sorted(set(warehouse_ids) - set(connection.scalars(locking))):
        insert = houses.insert().prefix_with("IGNORE", dialect="mysql")  # another writer may be first
        rows = [{"id": each, "registered_at": datetime.now(UTC), "input_revision": 0} for each in new]
        connection.execute(insert, rows)
        connection.execute(locking)


def show_staged(connection: sa.Connection, warehouse_ids: list[str], changed: list[str], staging: Staging) -> None:
    """After `register_all`."""
    houses = tables.warehouses
    own = pending_imports.delete().filter_by(number=staging.number, abandoned=False)
    if connection.execute(own).rowcount != len(warehouse_ids):
        raise ConflictError(_INTERRUPTED)
    raising = houses.update().values(input_revision=houses.c.input_revision + 1)
    connection.execute(raising.where(houses.c.id.in_(changed)))
    note_new_scans(connection, changed)


def pending_warehouses(connection: sa.Connection) -> list[str]:
    return list(connection.scalars(sa.select(pending_imports.c.warehouse_id)))


def abandon(connection: sa.Connection, warehouse_id: str) -> None:
    """From now on its import can neither stage nor show, even if it lives and has only lost its lock."""
    connection.execute(pending_imports.update().filter_by(warehouse_id=warehouse_id).values(abandoned=True))


def hidden_times(
    connection: sa.Connection, table: sa.Table, warehouse_id: str, after: datetime | None, limit: int
) -> list[datetime]:
    query = sa.select(table.c.time).where(_hidden(table, warehouse_id), table.c.time > after if after else sa.true())
    return list(connection.scalars(query.order_by(table.c.time).limit(limit)))


def delete_hidden(connection: sa.Connection, table: sa.Table, warehouse_id: str, times: list[datetime]) -> None:
    lock_pending(connection, warehouse_id)
    connection.execute(table.delete().where(_hidden(table, warehouse_id), table.c.time.in_(times)))


def end_pending(connection: sa.Connection, warehouse_id: str) -> None:
    """Whatever is still hidden shows."""
    connection.execute(pending_imports.delete().filter_by(warehouse_id=warehouse_id))


def _hidden(table: sa.Table, warehouse_id: str) -> sa.ColumnElement[bool]:
    number = _pending_number(warehouse_id)
    return (table.c.warehouse_id == warehouse_id) & (table.c.import_number == number)
