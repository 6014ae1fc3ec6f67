"""The scheduled jobs, REST and the dashboard, against a real `granair serve`."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

import psutil

from app.service.depot import Depot
from app.store.operations.jobs import Job, list_runs
from app.store.tables import forecasts, twins
from app.store.warehouses import mark_all_changed
from benchmarks.parts.forecast_houses import write_table
from benchmarks.parts.simulated_depot import fill_depot, is_earlier_run, store_all_figures
from benchmarks.speed.pages import first_page_s
from benchmarks.speed.rest import time_routes, time_what_if, time_while_behind
from tests.mysql_server import MySqlServer, wait_for
from tests.processes import Service, new_key, running

JOB_COLUMNS = ["Warehouses", "Years", "Daily job, s", "Hourly advice, s", "Worker's peak, MB"]
YEAR_DAYS = 365


def time_depot(store: str) -> None:
    with _server(store) as server, _served(server, 100, 2, with_figures=True) as (depot, service):
        write_table(JOB_COLUMNS, [[100, 2, *_time_jobs(depot, service, runs=2)]])
        _wait_until_idle(service)
        time_routes(service, depot.warehouses(), partial(_change_everything, depot, service))
        time_what_if(service, depot.warehouses())
        _time_pages(depot, service)
        time_while_behind(service, depot.warehouses())
        _time_first_advice(depot, service)


def time_jobs(store: str, *sizes: tuple[int, int]) -> None:
    """Each size is a number of warehouses and of years."""
    rows = []
    with _server(store) as server:
        for warehouses, years in sizes:
            with _served(server, warehouses, years) as (depot, service):
                rows.append([warehouses, years, *_time_jobs(depot, service, runs=1)])
    write_table(JOB_COLUMNS, rows)


@contextmanager
def _server(store: str) -> Iterator[MySqlServer | None]:
    server = MySqlServer(Path.cwd()) if store == "mysql" else None
    try:
        yield server
    finally:
        if server:
            server.stop()


@contextmanager
def _served(
    server: MySqlServer | None, warehouses: int, years: int, *, with_figures: bool = False
) -> Iterator[tuple[Depot, Service]]:
    """The service starts with today's forecasts still to make."""
    variables = {"GRANAIR_DATA_DIR": f"data-{warehouses}-{years}"}
    variables |= {"GRANAIR_DATABASE_URL": server.url(server.new_database())} if server else {}
    with patch.dict(os.environ, variables):
        depot = Depot.open()
        fill_depot(depot, warehouses, years * YEAR_DAYS)
        if with_figures:
            store_all_figures(depot)
        with running(key=new_key(depot)) as service:
            yield depot, service
        depot.store.close()


def _state(depot: Depot, job: Job) -> str | None:
    with depot.store.read() as connection:
        runs, _ = list_runs(connection, job, 0, 1)
    assert not runs or runs[0].state != "failed", runs[0].failures
    return runs[0].state if runs and not is_earlier_run(runs[0]) else None


def _start(depot: Depot, service: Service, job: Job) -> None:
    with depot.store.write() as connection:  # so that the daily job has its work to do again
        recent = forecasts.c.origin > datetime.now(UTC).date() - timedelta(days=2)
        connection.execute(forecasts.update().where(recent).values(fingerprint=""))
    service.api.post(f"/jobs/{job}").raise_for_status()
    wait_for(lambda: _state(depot, job) == "running", job)


def _time_jobs(depot: Depot, service: Service, runs: int) -> list[object]:
    """Each run, to within the tenth of a second between looks at the job history. The first follows the start."""
    seconds = []
    for run in range(runs):
        if run:
            _wait_until_idle(service)
            _start(depot, service, "forecast")
        marks = []
        for job, state in (("forecast", "running"), ("advise", "running"), ("advise", "done")):
            wait_for(lambda job=job, state=state: _state(depot, job) == state, job, timeout_s=3600)
            marks.append(time.perf_counter())
        seconds.append([f"{later - earlier:.1f}" for earlier, later in pairwise(marks)])
    statuses = (
        Path(f"/proc/{child.pid}/status").read_text() for child in psutil.Process(service.process.pid).children()
    )
    peak_kb = max(int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) for status in statuses)
    return [*map(", ".join, zip(*seconds, strict=True)), peak_kb // 1000]


def _time_first_advice(depot: Depot, service: Service) -> None:
    """As after an upgrade from a release without twins: each learns from its last 400 days."""
    _wait_until_idle(service)
    with depot.store.write() as connection:
        connection.execute(twins.delete())
    _start(depot, service, "advise")
    start = time.perf_counter()
    wait_for(lambda: _state(depot, "advise") == "done", "the advice", timeout_s=3600)
    write_table(["", "s"], [["Hourly advice, while every twin learns", time.perf_counter() - start]])


def _time_pages(depot: Depot, service: Service) -> None:
    link = f"{service.url}/#key={service.api.headers['Authorization'].split()[1]}"
    pages = [[page, first_page_s(link, page)] for page in ("/", f"/warehouse/{depot.warehouses()[42]}")]
    write_table(["Page, with an empty cache", "Usable after, s"], pages)


def _change_everything(depot: Depot, service: Service) -> None:
    """So that nothing in the API's cache counts any longer. Returns once the worker has caught up."""
    with depot.store.write() as connection:
        mark_all_changed(connection)
    for state in ("running", "done"):
        wait_for(lambda state=state: _state(depot, "advise") == state, "the advice")
    _wait_until_idle(service)


def _wait_until_idle(service: Service) -> None:
    """After the advice, the worker judges the fan runs in the log."""
    worker = service.worker()
    wait_for(lambda: worker.cpu_percent(2) < 10, "an idle worker", timeout_s=600)
