"""Which warehouses measure the outside air."""

from collections.abc import Collection
from datetime import datetime

import sqlalchemy as sa

from app.store.readings.staging import visible
from app.store.tables import air_readings, warehouses

_HAS = air_readings.c.outside_c.is_not(None), air_readings.c.outside_rh_pct.is_not(None)
_LAST = (
    sa.select(air_readings.c.time)
    .where(
        visible(air_readings, warehouses.c.id),
        air_readings.c.time.between(sa.bindparam("since"), sa.bindparam("until")),
    )
    .order_by(air_readings.c.time.desc())
    .limit(1)
)
_AMONG = warehouses.c.id.in_(sa.bindparam("among", expanding=True))
_LAST_PART = sa.select(warehouses.c.id, _LAST.where(sa.or_(*_HAS)).scalar_subquery()).where(_AMONG)
_LAST_WHOLE = sa.select(warehouses.c.id, _LAST.where(*_HAS).scalar_subquery())


def without_outside_air(
    connection: sa.Connection, among: Collection[str], since: datetime, until: datetime
) -> list[str]:
    """Those with neither an outside temperature nor a humidity in the span."""
    rows = connection.execute(_LAST_PART, {"among": list(among), "since": since, "until": until})
    return [name for name, time in rows if time is None]


def newest_outside_air(connection: sa.Connection, since: datetime, until: datetime) -> str | None:
    """The warehouse with the newest reading of both; of several, the first by name."""
    times = {name: time for name, time in connection.execute(_LAST_WHOLE, {"since": since, "until": until}) if time}
    return max(sorted(times), key=times.__getitem__, default=None)
