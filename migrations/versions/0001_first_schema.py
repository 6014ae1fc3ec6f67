"""The first schema."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from app.store.columns import TABLE_OPTIONS, Packed, Serial, UtcTime

revision = "0001"
down_revision = None


def create(name: str, *parts: Any) -> None:
    op.create_table(name, *parts, if_not_exists=True, **TABLE_OPTIONS)


def upgrade() -> None:
    create(
        "warehouses",
        sa.Column("id", sa.String(64), nullable=False),
        sa.Column("registered_at", UtcTime, nullable=False),
        sa.Column("input_revision", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    create(
        "facts",
        sa.Column("id", Serial, nullable=False),
        sa.Column("warehouse_id", sa.String(64), sa.ForeignKey("warehouses.id"), nullable=False),
        sa.Column("facts", sa.JSON, nullable=False),
        sa.Column("recorded_by", sa.String(128), nullable=False),
        sa.Column("recorded_at", UtcTime, nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("warehouse_id", "id"),
    )
    create(
        "log_entries",
        sa.Column("id", Serial, nullable=False),
        sa.Column("warehouse_id", sa.String(64), sa.ForeignKey("warehouses.id"), nullable=False),
        sa.Column("start", UtcTime, nullable=False),
        sa.Column("entry", sa.JSON, nullable=False),
        sa.Column("recorded_by", sa.String(128), nullable=False),
        sa.Column("recorded_at", UtcTime, nullable=False),
        sa.Column("source_key", sa.String(255)),
        sa.Column("corrects_id", Serial),
        sa.Column("withdrawn_by", sa.String(128)),
        sa.Column("withdrawn_at", UtcTime),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("warehouse_id", "source_key", "id"),
        sa.UniqueConstraint("warehouse_id", "start", "id"),
    )
    create(
        "scans",
        sa.Column("warehouse_id", sa.String(64), sa.ForeignKey("warehouses.id"), nullable=False),
        sa.Column("time", UtcTime, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("rows", sa.Integer, nullable=False),
        sa.Column("columns", sa.Integer, nullable=False),
        sa.Column("layers", sa.Integer, nullable=False),
        sa.Column("temperatures", Packed, nullable=False),
        sa.Column("marked_faulty", Packed),
        sa.Column("received_at", UtcTime, nullable=False),
        sa.PrimaryKeyConstraint("warehouse_id", "time", "revision"),
    )
    create(
        "air_readings",
        sa.Column("warehouse_id", sa.String(64), sa.ForeignKey("warehouses.id"), nullable=False),
        sa.Column("time", UtcTime, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("inside_c", sa.Double),
        sa.Column("inside_rh_pct", sa.Double),
        sa.Column("outside_c", sa.Double),
        sa.Column("outside_rh_pct", sa.Double),
        sa.Column("precipitation_mm", sa.Double),
        sa.Column("received_at", UtcTime, nullable=False),
        sa.PrimaryKeyConstraint("warehouse_id", "time", "revision"),
    )
    create(
        "weather_forecast",
        sa.Column("time", UtcTime, nullable=False),
        sa.Column("outside_c", sa.Double, nullable=False),
        sa.Column("outside_rh_pct", sa.Double, nullable=False),
        sa.Column("precipitation_mm", sa.Double),
        sa.Column("received_at", UtcTime, nullable=False),
        sa.PrimaryKeyConstraint("time"),
    )
    create(
        "forecasts",
        sa.Column("id", Serial, nullable=False),
        sa.Column("warehouse_id", sa.String(64), sa.ForeignKey("warehouses.id"), nullable=False),
        sa.Column("replay", sa.Boolean, nullable=False),
        sa.Column("origin", sa.Date, nullable=False),
        sa.Column("issued_at", UtcTime, nullable=False),
        sa.Column("model", sa.String(64), nullable=False),
        sa.Column("fingerprint", sa.String(64), nullable=False),
        sa.Column("arrays", Packed, nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("warehouse_id", "replay", "origin", "id"),
    )
    create(
        "trigger_events",
        sa.Column("id", Serial, nullable=False),
        sa.Column("forecast_id", Serial, sa.ForeignKey("forecasts.id", ondelete="CASCADE"), nullable=False),
        sa.Column("block_x", sa.Integer, nullable=False),
        sa.Column("block_y", sa.Integer, nullable=False),
        sa.Column("block_z", sa.Integer, nullable=False),
        sa.Column("first_day", sa.Date, nullable=False),
        sa.Column("last_day", sa.Date, nullable=False),
        sa.Column("peak_vdi", sa.Double, nullable=False),
        sa.Column("priority", sa.String(32), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("forecast_id", "id"),
    )
    create(
        "advice",
        sa.Column("id", Serial, nullable=False),
        sa.Column("warehouse_id", sa.String(64), sa.ForeignKey("warehouses.id"), nullable=False),
        sa.Column("replay", sa.Boolean, nullable=False),
        sa.Column("time", UtcTime, nullable=False),
        sa.Column("action", sa.String(32), nullable=False),
        sa.Column("mode", sa.String(32), nullable=False),
        sa.Column("forecast_id", Serial),
        sa.Column("summary", sa.JSON, nullable=False),
        sa.Column("details", sa.JSON),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("warehouse_id", "replay", "id"),
    )
    create(
        "alerts",
        sa.Column("id", Serial, nullable=False),
        sa.Column("warehouse_id", sa.String(64), sa.ForeignKey("warehouses.id"), nullable=False),
        sa.Column("replay", sa.Boolean, nullable=False),
        sa.Column("finding", sa.JSON, nullable=False),
        sa.Column("opened_at", UtcTime, nullable=False),
        sa.Column("changed_at", UtcTime, nullable=False),
        sa.Column("closed_at", UtcTime),
        sa.Column("acknowledged_by", sa.String(128)),
        sa.Column("acknowledged_at", UtcTime),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("warehouse_id", "replay", "closed_at", "id"),
    )
    create(
        "accuracy",
        sa.Column("warehouse_id", sa.String(64), sa.ForeignKey("warehouses.id"), nullable=False),
        sa.Column("settled_until", sa.Date, nullable=False),
        sa.Column("settled", Packed, nullable=False),
        sa.Column("running", Packed, nullable=False),
        sa.PrimaryKeyConstraint("warehouse_id"),
    )
    create(
        "model_versions",
        sa.Column("id", Serial, nullable=False),
        sa.Column("network", sa.String(32), nullable=False),
        sa.Column("warehouse_id", sa.String(64), sa.ForeignKey("warehouses.id")),
        sa.Column("name", sa.String(64), nullable=False),
        sa.Column("file_name", sa.String(255)),
        sa.Column("preset", sa.String(32), nullable=False),
        sa.Column("active", sa.Boolean, nullable=False),
        sa.Column("learned_until", sa.Date, nullable=False),
        sa.Column("scores", sa.JSON, nullable=False),
        sa.Column("created_at", UtcTime, nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("warehouse_id", "network", "id"),
    )
    create(
        "api_keys",
        sa.Column("id", Serial, nullable=False),
        sa.Column("name", sa.String(64), nullable=False),
        sa.Column("sha256", sa.String(64), nullable=False),
        sa.Column("role", sa.String(32), nullable=False),
        sa.Column("created_at", UtcTime, nullable=False),
        sa.Column("revoked_at", UtcTime),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("name"),
        sa.UniqueConstraint("sha256"),
    )
    create(
        "job_runs",
        sa.Column("id", Serial, nullable=False),
        sa.Column("job", sa.String(32), nullable=False),
        sa.Column("state", sa.String(32), nullable=False),
        sa.Column("requested_by", sa.String(128)),
        sa.Column("started_at", UtcTime),
        sa.Column("finished_at", UtcTime),
        sa.Column("failures", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("job", "state", "id"),
    )
    create(
        "changes",
        sa.Column("id", Serial, nullable=False),
        sa.Column("uuid", sa.String(32), nullable=False),
        sa.Column("time", UtcTime, nullable=False),
        sa.Column("warehouse_id", sa.String(64), sa.ForeignKey("warehouses.id"), nullable=False),
        sa.Column("kind", sa.String(32), nullable=False),
        sa.Column("detail", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("warehouse_id", "id"),
    )
    create(
        "audit_log",
        sa.Column("id", Serial, nullable=False),
        sa.Column("time", UtcTime, nullable=False),
        sa.Column("author", sa.String(128), nullable=False),
        sa.Column("action", sa.String(1000), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    create(
        "notes",
        sa.Column("name", sa.String(255), nullable=False),
        sa.Column("value", sa.JSON, nullable=False),
        sa.Column("written_at", UtcTime, nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
