"""The worker process: the scheduler and its jobs. Each job does what is missing, so a missed run needs no care."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler

from app.errors import GranairError, UnavailableError
from app.service.depot import Depot
from app.service.intake.long_imports import clear_abandoned_import
from app.service.intake.pull import pull_sources
from app.service.intake.weather import accept_weather
from app.service.jobs.backup import backup_is_due, write_scheduled_backup
from app.service.jobs.catch_up import CatchUp
from app.service.jobs.history import record
from app.service.jobs.removal import thin
from app.service.models.choice import due_to_learn
from app.service.models.learning import adapt_forecasters
from app.service.models.networks import Networks
from app.service.notify.delivery import Notifier
from app.service.standing_advice import announce_withdrawals
from app.service.views.status import WorkerState
from app.service.worker.children import run_in_child
from app.sources.weather.open_meteo import fetch_weather
from app.store.notes import write_note
from app.store.operations.jobs import Job, mark_interrupted, requested_jobs

TICK_S = 2
WATCH_S = 0.5
HEARTBEAT_S = 10
WITHDRAW_EVERY_S = 10  # while the networks are busy or stalled; otherwise the catch-up is first
HOUR_S = 3600
FIRST_PULL_PATIENCE_S = 5
STALL_S = 15 * 60
CLOCK_STEP_S = 30
SETTLING_S = 600  # after a start, advice comes first

logger = logging.getLogger(__name__)


class Worker:
    def __init__(self, depot: Depot) -> None:
        self._depot, self._networks = depot, Networks(depot)
        self._catch_up = CatchUp(depot, self._networks)
        self._started_at, self._clock_s = datetime.now(UTC), time.time() - time.monotonic()
        self._may_advise = threading.Event()
        self._store_error = ""
        # The networks have one thread, since Numba's kernels must not be entered from two.
        executors = {
            "default": ThreadPoolExecutor(10 + len(depot.settings.webhooks)),
            "networks": ThreadPoolExecutor(1),
        }
        defaults = {"coalesce": True, "max_instances": 1, "misfire_grace_time": None}
        self._scheduler = BackgroundScheduler(executors=executors, job_defaults=defaults, timezone=UTC)

    def run(self, has_lock: Callable[[], bool]) -> None:
        """Raises when this process is better replaced by a new one."""
        settings = self._depot.settings
        logger.info("The networks run on %s, with the %s scan", self._networks.device, self._networks.scan_backend)
        with suppress(UnavailableError), self._depot.store.write() as connection:
            mark_interrupted(connection)
        for name in settings.webhooks:
            self._every(TICK_S, f"notify {name}", Notifier(self._depot, name).deliver)
        self._every(HEARTBEAT_S, "heartbeat", self._heartbeat)
        self._every(TICK_S, "requests", self._take_requests)
        self._every(TICK_S, "catch up", self._advise, executor="networks")
        withdraw = partial(announce_withdrawals, self._depot, looks={})
        self._every(WITHDRAW_EVERY_S, "withdraw", withdraw, first_s=WITHDRAW_EVERY_S)
        self._every(settings.pull_interval_s, "pull", self._pull)
        self._every(60, "clear imports", partial(clear_abandoned_import, self._depot))
        self._every(3 * HOUR_S, "weather", self._fetch_weather)
        self._every(6 * HOUR_S, "learn", self._learn, first_s=SETTLING_S)
        self._every(HOUR_S, "backup", self._back_up, first_s=SETTLING_S)
        self._every(24 * HOUR_S, "thin", self._thin, first_s=SETTLING_S)
        self._scheduler.start()
        try:
            self._watch(has_lock)
        finally:
            self._scheduler.pause()

    def _watch(self, has_lock: Callable[[], bool]) -> None:
        while has_lock():
            # The scheduler would sleep through a step back, and count every missed tick of a step forward.
            if abs(time.time() - time.monotonic() - self._clock_s) > CLOCK_STEP_S:
                raise GranairError("the clock was set")
            if time.monotonic() - self._catch_up.progress_at > STALL_S:
                raise GranairError("the networks have stalled")
            if self._networks.device_lost:  # only a new process gets a new CUDA context
                raise GranairError("the device no longer answers")
            time.sleep(WATCH_S)
        raise GranairError("the store's worker lock was lost")

    def _every(
        self, seconds: int, name: str, job: Callable[[], None], first_s: int = 0, executor: str = "default"
    ) -> None:
        def attempt() -> None:
            try:
                job()
            except UnavailableError as error:  # said once, not at every tick
                if str(error) != self._store_error:
                    logger.error("%s: %s", name, error)
                self._store_error = str(error)

        first = datetime.now(UTC) + timedelta(seconds=first_s)
        self._scheduler.add_job(attempt, "interval", seconds=seconds, id=name, next_run_time=first, executor=executor)

    def _heartbeat(self) -> None:
        networks = self._networks
        state = WorkerState(
            started_at=self._started_at,
            seen_at=datetime.now(UTC),
            device=str(networks.device),
            scan_backend=networks.scan_backend,
            device_problem=networks.device_problem,
            models=sorted(networks.shipped_names),
            model_problems=dict(networks.problems),
        )
        with self._depot.store.write() as connection:
            write_note(connection, "worker", state.model_dump(mode="json"))
        self._store_error = ""

    def _take_requests(self) -> None:
        with self._depot.store.read() as connection:
            for job in requested_jobs(connection) - {"forecast", "advise"}:  # the catch-up looks for these itself
                self._run_now(job)

    def _run_now(self, name: str) -> None:
        self._scheduler.modify_job(name, next_run_time=datetime.now(UTC))

    def _advise(self) -> None:
        if self._depot.settings.sources:
            self._may_advise.wait(FIRST_PULL_PATIENCE_S)  # after a start, the readings would look stale until then
            self._may_advise.set()
        if self._catch_up.run(datetime.now(UTC)):
            self._run_now("heartbeat")  # so that the status shows what became of the models and the device

    def _pull(self) -> None:
        try:
            self._run_if(bool(self._depot.settings.sources), "pull", partial(pull_sources, self._depot))
        finally:
            self._may_advise.set()
            self._run_now("catch up")

    def _fetch_weather(self) -> None:
        def fetch() -> None:
            if open_meteo is None:
                raise GranairError("open_meteo is not set")
            accept_weather(self._depot, fetch_weather(open_meteo))

        open_meteo = self._depot.settings.open_meteo
        self._run_if(open_meteo is not None, "weather", fetch)

    def _learn(self) -> None:
        settings = self._depot.settings
        due = due_to_learn(self._depot, datetime.now(UTC)) if settings.learn_on_site else []
        self._run_if(bool(due), "learn", lambda: run_in_child(adapt_forecasters, settings, due) if due else None)

    def _back_up(self) -> None:
        depot, now = self._depot, datetime.now(UTC)
        self._run_if(
            backup_is_due(depot, now), "backup", partial(run_in_child, write_scheduled_backup, depot.settings, now)
        )

    def _thin(self) -> None:
        record(self._depot, "thin", partial(thin, self._depot, datetime.now(UTC)))

    def _run_if(self, has_work: bool, job: Job, work: Callable[[], dict[str, str] | None]) -> None:
        """Without work the history gets no entry, unless someone asked and waits for one."""
        with self._depot.store.read() as connection:
            requested = job in requested_jobs(connection)
        if has_work or requested:
            record(self._depot, job, work)
