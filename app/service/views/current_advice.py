"""Advice as it is shown, the same by the command and the API."""

from collections import defaultdict
from datetime import UTC, datetime
from typing import get_args

from pydantic import BaseModel, Field

from app.advice.advice import Advice
from app.advice.alerts.findings import Severity
from app.advice.plan.fan_plan import FanPlan
from app.errors import NotFoundError
from app.grain.facts import WarehouseFacts
from app.service.depot import Depot
from app.service.standing_advice import is_outdated, standing_report, standing_summaries
from app.store.results.advice import Summary, last_heads, last_report, list_summaries
from app.store.results.alerts import Alert, open_alerts, open_severities
from app.store.warehouses import all_facts, warehouse_ids
from app.wording.messages import Message, Term

__all__ = ["Summary", "WarehouseAdvice", "WarehouseOverview", "advice_history", "overview", "warehouse_advice"]

MOST_URGENT_FIRST = (
    *("inspect", "pause", "finished", "start", "keep_running"),
    *("switch_equipment", "gas"),  # whatever the fans' action is
    *("wait", "keep_closed"),
)


class WarehouseAdvice(Advice):
    warehouse_id: str
    replay: bool
    outdated: bool = Field(description="The hourly job has not renewed it; it then gives no go-ahead")
    summary: Summary
    fan_plan: FanPlan | None = Field(description="Null while the advice is outdated")
    alerts: list[Alert] = Field(description="The open ones")


class WarehouseOverview(BaseModel):
    id: str
    facts: WarehouseFacts
    summary: Summary | None = Field(description="Null until the first run")
    outdated: bool = Field(description="The hourly job has not renewed the summary; it then gives no go-ahead")
    open_alerts: int
    unacknowledged_alerts: int
    gravest_alert: Severity | None


def warehouse_advice(depot: Depot, warehouse_id: str, *, replay: bool = False) -> WarehouseAdvice:
    with depot.store.read() as connection:
        report, now = last_report(connection, warehouse_id, replay=replay), datetime.now(UTC)
        if report is None:
            what = Term("replay" if replay else "run")
            raise NotFoundError(
                Message(
                    "no_run_yet", "warehouse {warehouse!r} has had no {what} yet", warehouse=warehouse_id, what=what
                )
            )
        report = report if replay else standing_report(depot, connection, report, now)
        alerts = open_alerts(connection, warehouse_id, replay=replay)
    outdated = not replay and is_outdated(report.summary, now)
    return WarehouseAdvice(
        **dict(report.details.advice),
        warehouse_id=warehouse_id,
        replay=replay,
        outdated=outdated,
        summary=report.summary,
        fan_plan=None if outdated else report.details.fan_plan,
        alerts=alerts,
    )


def advice_history(depot: Depot, warehouse_id: str, offset: int, limit: int) -> tuple[list[Summary], int]:
    """A page of the advice as it was given, newest first, and how many there are."""
    with depot.store.read() as connection:
        return list_summaries(connection, warehouse_id, offset, limit)


def overview(depot: Depot, *, as_stored: bool = False) -> list[WarehouseOverview]:
    """Every warehouse, most urgent first. `as_stored` is for figures alone, since its go-aheads may be withdrawn."""
    alerts = defaultdict(list)
    with depot.store.read() as connection:
        ids, facts, heads, now = (
            warehouse_ids(connection),
            all_facts(connection),
            last_heads(connection),
            datetime.now(UTC),
        )
        summaries = {each: head.summary for each, head in heads.items()}
        summaries = summaries if as_stored else standing_summaries(depot, connection, heads.values(), now)
        for warehouse_id, severity, unseen in open_severities(connection):
            alerts[warehouse_id].append((severity, unseen))
    rows = [
        WarehouseOverview(
            id=each,
            facts=facts.get(each) or WarehouseFacts(),
            summary=summaries.get(each),
            outdated=each in summaries and is_outdated(summaries[each], now),
            open_alerts=len(alerts[each]),
            unacknowledged_alerts=sum(unseen for _, unseen in alerts[each]),
            gravest_alert=max((severity for severity, _ in alerts[each]), key=get_args(Severity).index, default=None),
        )
        for each in ids
    ]
    return sorted(rows, key=_urgency)


def _rank(summary: Summary | None) -> int:
    if summary is None:
        return len(MOST_URGENT_FIRST)
    states = {
        summary.action,
        "switch_equipment" if any(each.action in ("start", "stop") for each in summary.equipment) else None,
        "gas" if summary.gas_warning else None,
    }
    return next((rank for rank, state in enumerate(MOST_URGENT_FIRST) if state in states), len(MOST_URGENT_FIRST))


def _urgency(row: WarehouseOverview) -> tuple[bool, int, bool, float]:
    hottest_c = row.summary and row.summary.hottest_c
    return row.gravest_alert != "urgent", _rank(row.summary), row.gravest_alert != "warning", -(hottest_c or 0)
