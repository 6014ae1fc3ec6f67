"""One page of a query's rows."""

from typing import Any

import sqlalchemy as sa


def page_of(
    connection: sa.Connection, query: sa.Select[Any], offset: int, limit: int | None
) -> tuple[list[dict[str, Any]], int]:
    """The rows, and how many there are on all pages."""
    counting = query.with_only_columns(sa.func.count(), maintain_column_froms=True).order_by(None)
    rows = connection.execute(query.offset(offset).limit(limit)).mappings()
    return [dict(row) for row in rows], connection.execute(counting).scalar_one()
