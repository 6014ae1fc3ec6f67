"""Column types that behave the same on SQLite and MySQL. Migrations use them too, so never change one."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import mysql


class UtcTime(sa.TypeDecorator[datetime]):
    """Aware datetimes, stored as UTC in whole seconds (MySQL would round a fraction up)."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None, microsecond=0)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


Serial = sa.BigInteger().with_variant(sa.Integer(), "sqlite")  # SQLite counts up INTEGER keys only
Packed = sa.LargeBinary().with_variant(mysql.LONGBLOB(), "mysql")

# A binary collation keeps warehouses "a1" and "A1" apart, as SQLite does. AUTOINCREMENT keeps SQLite from reusing ids.
TABLE_OPTIONS: dict[str, Any] = {
    "mysql_charset": "utf8mb4",
    "mysql_collate": "utf8mb4_0900_bin",
    "sqlite_autoincrement": True,
}
