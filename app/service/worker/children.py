"""Child processes. They are spawned, since a fork after a parallel Numba kernel kills the child."""

import ctypes
import mmap
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from multiprocessing.context import SpawnProcess
from pathlib import Path
from typing import Any, TypeVar

from app.errors import GranairError, TooLargeError
from app.service.depot import Depot
from app.service.failures import explain
from app.service.logging_setup import set_up_logging
from app.service.settings import Settings
from app.wording.messages import Message

LOWEST_PRIORITY = 19
MEMORY_POLL_S = 0.01
_PR_SET_PDEATHSIG = 1

Result = TypeVar("Result")
spawn = multiprocessing.get_context("spawn")


class TooMuchMemoryError(TooLargeError):
    """A child was ended because it grew past its limit."""


def run_in_child(
    work: Callable[..., Result],
    settings: Settings,
    *arguments: Any,
    niceness: int = LOWEST_PRIORITY,
    max_bytes: int | None = None,
) -> Result:
    """Calls `work(depot, *arguments)` in a process that takes its memory away with it. `max_bytes` holds on Linux."""
    ours, theirs = spawn.Pipe()
    name = getattr(work, "func", work).__name__  # of a partial, too
    with ours, child(name, _answer, settings, niceness, theirs, daemon=True) as process:
        theirs.close()
        try:
            ours.send((work, arguments))  # not as the process's arguments, which it would load before it is a child
            while max_bytes and not ours.poll(MEMORY_POLL_S):
                if _resident_bytes(process) > max_bytes:
                    raise TooMuchMemoryError(
                        Message(
                            "too_much_memory",
                            "it needs more than {limit_mb:,.0f} MB of memory",
                            limit_mb=max_bytes / 1e6,
                        )
                    )
            result: Result | GranairError = ours.recv()
        except (EOFError, ConnectionError):
            process.join()
            raise GranairError(f"its process ended with status {process.exitcode}; is memory short?") from None
    if isinstance(result, GranairError):
        raise result
    return result


@contextmanager
def child(name: str, target: Callable[..., None], *arguments: Any, daemon: bool = False) -> Iterator[SpawnProcess]:
    """It is killed on leaving. A `daemon` does not keep this process from ending, and can have no children."""
    process = spawn.Process(target=target, args=arguments, name=name, daemon=daemon)
    process.start()
    try:
        yield process
    finally:
        process.kill()
        process.join()


def become_child(settings: Settings, niceness: int) -> None:
    """A child ends with its parent, however that dies."""

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":  # a starved or frozen child never gets to run the thread below
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.Thread(target=end_with_parent, daemon=True).start()
    set_up_logging(settings)
    if hasattr(os, "nice"):
        os.nice(niceness)


def _answer(settings: Settings, niceness: int, parent: Connection) -> None:
    become_child(settings, niceness)
    try:
        depot = Depot.open(settings)  # first, since it tells Numba where to cache
        work, arguments = parent.recv()
        parent.send(work(depot, *arguments))
    except GranairError as error:
        parent.send(error)
    except Exception as error:
        parent.send(GranairError(explain(error, multiprocessing.current_process().name)))


def _resident_bytes(process: SpawnProcess) -> int:
    try:
        return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * mmap.PAGESIZE
    except OSError:  # it has ended, or this is not Linux
        return 0
