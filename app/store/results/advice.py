"""Advice as it was given: a short summary for lists and history, and the details."""

from datetime import date, datetime
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import BaseModel, Field

from app.advice.advice import GAS_WARNING, VALID_UNTIL, Action, Advice
from app.advice.depot_plan.equipment_power import Load
from app.advice.plan.fan_plan import FanPlan
from app.advice.plan.wish import Wish
from app.advice.reasons import Reason
from app.advice.storage_life import Life
from app.advice.summer.reports import EquipmentAdvice, setpoints
from app.grain.log import Mode
from app.store import tables
from app.store.pages import as_dicts, page_of
from app.store.results.changes import ChangeDetail, last_action_change, record_change
from app.store.tables import advice

_NEWEST_FIRST = advice.c.warehouse_id.desc(), advice.c.replay.desc(), advice.c.id.desc()  # or MySQL sorts them all
_OWN = advice.select().filter_by(warehouse_id=sa.bindparam("id"), replay=sa.bindparam("replay"))
_LAST = _OWN.order_by(*_NEWEST_FIRST).limit(1)
_LAST_GIST = _LAST.with_only_columns(advice.c.id, advice.c.time, advice.c.action, advice.c.mode)
_LIVE_IDS = sa.select(advice.c.id).filter_by(warehouse_id=tables.warehouses.c.id, replay=False)
_NEWEST_ID = _LIVE_IDS.order_by(*_NEWEST_FIRST).limit(1).scalar_subquery()  # of each row of the warehouses


class ForecastStatus(BaseModel):
    state: Literal["fresh", "stale", "too_few_readings", "empty", "missing"]
    origin: date | None = Field(description="Of the newest forecast, if there is one")
    reason: Reason | None = Field(description="Why it is not fresh")


class Summary(BaseModel):
    """Temperatures are those of the buried sensors in the last usable scan."""

    time: datetime
    action: Action
    mode: Mode | Literal["none"]
    why: Reason
    valid_until: datetime | None = Field(None, description=VALID_UNTIL)
    gas_warning: Reason | None = Field(None, description=GAS_WARNING)
    mean_c: float | None
    hottest_c: float | None
    trend_c_per_week: float | None = Field(description="Of the mean, over the last seven days of readings")
    last_scan: datetime | None
    last_air: datetime | None
    grid: tuple[int, int, int] | None = Field(description="Rows, columns and layers")
    good_share: float | None = Field(description="Of the last week's values, the share that passed quality control")
    forecast: ForecastStatus
    equipment: list[EquipmentAdvice] = Field([], description="As in the advice, each with its first reason")
    life: Life | None = Field(None, description="The storage life of the whole pile")


class Claim(BaseModel):
    """What a warehouse asks of the depot's power and portable fans."""

    wish: Wish | None = None  # kept only in a depot with caps
    run_logged: bool = False  # of the pile's fans, and under way
    slow_fans_logged: bool = False
    loads: list[Load] = []


class Details(BaseModel):
    advice: Advice
    fan_plan: FanPlan
    claim: Claim = Claim()


class ReportHead(BaseModel):
    """As much of a report as a list needs, and what tells whether it still stands."""

    warehouse_id: str
    summary: Summary
    basis: str | None = None  # a digest of what it was worked out from
    recheck_at: datetime | None = None  # when time alone changes that


class ReportedPlan(ReportHead):
    """As much of a report as the depot's plan needs."""

    fan_plan: FanPlan
    claim: Claim


class Report(ReportHead):
    """One run's result for one warehouse."""

    replay: bool
    forecast_id: int | None
    details: Details


