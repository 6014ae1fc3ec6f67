"""The stored forecasts, and their trigger events."""

from datetime import UTC, date, datetime

from app.advice.demand.index import TriggerEvent
from app.errors import NotFoundError
from app.service.depot import Depot
from app.store.results.advice import last_summary
from app.store.results.forecasts import (
    ForecastLabel,
    IssuedForecast,
    current_forecast,
    forecast_from,
    list_forecasts,
    load_events,
)
from app.wording.messages import Message

__all__ = ["ForecastLabel", "IssuedForecast", "events_of", "find_forecast", "forecasts_page"]


def find_forecast(depot: Depot, warehouse_id: str, origin: date | None) -> IssuedForecast:
    """The one from that origin, or else the current one. An empty house has no current one."""
    with depot.store.read() as connection:
        if origin:
            if issued := forecast_from(connection, warehouse_id, origin):
                return issued
            raise NotFoundError(
                Message(
                    "no_forecast_from",
                    "warehouse {warehouse!r} has no forecast from {origin}",
                    warehouse=warehouse_id,
                    origin=origin,
                )
            )
        issued = current_forecast(connection, warehouse_id, depot.day(datetime.now(UTC)))
        latest = last_summary(connection, warehouse_id)
    if issued and not (latest and latest.forecast.state == "empty"):
        return issued
    cause = latest and latest.forecast.reason
    raise NotFoundError(
        Message(
            "no_current_forecast",
            "warehouse {warehouse!r} has no current forecast.{cause}",
            warehouse=warehouse_id,
            cause=f" {cause.text}" if cause else "",
        )
    )


def events_of(depot: Depot, issued: IssuedForecast) -> list[TriggerEvent]:
    with depot.store.read() as connection:
        return load_events(connection, issued.id)


def forecasts_page(depot: Depot, warehouse_id: str, offset: int, limit: int) -> tuple[list[ForecastLabel], int]:
    """Newest origin first, and how many there are."""
    with depot.store.read() as connection:
        return list_forecasts(connection, warehouse_id, offset, limit)
