"""The scheduled jobs, REST and the dashboard, against a real `granair serve`."""

import os
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import psutil

from app.service.depot import Depot
from app.store.jobs import Job, list_runs
from app.store.tables import forecasts
from benchmarks.forecast_houses import write_table
from benchmarks.simulated_depot import fill_depot, is_earlier_run
from benchmarks.speed_pages import first_page_s
from benchmarks.speed_rest import latencies_ms, read_routes
from tests.mysql_server import MySqlServer, wait_for
from tests.processes import Service, new_key, running

JOB_COLUMNS = ["Warehouses", "Years", "Daily job, s", "Hourly advice, s", "Worker's peak, MB"]
YEAR_DAYS = 365
TRAINING_S = 15


def time_service(store: str) -> None:
    server = MySqlServer(Path.cwd()) if store == "mysql" else None
    rows = []
    try:
        for warehouses, years in ((20, 1), (20, 5), (100, 2)):
            with _served(server, warehouses, years) as (depot, service):
                rows.append([warehouses, years, *_time_jobs(depot, service)])
                if warehouses == 100:
                    write_table(JOB_COLUMNS, rows)
                    _time_reads(depot, service)
    finally:
        if server:
            server.stop()


def time_large_depot() -> None:
    with _served(None, 1000, 2) as (depot, service):
        write_table(JOB_COLUMNS, [[1000, 2, *_time_jobs(depot, service)]])


@contextmanager
def _served(server: MySqlServer | None, warehouses: int, years: int) -> Iterator[tuple[Depot, Service]]:
    """The service starts with today's forecasts still to make."""
    variables = {"GRANAIR_DATA_DIR": f"data-{warehouses}-{years}"}
    variables |= {"GRANAIR_DATABASE_URL": server.url(server.new_database())} if server else {}
    with patch.dict(os.environ, variables):
        depot = Depot.open()
        fill_depot(depot, warehouses, years * YEAR_DAYS)
        with running(key=new_key(depot)) as service:
            yield depot, service
        depot.store.close()


def _state(depot: Depot, job: Job) -> str | None:
    with depot.store.read() as connection:
        runs, _ = list_runs(connection, job, 0, 1)
    assert not runs or runs[0].state != "failed", runs[0].failures
    return runs[0].state if runs and not is_earlier_run(runs[0]) else None


def _time_jobs(depot: Depot, service: Service) -> list[object]:
    """To within the tenth of a second between looks at the job history."""
    marks = []
    for job, states in (("forecast", ("running", "done")), ("advise", ("running", "done")), ("advise", ("done",))):
        wait_for(lambda job=job, states=states: _state(depot, job) in states, job, timeout_s=3600)
        marks.append(time.perf_counter())
    statuses = (
        Path(f"/proc/{child.pid}/status").read_text() for child in psutil.Process(service.process.pid).children()
    )
    peak_kb = max(int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) for status in statuses)
    return [f"{marks[1] - marks[0]:.1f}", f"{marks[2] - marks[1]:.1f}", peak_kb // 1000]


def _time_reads(depot: Depot, service: Service) -> None:
    routes, warehouses = read_routes(service), depot.warehouses()
    rows = [[route.removeprefix("/api/v1"), *latencies_ms(service, [route], warehouses)] for route in routes]
    rows.append(["All routes, mixed", *latencies_ms(service, routes, warehouses)])
    key = service.api.headers["Authorization"].split()[1]
    pages = [[page, first_page_s(f"{service.url}/#key={key}", page)] for page in ("/", f"/warehouse/{warehouses[42]}")]

    with depot.store.write() as connection:  # so that the daily job has its work to do again
        connection.execute(forecasts.update().values(fingerprint=""))
    for job, longest_s in (("forecast", 120), ("learn", TRAINING_S)):
        service.api.post(f"/jobs/{job}").raise_for_status()
        wait_for(lambda job=job: _state(depot, job) == "running", job)
        rows.append(
            [
                f"Mixed, during the {job} job",
                *latencies_ms(service, routes, warehouses, _while_running(depot, job, longest_s)),
            ]
        )
    write_table(["Route", "Median, ms", "p99, ms"], rows)
    write_table(["Page, with an empty cache", "Usable after, s"], pages)


def _while_running(depot: Depot, job: Job, longest_s: float) -> Callable[[], bool]:
    deadline = time.monotonic() + longest_s

    def watch() -> None:
        while time.monotonic() < deadline and _state(depot, job) == "running":
            time.sleep(0.2)

    watcher = threading.Thread(target=watch)
    watcher.start()
    return watcher.is_alive
