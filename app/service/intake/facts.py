"""What the keeper tells us about a warehouse, and from when it holds."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import sqlalchemy as sa
from pydantic import Field, ValidationError

from app.advice.reasons import Reason
from app.advice.records.fact_doubts import fact_doubts
from app.advice.records.fact_history import FactValue
from app.advice.records.lot_facts import LotFacts
from app.errors import InputError, explain_invalid
from app.grain.clock import FIRST_YEAR
from app.grain.facts import OF_THE_LOT, WarehouseFacts
from app.grain.log import END_BEFORE_START
from app.grain.lots import find_lots
from app.service.depot import Depot
from app.store.log import load_entries
from app.store.results.changes import record_change
from app.store.warehouses import RecordedFacts, facts_entered, input_revision, load_facts, register, save_facts
from app.wording.callers import Key
from app.wording.messages import Message

__all__ = ["CheckedFacts", "Holds", "change_facts", "effective_facts", "read_facts"]

JOB_SLACK = timedelta(minutes=2)  # a job takes the time first, and may then see a change that is stamped later
BEGINNING = datetime(FIRST_YEAR, 1, 2, tzinfo=UTC)  # a fact that holds since its eve has always held


class Holds(NamedTuple):
    """When changed facts hold. By default from now on, or always if never set before; but see `LotFacts`."""

    since: datetime | None = None
    until: datetime | None = None  # later values then stay
    correct: bool = False  # they put a typing error right, for as long as the wrong value has held


class CheckedFacts(RecordedFacts):
    doubts: list[Reason] = Field(description="Where the present facts contradict each other")


def read_facts(depot: Depot, warehouse_id: str) -> CheckedFacts:
    with depot.store.read() as connection:
        return _checked(load_facts(connection, warehouse_id))


def effective_facts(depot: Depot, connection: sa.Connection, warehouse_id: str, now: datetime) -> WarehouseFacts:
    """Those of that moment, with the depot's climate where the warehouse has none of its own."""
    facts = load_facts(connection, warehouse_id).at(now + JOB_SLACK)
    return (
        facts if facts.subtropical is not None else facts.model_copy(update={"subtropical": depot.settings.subtropical})
    )


def change_facts(
    depot: Depot,
    warehouse_id: str,
    changes: Mapping[str, Any],
    author: str,
    holds: Holds | None = None,
    *,
    create: bool = False,
    dry_run: bool = False,
) -> CheckedFacts:
    """Facts that are not named stay; None makes one unknown again."""
    holds, now = holds or Holds(), datetime.now(UTC).replace(microsecond=0)
    _refuse_impossible(holds, now)
    try:
        stated = WarehouseFacts.model_validate(changes).model_dump(exclude_unset=True)
    except ValidationError as error:
        raise InputError(explain_invalid(error.errors())) from None
    with depot.store.write() as connection:
        if create:
            register(connection, warehouse_id)
        input_revision(connection, warehouse_id, lock=True)
        known = changed = load_facts(connection, warehouse_id)
        lots = find_lots([entry for entry, _ in load_entries(connection, warehouse_id)], now)
        of_lots = LotFacts(known, facts_entered(connection, warehouse_id), lots)
        for name, value in stated.items():
            since = _since(of_lots, name, value, holds, now)
            anew = (
                name in OF_THE_LOT and value is not None and since is not None and of_lots.is_for_new_lot(name, since)
            )
            changed = changed.with_value(name, value, since, holds.until, anew=anew)
        if changed == known or dry_run:
            return _checked(changed)
        save_facts(connection, warehouse_id, changed.facts, author, changed.earlier)
        record_change(connection, warehouse_id, "facts_changed")
        return _checked(load_facts(connection, warehouse_id))


def _refuse_impossible(holds: Holds, now: datetime) -> None:
    if holds.correct and (holds.since or holds.until):
        raise InputError(
            Message(
                "dates_or_correction",
                "give either the dates between which the facts hold, or that they are a correction",
            )
        )
    if any(moment and moment > now for moment in (holds.since, holds.until)):
        raise InputError(Message("facts_in_future", "facts cannot be dated in the future").at(Key("since")))
    if holds.since and holds.until and holds.until <= holds.since:
        raise InputError(END_BEFORE_START.at(Key("until")))


def _since(of_lots: LotFacts, name: str, value: FactValue, holds: Holds, now: datetime) -> datetime | None:
    known, loading = of_lots.history, of_lots.lots[-1].loading
    if holds.since or holds.until:
        return holds.since if holds.since and holds.since > BEGINNING else None
    if holds.correct and known.was_ever_set(name):
        return known.holds_since(name)
    if name not in OF_THE_LOT:
        return now if known.was_ever_set(name) else None
    if value == getattr(known.facts, name):  # said again, it is confirmed for this lot
        return loading.start if loading and of_lots.is_left_over(name, now) else now
    return of_lots.new_value_since(name, now)


def _checked(recorded: RecordedFacts) -> CheckedFacts:
    return CheckedFacts(**dict(recorded), doubts=fact_doubts(recorded.facts))
