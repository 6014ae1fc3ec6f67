"""The worker and its training child. Both are spawned, since a fork after a parallel Numba kernel kills the child."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import wait
from typing import Any, TypeVar

from app.service.depot import Depot
from app.service.failures import explain
from app.service.logs import set_up_logging
from app.service.settings import Settings

MAX_RESTART_DELAY_S = 30
LOWEST_PRIORITY = 19

Result = TypeVar("Result")
logger = logging.getLogger(__name__)
_spawn = multiprocessing.get_context("spawn")


@contextmanager
def supervised_worker(settings: Settings) -> Iterator[None]:
    """Keeps one worker alive. It is killed outright at the end: each result is one transaction, so none is torn."""
    stopped, stop = _spawn.Pipe(duplex=False)

    def supervise() -> None:
        delay_s = 1
        while True:
            worker, started = _spawn.Process(target=_work, args=(settings,), name="worker"), time.monotonic()
            worker.start()
            stopping = stopped in wait([worker.sentinel, stopped])
            worker.kill()
            worker.join()
            if stopping:
                return
            delay_s = 1 if time.monotonic() - started > MAX_RESTART_DELAY_S else min(2 * delay_s, MAX_RESTART_DELAY_S)
            logger.error("The worker ended with status %s; restarting it in %d s", worker.exitcode, delay_s)
            if stopped.poll(delay_s):
                return

    thread = threading.Thread(target=supervise, name="supervisor", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.send(None)
        thread.join()


def run_in_child(work: Callable[..., Result], settings: Settings, *arguments: Any) -> Result:
    """Calls `work(depot, *arguments)` at low priority, in a process that takes its memory away with it."""
    with ProcessPoolExecutor(1, _spawn, initializer=_become_child, initargs=(settings, LOWEST_PRIORITY)) as pool:
        return pool.submit(_with_depot, work, settings, *arguments).result()


def _with_depot(work: Callable[..., Result], settings: Settings, *arguments: Any) -> Result:
    return work(Depot.open(settings), *arguments)


def check_device(depot: Depot) -> None:
    """Raises if the device that the settings insist on cannot be used. For `run_in_child`."""
    from app.service.networks import Networks

    Networks(depot)


def _work(settings: Settings) -> None:
    def end(error: Exception) -> None:
        explain(error, "the worker")
        os._exit(1)  # without waiting for the jobs, since another worker may be about to take over

    _become_child(settings, 0)
    try:
        depot = Depot.open(settings)  # first, since it tells Numba where to cache
        from app.service.worker import work

        work(depot, end)
    except Exception as error:
        end(error)


def _become_child(settings: Settings, niceness: int) -> None:
    """A child ends with its parent, however that dies."""

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    set_up_logging(settings)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(niceness)
