"""Forecasts and advises each warehouse once an hour, and whenever its readings, facts or log change."""

import math
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from app.service.advising import update_advice
from app.service.depot import Depot
from app.service.forecasting import daily_cutoff, update_forecast
from app.service.job_history import record
from app.service.networks import Networks
from app.store.jobs import Job, requested_jobs
from app.store.warehouses import input_revisions

RETRY_S = 300


class CatchUp:
    def __init__(self, depot: Depot, networks: Networks) -> None:
        self._depot, self._networks = depot, networks
        self._done: dict[str, tuple[int, datetime]] = {}  # by warehouse: the input revision and hour last worked on
        self._retry_at: dict[str, float] = {}
        self.progress_at = time.monotonic()

    def run(self, now: datetime) -> None:
        depot, networks, self.progress_at = self._depot, self._networks, time.monotonic()
        hour = now.astimezone(depot.zone).replace(minute=0, second=0, microsecond=0).astimezone(UTC)
        with depot.store.read() as connection:
            revisions, requested = input_revisions(connection), requested_jobs(connection) & {"forecast", "advise"}
        due = [each for each, revision in revisions.items() if requested or self._is_due(each, (revision, hour))]
        if not due and not requested:
            return
        cutoff, started = now if "forecast" in requested else daily_cutoff(depot, now), time.monotonic()
        failed = self._for_each("forecast", due, lambda each: update_forecast(depot, networks, each, cutoff))
        now += timedelta(seconds=int(time.monotonic() - started))  # forecasts for a large depot take minutes
        failed |= self._for_each("advise", due, lambda each: update_advice(depot, networks, each, now))
        for each in due:
            self._done[each] = revisions[each], hour
            self._retry_at[each] = time.monotonic() + RETRY_S if each in failed else math.inf

    def _is_due(self, warehouse_id: str, inputs: tuple[int, datetime]) -> bool:
        return self._done.get(warehouse_id) != inputs or self._retry_at[warehouse_id] < time.monotonic()

    def _for_each(self, job: Job, warehouse_ids: list[str], work: Callable[[str], object]) -> dict[str, str]:
        def step(warehouse_id: str) -> None:
            self.progress_at = time.monotonic()
            work(warehouse_id)

        return record(self._depot, job, lambda: self._networks.for_each(warehouse_ids, step))
