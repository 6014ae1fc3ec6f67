"""What scans and air readings share: a row a warehouse, time and revision, never updated."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np
import sqlalchemy as sa

from app.grain.arrays import Times
from app.store.warehouses import mark_changed

Row = Sequence[Any]
REVISION = -2  # its place in a Row


@dataclass(frozen=True)
class Saved:
    new: int = 0
    corrected: int = 0
    unchanged: int = 0

    def __add__(self, other: "Saved") -> "Saved":
        return Saved(self.new + other.new, self.corrected + other.corrected, self.unchanged + other.unchanged)


def moments(times: Times) -> list[datetime]:
    return [moment.replace(tzinfo=UTC) for moment in times.astype("datetime64[s]").tolist()]


def between(table: sa.Table, since: datetime | None, until: datetime | None) -> sa.ColumnElement[bool]:
    return sa.and_(table.c.time >= since if since else sa.true(), table.c.time <= until if until else sa.true())


def newest(
    connection: sa.Connection, table: sa.Table, warehouse_id: str, when: sa.ColumnElement[bool], names: Sequence[str]
) -> tuple[Times, list[Row]]:
    """Each time's last revision, oldest first, as rows of the named columns, the revision and the time."""
    # NumPy parses times from text many times faster than it converts datetimes.
    query = sa.select(*(table.c[name] for name in names), table.c.revision, sa.cast(table.c.time, sa.CHAR).label("at"))
    query = query.where(table.c.warehouse_id == warehouse_id, when).order_by(table.c.time, table.c.revision)
    with connection.execute(query) as result:
        rows = result.cursor.fetchall()  # the driver's own tuples: nothing here needs converting
    times = np.array([row[-1] for row in rows], "datetime64[us]").astype("datetime64[s]")
    last = np.flatnonzero(times != np.append(times[1:], np.datetime64("NaT")))
    return times[last], [rows[index] for index in last.tolist()]


def append(connection: sa.Connection, table: sa.Table, warehouse_id: str, rows: list[dict[str, Any]], of: int) -> Saved:
    """Inserts the `rows` that differ from what is stored, out of `of` that were offered."""
    if rows:
        connection.execute(table.insert().values(warehouse_id=warehouse_id, received_at=datetime.now(UTC)), rows)
        mark_changed(connection, warehouse_id)
    new = sum(row["revision"] == 1 for row in rows)
    return Saved(new, len(rows) - new, of - len(rows))


def latest_times(
    connection: sa.Connection,
    table: sa.Table,
    warehouse_id: str,
    when: sa.ColumnElement[bool],
    limit: int,
    offset: int = 0,
) -> list[datetime]:
    """Newest first."""
    query = sa.select(table.c.time).where(table.c.warehouse_id == warehouse_id, table.c.revision == 1, when)
    return list(connection.scalars(query.order_by(table.c.time.desc()).limit(limit).offset(offset)))


def count_times(connection: sa.Connection, table: sa.Table, warehouse_id: str, when: sa.ColumnElement[bool]) -> int:
    query = sa.select(sa.func.count()).where(table.c.warehouse_id == warehouse_id, table.c.revision == 1, when)
    return connection.scalar(query) or 0