def save_report(connection: sa.Connection, report: Report) -> None:
    """Within one hour, advice that only confirms the last takes its place; so does each replay."""
    new, last = (
        report.summary,
        connection.execute(_LAST_GIST, {"id": report.warehouse_id, "replay": report.replay}).first(),
    )
    changed = last is None or (last.action, last.mode) != (new.action, new.mode)
    if last and (report.replay or (not changed and last.time.timestamp() // 3600 == new.time.timestamp() // 3600)):
        connection.execute(advice.delete().filter_by(id=last.id))
    row = report.model_dump(mode="json", round_trip=True) | {"time": new.time, "action": new.action, "mode": new.mode}
    connection.execute(advice.insert(), row | {"recheck_at": report.recheck_at})
    if not report.replay and (changed or last_action_change(connection, report.warehouse_id)):  # or it was thinned out
        announce_action(connection, report.warehouse_id, new)


def announce_action(connection: sa.Connection, warehouse_id: str, summary: Summary) -> None:
    """Enters it among the changes, unless it is what they last said. The caller has locked the warehouse."""

    def gist(said: Summary | ChangeDetail) -> tuple[object, ...]:
        return said.action, said.mode, said.mode != "none" and said.gas_warning is not None, setpoints(said.equipment)

    last = last_action_change(connection, warehouse_id)
    if last is None or gist(last.detail) != gist(summary):
        detail = {name: getattr(summary, name) for name in ("action", "mode", "why", "valid_until", "gas_warning")}
        record_change(connection, warehouse_id, "action_changed", **detail, equipment=summary.equipment or None)


def last_report(connection: sa.Connection, warehouse_id: str, *, replay: bool | None = False) -> Report | None:
    """With `replay` None, the later of the last live run and the last replay."""
    kinds = (False, True) if replay is None else (replay,)
    rows = (connection.execute(_LAST, {"id": warehouse_id, "replay": kind}).first() for kind in kinds)
    row = max(filter(None, rows), key=lambda row: row.id, default=None)
    return None if row is None else Report.model_validate(row, from_attributes=True)


def advice_before(connection: sa.Connection, warehouse_id: str, moment: datetime) -> Advice | None:
    """The last live one before that moment, if it is still kept in full."""
    query = sa.select(advice.c.details).filter_by(warehouse_id=warehouse_id, replay=False).where(advice.c.time < moment)
    details = connection.scalar(query.order_by(*_NEWEST_FIRST).limit(1))
    return Details.model_validate(details).advice if details else None


def last_summary(connection: sa.Connection, warehouse_id: str, until: datetime | None = None) -> Summary | None:
    """Of the live advice."""
    query = sa.select(advice.c.summary).filter_by(warehouse_id=warehouse_id, replay=False)
    query = query.where(advice.c.time <= until) if until else query
    stored = connection.scalar(query.order_by(*_NEWEST_FIRST).limit(1))
    return None if stored is None else Summary.model_validate(stored)


def last_heads(connection: sa.Connection) -> dict[str, ReportHead]:
    """Of the live report of every warehouse that has any."""
    rows = _of_last_reports(connection, *(advice.c[name] for name in ReportHead.model_fields))
    return {row["warehouse_id"]: ReportHead.model_validate(row) for row in as_dicts(rows)}


def last_plans(connection: sa.Connection) -> dict[str, ReportedPlan]:
    """Of the same reports."""
    head = (advice.c[name] for name in ReportHead.model_fields)
    rows = _of_last_reports(connection, *head, *(advice.c.details[name].label(name) for name in ("fan_plan", "claim")))
    return {row["warehouse_id"]: ReportedPlan(**row | {"claim": row["claim"] or Claim()}) for row in as_dicts(rows)}


def last_claims(connection: sa.Connection) -> dict[str, tuple[Summary, Claim]]:
    """Of the same reports, each with its summary."""
    rows = _of_last_reports(
        connection, advice.c.warehouse_id, advice.c.summary, advice.c.details["claim"].label("claim")
    )
    return {row.warehouse_id: (Summary.model_validate(row.summary), Claim(**row.claim or {})) for row in rows}


def _of_last_reports(connection: sa.Connection, *columns: sa.ColumnElement[Any]) -> sa.CursorResult[Any]:
    ids = connection.scalars(sa.select(_NEWEST_ID).select_from(tables.warehouses)).all()
    return connection.execute(sa.select(*columns).where(advice.c.id.in_(ids)))


def list_summaries(connection: sa.Connection, warehouse_id: str, offset: int, limit: int) -> tuple[list[Summary], int]:
    """Newest first, and how many there are."""
    query = sa.select(advice.c.summary).filter_by(warehouse_id=warehouse_id, replay=False)
    rows, total = page_of(connection, query.order_by(*_NEWEST_FIRST), offset, limit)
    return [Summary.model_validate(row["summary"]) for row in rows], total
