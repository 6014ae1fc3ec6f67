"""One page of a query's rows."""

from typing import Any

import sqlalchemy as sa


def page_of(
    connection: sa.Connection, query: sa.Select[Any], offset: int, limit: int | None
) -> tuple[list[dict[str, Any]], int]:
    """The rows, and how many there are on all pages."""
    rows = as_dicts(connection.execute(query.offset(offset).limit(limit)))
    if len(rows) != limit and (rows or not offset):  # the last page
        return rows, offset + len(rows)
    counting = query.with_only_columns(sa.func.count(), maintain_column_froms=True).order_by(None)
    return rows, connection.execute(counting).scalar_one()


def as_dicts(result: sa.Result[Any]) -> list[dict[str, Any]]:
    """Plain ones, without the detour through SQLAlchemy's mappings."""
    names = list(result.keys())
    return [dict(zip(names, row, strict=True)) for row in result.all()]
