"""Which warehouses measure the outside air."""

from collections.abc import Collection
from datetime import datetime, timedelta

import sqlalchemy as sa

from app.store.readings.staging import visible
from app.store.tables import air_readings
from app.store.warehouses import warehouse_ids

LATELY = timedelta(hours=3)  # in which most stations report, so that their other rows need not be read

_HAS = air_readings.c.outside_c.is_not(None), air_readings.c.outside_rh_pct.is_not(None)
# The names are spelt out. For a subquery by warehouse, MySQL would ignore the span and read every row.
_LAST = (
    sa.select(air_readings.c.warehouse_id, sa.func.max(air_readings.c.time).label("last"))
    .where(
        air_readings.c.warehouse_id.in_(sa.bindparam("among", expanding=True)),
        air_readings.c.time.between(sa.bindparam("since"), sa.bindparam("until")),
        visible(air_readings, air_readings.c.warehouse_id),
    )
    .group_by(air_readings.c.warehouse_id)
)
_LAST_PART, _LAST_WHOLE = _LAST.where(sa.or_(*_HAS)), _LAST.where(*_HAS)


def without_outside_air(
    connection: sa.Connection, among: Collection[str], since: datetime, until: datetime
) -> list[str]:
    """Those with neither an outside temperature nor a humidity in the span."""
    lacking = list(among)
    for start in (max(since, until - LATELY), since):
        if lacking:
            found = set(connection.scalars(_LAST_PART, {"among": lacking, "since": start, "until": until}))
            lacking = [name for name in lacking if name not in found]
    return lacking


def newest_outside_air(connection: sa.Connection, since: datetime, until: datetime) -> str | None:
    """The warehouse with the newest reading of both; of several, the first by name."""
    among = warehouse_ids(connection)
    for start in (max(since, until - LATELY), since):
        rows = connection.execute(_LAST_WHOLE, {"among": among, "since": start, "until": until})
        if times := {row.warehouse_id: row.last for row in rows}:
            return str(max(sorted(times), key=times.__getitem__))
    return None
