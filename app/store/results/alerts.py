"""Alerts: one row a cause, from when it is first found until it is found no more."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, Literal, get_args

import sqlalchemy as sa
from pydantic import BaseModel

from app.advice.alerts.findings import Finding, Severity
from app.advice.reasons import Reason
from app.errors import NotFoundError
from app.store.pages import as_dicts, page_of
from app.store.results.changes import ChangeKind, record_change
from app.store.tables import alerts
from app.store.warehouses import input_revision
from app.wording.messages import Message

AlertState = Literal["open", "closed", "all"]
_OPEN = alerts.select().filter_by(warehouse_id=sa.bindparam("id"), replay=sa.bindparam("replay"), closed_at=None)
_OPEN = _OPEN.order_by(alerts.c.id.desc())


class Alert(BaseModel):
    id: int
    warehouse_id: str
    finding: Finding
    opened_at: datetime
    changed_at: datetime
    closed_at: datetime | None
    acknowledged_by: str | None
    acknowledged_at: datetime | None


def list_alerts(
    connection: sa.Connection,
    warehouse_id: str | None,
    state: AlertState,
    offset: int = 0,
    limit: int | None = None,
    *,
    replay: bool = False,
) -> tuple[list[Alert], int]:
    """Of one warehouse or of all, newest first, and how many there are."""
    query = alerts.select().filter_by(replay=replay).order_by(alerts.c.id.desc())
    if warehouse_id is not None:
        query = query.filter_by(warehouse_id=warehouse_id)
    if state != "all":
        query = query.where(alerts.c.closed_at.is_(None) if state == "open" else alerts.c.closed_at.is_not(None))
    rows, total = page_of(connection, query, offset, limit)
    return [Alert.model_validate(row) for row in rows], total


def open_alerts(connection: sa.Connection, warehouse_id: str, *, replay: bool = False) -> list[Alert]:
    """Newest first."""
    return list(map(Alert.model_validate, as_dicts(connection.execute(_OPEN, {"id": warehouse_id, "replay": replay}))))


def findings_open_before(connection: sa.Connection, warehouse_id: str, moment: datetime) -> list[Finding]:
    """Those of the live alerts that were open just before that moment."""
    still_open = alerts.c.closed_at.is_(None) | (alerts.c.closed_at >= moment)
    query = sa.select(alerts.c.finding).filter_by(warehouse_id=warehouse_id, replay=False)
    return list(map(Finding.model_validate, connection.scalars(query.where(alerts.c.opened_at < moment, still_open))))


def open_severities(connection: sa.Connection) -> list[tuple[str, Severity, bool]]:
    """Of each open alert: its warehouse, its severity, and whether it is still to be acknowledged."""
    columns = alerts.c.warehouse_id, alerts.c.finding["severity"].as_string(), alerts.c.acknowledged_at.is_(None)
    rows = connection.execute(sa.select(*columns).filter_by(replay=False, closed_at=None))
    return [(warehouse_id, severity, unseen) for warehouse_id, severity, unseen in rows]


def reconcile_alerts(
    connection: sa.Connection,
    warehouse_id: str,
    findings: Sequence[Finding],
    now: datetime,
    *,
    replay: bool,
    gas_warning: Reason | None = None,
) -> None:
    """Opens, updates and closes alerts so that the open ones are `findings`. One that worsens must be seen again."""
    still_open = {alert.finding.key: alert for alert in open_alerts(connection, warehouse_id, replay=replay)}

    def announce(kind: ChangeKind, alert_id: int, finding: Finding) -> None:
        if not replay:
            record_change(connection, warehouse_id, kind, alert_id=alert_id, finding=finding, gas_warning=gas_warning)

    for finding in findings:
        row: dict[str, Any] = {"finding": finding.model_dump(mode="json", round_trip=True), "changed_at": now}
        alert = still_open.pop(finding.key, None)
        if alert is None:
            insert = alerts.insert().values(**row, warehouse_id=warehouse_id, replay=replay, opened_at=now)
            announce("alert_opened", connection.execute(insert).lastrowid, finding)
        elif finding != alert.finding:
            if get_args(Severity).index(finding.severity) > get_args(Severity).index(alert.finding.severity):
                row |= {"acknowledged_by": None, "acknowledged_at": None}
                announce("alert_escalated", alert.id, finding)
            connection.execute(alerts.update().filter_by(id=alert.id), row)
    for alert in still_open.values():
        connection.execute(alerts.update().filter_by(id=alert.id), {"closed_at": now, "changed_at": now})
        announce("alert_closed", alert.id, alert.finding)


def forget_replayed_alerts(connection: sa.Connection, warehouse_id: str) -> None:
    connection.execute(alerts.delete().filter_by(warehouse_id=warehouse_id, replay=True))


def acknowledge(connection: sa.Connection, warehouse_id: str, alert_id: int, author: str) -> Alert:
    """The first to acknowledge stays on record."""
    which, now = {"id": alert_id, "warehouse_id": warehouse_id, "replay": False}, datetime.now(UTC)
    seen = {"acknowledged_by": author, "acknowledged_at": now, "changed_at": now}
    input_revision(connection, warehouse_id, lock=True)
    if connection.execute(alerts.update().filter_by(**which, acknowledged_at=None), seen).rowcount:
        record_change(connection, warehouse_id, "alert_acknowledged", alert_id=alert_id)
    row = connection.execute(alerts.select().filter_by(**which)).first()
    if row is None:
        raise NotFoundError(
            Message(
                "no_such_alert", "warehouse {warehouse!r} has no alert {alert}", warehouse=warehouse_id, alert=alert_id
            )
        )
    return Alert.model_validate(row, from_attributes=True)
