"""The worker's process, and the supervisor that keeps one alive."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import wait
from typing import NoReturn

from app.errors import ConflictError, UnavailableError
from app.loading import importing
from app.service.depot import Depot
from app.service.failures import explain
from app.service.settings import Settings
from app.service.worker.children import become_child, child, spawn
from app.service.worker.pulse import BEAT_S, Pulse

MAX_RESTART_DELAY_S = 30
STANDBY_POLL_S = 1

logger = logging.getLogger(__name__)


@contextmanager
def supervised_worker(settings: Settings) -> Iterator[None]:
    """Keeps one worker alive. It is killed outright at the end: each result is one transaction, so none is torn."""
    stopped, stop = spawn.Pipe(duplex=False)

    def run_worker() -> str:
        try:
            pulse = Pulse()
            with child("worker", _work, settings, pulse) as worker:
                while not wait([worker.sentinel, stopped], BEAT_S):
                    if worker.pid and pulse.is_frozen(worker.pid):
                        return "was frozen"
        except OSError as error:  # out of memory or of files
            return f"could not be started ({error})"
        return f"ended with status {worker.exitcode}"

    def supervise() -> None:
        delay_s = 0
        while not stopped.poll(delay_s):
            started, outcome = time.monotonic(), run_worker()
            lasted = time.monotonic() - started > MAX_RESTART_DELAY_S
            delay_s = 1 if lasted else min(2 * delay_s or 1, MAX_RESTART_DELAY_S)
            if not stopped.poll():
                logger.error("The worker %s; restarting it in %d s", outcome, delay_s)

    thread = threading.Thread(target=supervise, name="supervisor", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.send(None)
        thread.join()


def check_device(depot: Depot) -> None:
    """Raises if the device that the settings insist on cannot be used. For `run_in_child`."""
    from app.service.models.networks import Networks

    Networks(depot)


def _work(settings: Settings, pulse: Pulse) -> None:
    """Stands by, without loading the networks, until the store answers and no other worker has it."""
    become_child(settings, 0)
    pulse.start()
    depot, last_cause = None, ""
    while True:
        try:
            depot = depot or Depot.open(settings)
            with depot.store.lock("worker") as has_lock:
                _work_until_replaced(depot, has_lock, pulse)
        except (ConflictError, UnavailableError) as error:
            cause = "another worker has the store" if isinstance(error, ConflictError) else str(error)
            if cause != last_cause:
                logger.warning("Standing by: %s", cause)
            last_cause = cause
            time.sleep(STANDBY_POLL_S)


def _work_until_replaced(depot: Depot, has_lock: Callable[[], bool], pulse: Pulse) -> NoReturn:
    try:
        with pulse.loading(), importing():
            from app.service.worker.scheduler import Worker

            worker = Worker(depot)
        worker.run(has_lock)
    except Exception as error:
        explain(error, "the worker")
    finally:
        os._exit(1)  # with the lock still held, and without waiting for the jobs: another worker may take over
