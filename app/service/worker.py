"""The worker process: the scheduler and its jobs. Each job does what is missing, so a missed run needs no care."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler

from app.errors import ConflictError, TooFewReadingsError, UnavailableError
from app.service.advising import update_advice
from app.service.depot import Depot
from app.service.failures import explain, for_each
from app.service.forecasting import daily_cutoff, update_forecast
from app.service.learning import adapt_forecaster
from app.service.model_choice import due_to_learn
from app.service.networks import Networks
from app.service.processes import run_in_child
from app.service.pull import pull_sources
from app.service.weather import accept_weather
from app.sources.open_meteo import fetch_weather
from app.store.jobs import Job, finish_run, mark_interrupted, requested_jobs, start_run
from app.store.notes import write_note
from app.store.warehouses import input_revisions

TICK_S = 2
RETRY_S = 60
PULL_PATIENCE_S = 60
WEATHER_EVERY_S = 3 * 3600
LEARN_EVERY_S = 6 * 3600
FIRST_LEARNING_AFTER = timedelta(minutes=10)

logger = logging.getLogger(__name__)


class Worker:
    def __init__(self, depot: Depot) -> None:
        self._depot, self._networks = depot, Networks(depot)
        self._done: dict[str, tuple[int, datetime]] = {}  # by warehouse: the input revision and hour last worked on
        self._retry_at: dict[str, float] = {}
        self._pulled = threading.Event()
        # The networks have one thread, since Numba's kernels must not be entered from two.
        executors = {"default": ThreadPoolExecutor(4), "networks": ThreadPoolExecutor(1)}
        defaults = {"coalesce": True, "max_instances": 1, "misfire_grace_time": None}
        self.scheduler = BackgroundScheduler(executors=executors, job_defaults=defaults, timezone=UTC)

    def start(self) -> None:
        settings, now = self._depot.settings, datetime.now(UTC)
        with self._depot.store.write() as connection:
            mark_interrupted(connection)
            write_note(
                connection, "device", {"device": str(self._networks.device), "scan": self._networks.scan_backend}
            )
        logger.info("The networks run on %s, with the %s scan", self._networks.device, self._networks.scan_backend)
        every = {"trigger": "interval", "next_run_time": now}
        self.scheduler.add_job(self.catch_up, **every, seconds=TICK_S, executor="networks")
        self.scheduler.add_job(self.take_requests, **every, seconds=TICK_S)
        self.scheduler.add_job(self.pull, **every, seconds=settings.pull_interval_s, id="pull")
        self.scheduler.add_job(self.weather, **every, seconds=WEATHER_EVERY_S, id="weather")
        self.scheduler.add_job(
            self.learn, "interval", next_run_time=now + FIRST_LEARNING_AFTER, seconds=LEARN_EVERY_S, id="learn"
        )
        self.scheduler.start()

    def catch_up(self, now: datetime | None = None) -> None:
        """Forecasts and advises each warehouse once an hour, and whenever its readings, facts or log change."""
        if self._depot.settings.sources:
            self._pulled.wait(PULL_PATIENCE_S)  # half-pulled readings would look stale
        now, depot, networks = now or datetime.now(UTC), self._depot, self._networks
        hour = now.astimezone(depot.zone).replace(minute=0, second=0, microsecond=0).astimezone(UTC)
        with depot.store.read() as connection:
            revisions, requested = input_revisions(connection), requested_jobs(connection) & {"forecast", "advise"}
        due = [
            each
            for each, revision in revisions.items()
            if requested
            or self._done.get(each) != (revision, hour)
            or self._retry_at.get(each, 1e18) < time.monotonic()
        ]
        if not due and not requested:
            return
        cutoff = now if "forecast" in requested else daily_cutoff(depot, now)
        failed = record(
            depot, "forecast", lambda: for_each(due, lambda each: update_forecast(depot, networks, each, cutoff))
        )
        failed |= record(depot, "advise", lambda: for_each(due, lambda each: update_advice(depot, networks, each, now)))
        for each in due:
            self._done[each] = revisions[each], hour
            self._retry_at[each] = time.monotonic() + RETRY_S if each in failed else 1e18

    def take_requests(self) -> None:
        with self._depot.store.read() as connection:
            for job in requested_jobs(connection) & {"pull", "weather", "learn"}:
                self.scheduler.modify_job(job, next_run_time=datetime.now(UTC))

    def pull(self) -> None:
        self._pulled.clear()
        try:
            self._record_if(bool(self._depot.settings.sources), "pull", lambda: pull_sources(self._depot))
        finally:
            self._pulled.set()

    def weather(self) -> None:
        def fetch() -> dict[str, str]:
            if open_meteo:
                accept_weather(self._depot, fetch_weather(open_meteo))
            return {}

        open_meteo = self._depot.settings.open_meteo
        self._record_if(open_meteo is not None, "weather", fetch)

    def learn(self) -> None:
        due = due_to_learn(self._depot, datetime.now(UTC)) if self._depot.settings.learn_on_site else []
        self._record_if(bool(due), "learn", lambda: run_in_child(_learn, self._depot.settings, due) if due else {})

    def _record_if(self, has_work: bool, job: Job, work: Callable[[], dict[str, str]]) -> None:
        """Without work the history gets no entry, unless someone asked and waits for one."""
        with self._depot.store.read() as connection:
            requested = job in requested_jobs(connection)
        if has_work or requested:
            record(self._depot, job, work)


def record(depot: Depot, job: Job, work: Callable[[], dict[str, str]]) -> dict[str, str]:
    """Runs a job and enters it in the history, with its failures."""
    with depot.store.write() as connection:
        start_run(connection, job)
    try:
        failures = work()
    except UnavailableError:
        raise
    except Exception as error:
        failures = {job: explain(error, f"the job {job}")}
    with depot.store.write() as connection:
        finish_run(connection, job, failures)
    return failures


def _learn(depot: Depot, warehouse_ids: list[str]) -> dict[str, str]:
    def learn(warehouse_id: str) -> None:
        with suppress(TooFewReadingsError):
            adapt_forecaster(depot, networks, warehouse_id, datetime.now(UTC))

    networks = Networks(depot)
    return for_each(warehouse_ids, learn)


def work(depot: Depot) -> None:
    """Waits until no other worker has the store, and returns only if this one loses it."""
    announced = False
    while True:
        try:
            with depot.store.lock("worker", wait_s=TICK_S) as still_held:
                Worker(depot).start()
                while still_held():
                    time.sleep(TICK_S)
                return
        except ConflictError as error:
            if not announced:
                logger.info("Standing by: %s", error)
            announced = True
