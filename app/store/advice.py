"""Advice as it was given: a short summary for lists and history, and the details."""

from datetime import date, datetime
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import BaseModel, Field

from app.advice.advice import Action, Advice
from app.advice.facts import Mode
from app.advice.fan_plan import FanPlan
from app.advice.reasons import Reason
from app.store import tables
from app.store.changes import record_change
from app.store.pages import page_of
from app.store.tables import advice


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
    mean_c: float | None
    hottest_c: float | None
    trend_c_per_week: float | None = Field(description="Of the mean, over the last seven days of readings")
    last_scan: datetime | None
    last_air: datetime | None
    grid: tuple[int, int, int] | None = Field(description="Rows, columns and layers")
    good_share: float | None = Field(description="Of the last week's values, the share that passed quality control")
    forecast: ForecastStatus


class Details(BaseModel):
    advice: Advice
    fan_plan: FanPlan


class Report(BaseModel):
    """One run's result for one warehouse."""

    warehouse_id: str
    replay: bool
    forecast_id: int | None
    summary: Summary
    details: Details


def save_report(connection: sa.Connection, report: Report) -> None:
    """Within one hour, advice that only confirms the last takes its place; so does each replay."""
    new, last = report.summary, last_report(connection, report.warehouse_id, replay=report.replay)
    if last and (report.replay or _gist(last.summary) == _gist(new)):
        own = sa.select(sa.func.max(advice.c.id)).filter_by(warehouse_id=report.warehouse_id, replay=report.replay)
        connection.execute(advice.delete().filter_by(id=connection.scalar(own)))
    row = report.model_dump(mode="json", round_trip=True) | {"time": new.time, "action": new.action, "mode": new.mode}
    connection.execute(advice.insert(), row)
    if not report.replay and (last is None or (last.summary.action, last.summary.mode) != (new.action, new.mode)):
        record_change(connection, report.warehouse_id, "action_changed", action=new.action, mode=new.mode, why=new.why)


def last_report(connection: sa.Connection, warehouse_id: str, *, replay: bool | None = False) -> Report | None:
    """With `replay` None, the later of the last live run and the last replay."""
    query = advice.select().filter_by(warehouse_id=warehouse_id).order_by(advice.c.id.desc()).limit(1)
    row = connection.execute(query if replay is None else query.filter_by(replay=replay)).first()
    return None if row is None else Report.model_validate(row, from_attributes=True)


def last_summaries(connection: sa.Connection, only: str | None = None) -> dict[str, Summary]:
    """The live one of every warehouse that has any."""
    own = advice.alias()
    newest = sa.select(own.c.id).filter_by(warehouse_id=tables.warehouses.c.id, replay=False).order_by(own.c.id.desc())
    each = sa.select(newest.limit(1).scalar_subquery()).select_from(tables.warehouses)
    ids = list(connection.scalars(each if only is None else each.where(tables.warehouses.c.id == only)))
    rows = connection.execute(sa.select(advice.c.warehouse_id, advice.c.summary).where(advice.c.id.in_(ids)))
    return {row.warehouse_id: Summary.model_validate(row.summary) for row in rows}


def list_summaries(connection: sa.Connection, warehouse_id: str, offset: int, limit: int) -> tuple[list[Summary], int]:
    """Newest first, and how many there are."""
    query = sa.select(advice.c.summary).filter_by(warehouse_id=warehouse_id, replay=False)
    rows, total = page_of(connection, query.order_by(advice.c.id.desc()), offset, limit)
    return [Summary.model_validate(row["summary"]) for row in rows], total


def _gist(summary: Summary) -> tuple[Any, ...]:
    return summary.time.timestamp() // 3600, summary.action, summary.mode
