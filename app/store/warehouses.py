"""Which warehouses there are, and the facts that keepers gave about them."""

import unicodedata
from collections import defaultdict
from datetime import UTC, datetime

import sqlalchemy as sa

from app.advice.records.fact_history import EarlierValue, FactHistory
from app.errors import InputError, NotFoundError
from app.grain.facts import WarehouseFacts
from app.store import tables
from app.wording.messages import Message, Term

# Built once, since nearly every request asks.
_FACTS = tables.facts.select().filter_by(warehouse_id=sa.bindparam("id")).order_by(tables.facts.c.id.desc()).limit(1)
_REVISION = sa.select(tables.warehouses.c.input_revision).filter_by(id=sa.bindparam("id"))
_JOINED_IDS = sa.select(sa.func.aggregate_strings(tables.warehouses.c.id, "/"))  # no name has a slash


class RecordedFacts(FactHistory):
    recorded_by: str | None = None
    recorded_at: datetime | None = None


def check_name(name: str, what: str = "warehouse name") -> str:
    """A name must fit the store and be usable as one step of a URL path."""
    control = any(unicodedata.category(character) in ("Cc", "Cs") for character in name)
    if control or name != name.strip() or name in ("", ".", "..") or "/" in name or len(name) > tables.NAME_LENGTH:
        raise InputError(
            Message(
                "name_unfit",
                "the {what} {name!r} must have 1 to {limit} characters, "
                "with no slash, control character or outer space",
                what=Term(what),
                name=name[:80],
                limit=tables.NAME_LENGTH,
            )
        )
    return name


def warehouse_ids(connection: sa.Connection) -> list[str]:
    joined = connection.scalar(_JOINED_IDS)  # one text, since each assessment asks, and a row costs more than a name
    return sorted(joined.split("/")) if joined else []


def has_warehouses(connection: sa.Connection) -> bool:
    return connection.scalar(sa.select(tables.warehouses.c.id).limit(1)) is not None


def input_revisions(connection: sa.Connection) -> dict[str, int]:
    return {row.id: row.input_revision for row in connection.execute(tables.warehouses.select().order_by("id"))}


def input_revision(connection: sa.Connection, warehouse_id: str, *, lock: bool = False) -> int:
    """Raises NotFoundError for an unknown warehouse. With `lock`, others who write to it wait for this transaction."""
    revision: int | None = connection.scalar(_REVISION.with_for_update() if lock else _REVISION, {"id": warehouse_id})
    if revision is None:
        raise NotFoundError(Message("no_such_warehouse", "there is no warehouse {warehouse!r}", warehouse=warehouse_id))
    return revision


def register(connection: sa.Connection, warehouse_id: str) -> None:
    """Adds the warehouse if it is new, and locks it."""
    check_name(warehouse_id)
    try:
        input_revision(connection, warehouse_id, lock=True)
    except NotFoundError:
        insert = tables.warehouses.insert().prefix_with("IGNORE", dialect="mysql")  # another writer may be first
        connection.execute(insert.values(id=warehouse_id, registered_at=datetime.now(UTC), input_revision=0))
        input_revision(connection, warehouse_id, lock=True)


def mark_changed(connection: sa.Connection, warehouse_id: str) -> None:
    """Tells the jobs that the warehouse's results are out of date."""
    table = tables.warehouses
    connection.execute(table.update().filter_by(id=warehouse_id).values(input_revision=table.c.input_revision + 1))


def mark_all_changed(connection: sa.Connection) -> None:
    connection.execute(tables.warehouses.update().values(input_revision=tables.warehouses.c.input_revision + 1))


def load_facts(connection: sa.Connection, warehouse_id: str) -> RecordedFacts:
    row = connection.execute(_FACTS, {"id": warehouse_id}).mappings().first()
    return RecordedFacts.model_validate({**row, "earlier": row["earlier"] or {}} if row else {})


def facts_entered(connection: sa.Connection, warehouse_id: str) -> dict[str, list[datetime]]:
    """By fact, each time at which its present value was changed; oldest first."""
    query = sa.select(tables.facts.c.facts, tables.facts.c.recorded_at).filter_by(warehouse_id=warehouse_id)
    times, before = defaultdict(list), dict[str, object]()
    for facts, recorded_at in connection.execute(query.order_by(tables.facts.c.id)):
        for name in before | facts:
            if facts.get(name) != before.get(name):
                times[name].append(recorded_at)
        before = facts
    return dict(times)


def all_facts(connection: sa.Connection) -> dict[str, WarehouseFacts]:
    newest = sa.select(sa.func.max(tables.facts.c.id)).group_by(tables.facts.c.warehouse_id)
    rows = connection.execute(tables.facts.select().where(tables.facts.c.id.in_(newest)))
    return {row.warehouse_id: WarehouseFacts.model_validate(row.facts) for row in rows}


def save_facts(
    connection: sa.Connection,
    warehouse_id: str,
    facts: WarehouseFacts,
    author: str,
    earlier: dict[str, list[EarlierValue]] | None = None,
) -> None:
    """Without `earlier`, these facts have always held."""
    stated = FactHistory(facts=facts, earlier=earlier or {}).model_dump(mode="json")
    stated["facts"] = {name: value for name, value in stated["facts"].items() if value is not None}
    row = {"warehouse_id": warehouse_id, "recorded_by": author, "recorded_at": datetime.now(UTC)}
    connection.execute(tables.facts.insert(), row | stated)
    mark_changed(connection, warehouse_id)
